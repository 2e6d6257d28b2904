#include "preview/routes/response_body.hpp"

namespace pixweld::cli {

std::byte* ResponseBody::add_picture(Size size, Json& entry) {
    const std::size_t offset = bytes_.size();
    entry["offset"] = offset;
    entry["size"] = describe_size(size);
    const auto length = static_cast<std::size_t>(4 * size.width * size.height);
    // The spare room lets the JSON be appended without moving the pixels.
    bytes_.reserve(offset + length + (64 << 10));
    bytes_.resize(offset + length);
    return reinterpret_cast<std::byte*>(bytes_.data() + offset);
}

std::string ResponseBody::close(const Json& description) && {
    const std::string text = dump(description);
    bytes_ += text;
    for (int n = 0; n < 4; ++n) bytes_ += static_cast<char>(text.size() >> (8 * n));
    return std::move(bytes_);
}

std::string dump(const Json& json) {
    return json.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace pixweld::cli
