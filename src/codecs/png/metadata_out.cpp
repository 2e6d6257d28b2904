#include <cmath>

#include "codecs/codec.hpp"
#include "codecs/photo/tags.hpp"
#include "codecs/png/text.hpp"
#include "core/formats.hpp"

namespace pixweld::png {
namespace {

std::string take_resolution_and_exif(Page& page, Findings& findings) {
    using photo::big_endian;
    std::string chunks;
    bool exact = true;
    if (const std::optional wanted = photo::resolution_of(page)) {
        const bool has_unit = wanted->unit != photo::Resolution::Unit::none;
        const std::optional metric =
            has_unit ? wanted->rounded(wanted->per_meter(), wanted->unit, max_extent) : std::nullopt;
        const photo::Resolution whole = metric.value_or(wanted->shape());
        // Rounding changes a thousand or more by too little to matter.
        exact = !has_unit || (metric && std::min(whole.x, whole.y) >= 1000);
        chunks = make_chunk("pHYs", big_endian(std::llround(whole.x), 4) +
                                        big_endian(std::llround(whole.y), 4) + big_endian(metric ? 1 : 0, 1));
    }
    const std::string block = photo::take_exif(page, exact, most_metadata_bytes, findings);
    return block.empty() ? chunks : chunks + make_chunk("eXIf", block);
}

/// Whether a chunk with a number for each channel has as many as `header` needs.
bool suits_channels(std::string_view type, std::size_t size, const Header& header) {
    if (type == "bKGD") return size == 2U * header.colors();
    return type != "sBIT" || size == 1U * header.stored_channels();
}

}  // namespace

std::string take_metadata(Page& page, const Header& header, Findings& findings) {
    std::string chunks;
    if (const std::string profile = photo::take_tag(page, Tag::icc_profile, max_extent / 2); !profile.empty())
        chunks += profile_chunk(profile);
    for (const Keyword& keyword : keywords) {
        const Tag* const tag = photo::find_tag(page, keyword.tag);
        if (tag == nullptr || tag->type != Tag::text || tag->string().find('\0') != std::string_view::npos)
            continue;
        chunks += text_chunk(keyword.word, tag->string());
        if (tag->name == keyword.tag_name()) photo::take_tag(page, keyword.tag);
    }
    if (const std::string xmp = photo::take_tag(page, Tag::xmp, max_extent / 2); !xmp.empty())
        chunks += text_chunk(xmp_keyword, xmp.substr(0, xmp.find_last_not_of('\0') + 1));
    chunks += take_resolution_and_exif(page, findings);

    std::erase_if(page.png_chunks, [&](const Tag& tag) {
        const std::string type = photo::big_endian(tag.number, 4);
        if (!suits_channels(type, tag.data.size(), header)) return false;
        chunks += make_chunk(type, tag.string());
        return true;
    });
    drop_unwritten(page, findings);
    return chunks;
}

}  // namespace pixweld::png
