// The bodies of answers.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "pixweld/image.hpp"

namespace pixweld::cli {

using Json = nlohmann::json;

inline Json describe_size(Size size) { return {size.width, size.height}; }

/// Pictures as rgba, one after the other; then JSON that describes them; then the length of that in four
/// bytes, lowest first.
class ResponseBody {
public:
    /// Makes room, and gives it. `entry` gets its place.
    std::byte* add_picture(Size size, Json& entry);

    std::string close(const Json& description) &&;

private:
    std::string bytes_;
};

/// Valid even where a text in it is not UTF-8.
std::string dump(const Json& json);

}  // namespace pixweld::cli
