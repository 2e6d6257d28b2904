#include <cmath>

#include "codecs/exif/exif.hpp"
#include "codecs/photo/tags.hpp"
#include "codecs/png/text.hpp"
#include "core/text.hpp"

namespace pixweld::png {
namespace {

using photo::number_at;

bool is_text(const Chunk& chunk) {
    return chunk.type == "tEXt" || chunk.type == "zTXt" || chunk.type == "iTXt";
}

std::string_view keyword_of(const Chunk& chunk) { return is_text(chunk) ? chunk.data.c_str() : ""; }

std::string name_of_chunk(const Chunk& chunk) {
    if (!is_text(chunk)) return "PNG chunk " + chunk.type;
    std::string keyword(keyword_of(chunk).substr(0, 79));
    std::ranges::replace_if(
        keyword, [](unsigned char symbol) { return symbol < ' ' || symbol > '~'; }, '?');
    return "PNG text " + keyword;
}

/// Unset if it cannot be copied.
std::optional<Tag::Describes> subject_of_chunk(std::string_view type) {
    using enum Tag::Describes;
    if (type == "gAMA" || type == "sRGB") return nothing_that_changes;
    if (mentions("cHRM cICP mDCV", type)) return color_model;
    if (type == "bKGD") return bands;
    if (mentions("sBIT tIME cLLI pCAL sPLT", type)) return values;
    if (mentions("oFFs sCAL sTER vpAg caNv", type)) return places;
    // The case of the last letter says whether it may be copied into a changed image.
    return type[3] >= 'a' ? std::optional(nothing_that_changes) : std::nullopt;
}

/// Restates a chunk that speaks of stored samples in terms of those that the reader gives.
std::string restate(const Chunk& chunk, const Header& header) {
    if (chunk.type == "sBIT" && !header.transparency.empty())
        return chunk.data + static_cast<char>(header.has(Header::indexed) ? 8 : 1);
    if (chunk.type != "bKGD") return chunk.data;
    if (!header.has(Header::indexed)) {
        if (header.depth >= 8) return chunk.data;
        return photo::big_endian(number_at(chunk.data, 0, 2) * 255 / ((1 << header.depth) - 1), 2);
    }
    std::string color;
    for (int n = 0; n < 3; ++n)
        color += photo::big_endian(number_at(header.palette, 3 * number_at(chunk.data, 0, 1) + n, 1), 2);
    return color;
}

photo::Resolution parse_resolution(std::string_view data) {
    using Unit = photo::Resolution::Unit;
    const double x = number_at(data, 0, 4);
    const double y = number_at(data, 4, 4);
    if (data[8] != 1) return {x, y};
    // Most are whole numbers to the inch, which pixels to the metre can only come close to.
    const photo::Resolution inches{std::round(x * 0.0254), std::round(y * 0.0254), Unit::inch};
    if (std::round(inches.x / 0.0254) == x && std::round(inches.y / 0.0254) == y) return inches;
    return {x / 100, y / 100, Unit::centimeter};
}

class MetadataReader {
public:
    MetadataReader(Page& page, Findings& findings) : page_(page), findings_(findings) {}

    /// These return whether the chunk is now among the page's tags.
    bool take_exif(const Chunk& chunk) {
        const std::string_view keyword = keyword_of(chunk);
        const bool as_text = keyword == "Raw profile type exif" || keyword == "Raw profile type APP1";
        if (!as_text && chunk.type != "eXIf") return false;
        const std::string block =
            as_text ? decode_raw_profile(content_of(chunk, room_).value_or("")) : chunk.data;
        if (as_text && !block.starts_with("Exif") && !block.starts_with("II") && !block.starts_with("MM"))
            return false;
        // A copy that was kept as it is would have the picture turned twice.
        if (exif_.empty()) {
            exif_ = block;
            exif::read_block(photo::bytes_of(block), page_, findings_);
        } else if (!block.ends_with(exif_) && !exif_.ends_with(block)) {
            findings_.warn("its second EXIF block is not kept");
        }
        return true;
    }

    bool take_other(const Chunk& chunk) {
        if (chunk.type == "pHYs" && chunk.data.size() == 9) {
            photo::put_resolution(page_, parse_resolution(chunk.data), findings_);
            return true;
        }
        if (chunk.type == "iCCP") return take_content(chunk, Tag::icc_profile);
        const std::string_view word = keyword_of(chunk);
        if (word == xmp_keyword || word == "Raw profile type xmp") return take_content(chunk, Tag::xmp);
        const auto* const keyword = std::ranges::find(keywords, word, &Keyword::word);
        return keyword != keywords.end() && !is_translated(chunk) &&
               take_content(chunk, keyword->tag, keyword->tag_name());
    }

private:
    bool take_content(const Chunk& chunk, std::uint32_t number, const std::string& name = "") {
        std::string content = content_of(chunk, room_).value_or("");
        if (keyword_of(chunk).starts_with("Raw profile")) content = decode_raw_profile(content);
        if (content.empty() || (!name.empty() && content.find('\0') != std::string::npos)) return false;
        if (const Tag* const known = photo::find_tag(page_, number)) return known->string() == content;
        photo::put_tag(page_, number, content, name);
        return true;
    }

    Page& page_;
    Findings& findings_;
    std::size_t room_ = most_metadata_bytes;
    std::string exif_;
};

}  // namespace

void read_metadata(const std::vector<Chunk>& chunks, const Header& header, Page& page, Findings& findings) {
    MetadataReader reader(page, findings);
    std::vector<const Chunk*> rest;
    for (const Chunk& chunk : chunks) {
        if (!reader.take_exif(chunk)) rest.push_back(&chunk);
    }
    std::vector<std::string> dropped;
    for (const Chunk* chunk : rest) {
        // Apple's iDOT is an index of the compressed data.
        if (chunk->type == "iDOT" || reader.take_other(*chunk)) continue;
        if (const std::optional subject = subject_of_chunk(chunk->type); subject && chunk->type != "pHYs") {
            page.png_chunks.push_back(photo::opaque_tag(number_at(chunk->type, 0, 4), name_of_chunk(*chunk),
                                                        *subject, restate(*chunk, header)));
        } else {
            dropped.push_back(chunk->type == "iCCP" ? "a damaged or oversized ICC profile"
                                                    : name_of_chunk(*chunk));
        }
    }
    photo::warn_of_dropped(std::move(dropped), findings);
}

}  // namespace pixweld::png
