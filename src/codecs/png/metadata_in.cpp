// Turns a PNG's ancillary chunks into a page's metadata.
#include <cmath>

#include "codecs/exif/exif.hpp"
#include "codecs/photo/photoshop.hpp"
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

struct KnownChunk {
    std::string_view types;  ///< The chunk types, separated by spaces.
    std::string_view name;
    std::optional<Tag::Describes> describes;  ///< Unset if the chunk is never copied.
    Role role = Role::content;
};

constexpr auto known_chunks = std::to_array<KnownChunk>({
    {"gAMA", "gamma (gAMA)", Tag::Describes::colorimetry},
    {"cHRM", "white point and primaries (cHRM)", Tag::Describes::colorimetry},
    {"sRGB", "colour space (sRGB)", Tag::Describes::colorimetry},
    {"cICP", "colour space (cICP)", Tag::Describes::colorimetry},
    {"mDCV mDCv", "mastering display (mDCV)", Tag::Describes::colorimetry},
    {"cLLI cLLi", "light levels (cLLI)", Tag::Describes::sample_values, Role::derived},
    {"sBIT", "significant bits (sBIT)", Tag::Describes::levels},
    {"pCAL", "calibration of the values (pCAL)", Tag::Describes::units},
    {"bKGD", "background colour (bKGD)", Tag::Describes::nothing_that_changes},
    {"sCAL", "physical size of a pixel (sCAL)", Tag::Describes::pixel_positions},
    {"oFFs", "position on the page (oFFs)", Tag::Describes::pixel_positions},
    {"caNv vpAg", "position on the canvas (caNv, vpAg)", Tag::Describes::pixel_positions},
    {"sTER", "layout of the stereo pair (sTER)", Tag::Describes::pixel_positions},
    {"npTc npLb npOl", "nine-patch layout", Tag::Describes::pixel_positions},
    {"mkBF mkBS mkBT mkTS", "Fireworks layers", Tag::Describes::sample_values},
    {"tIME", "time of the last change", Tag::Describes::sample_values, Role::derived},
    {"sPLT", "suggested palette", Tag::Describes::sample_values, Role::derived},
    {"PLTE hIST tRNS iDOT prVW fcTL dSIG", "", std::nullopt, Role::derived},
    {"caBX", "content credentials (C2PA)", std::nullopt},
    {"gmAP gdAT", "HDR gain map", std::nullopt},
});

/// Whether a text chunk is ImageMagick's copy of an EXIF tag about the size or the orientation.
bool repeats_geometry(std::string_view keyword) {
    constexpr std::array words = {"Dimension", "Orientation", "Width",    "Length",
                                  "Height",    "Resolution",  "thumbnail"};
    return (keyword.starts_with("exif:") || keyword.starts_with("tiff:")) &&
           std::ranges::any_of(words, [keyword](const char* word) { return has_substring(keyword, word); });
}

/// The colour in bKGD as 16-bit red, green and blue.
std::string background_of(std::string_view data, const Header& header) {
    std::string color;
    for (int n = 0; n < 3; ++n) {
        const std::uint32_t code_value = number_at(data, header.has(Header::colored) ? 2 * n : 0, 2);
        color += photo::big_endian(header.has(Header::indexed)
                                       ? number_at(header.palette, 3 * number_at(data, 0, 1) + n, 1) * 257
                                       : code_value * (0xffff / ((1U << header.depth) - 1)),
                                   2);
    }
    return color;
}

/// sBIT as the bits of red, green, blue and alpha. Without an alpha channel, alpha has 1 bit if it comes from
/// a colour key, and otherwise 16.
std::string significant_bits_of(std::string_view data, const Header& header) {
    std::string bits;
    for (int n = 0; n < 3; ++n) bits += static_cast<char>(number_at(data, n % header.colors(), 1));
    if (header.has(Header::with_alpha)) return bits + static_cast<char>(number_at(data, header.colors(), 1));
    return bits + static_cast<char>(header.transparency.empty() || header.has(Header::indexed) ? 16 : 1);
}

/// Adds a chunk that has no equivalent TIFF tag to `page.png_chunks`, or reports that it is dropped.
void keep_chunk(const Chunk& chunk, const Header& header, Page& page, Findings& findings) {
    Tag tag = photo::opaque_tag(chunk_number(chunk.type), "private chunk " + chunk.type, {},
                                chunk.type == "bKGD"   ? background_of(chunk.data, header)
                                : chunk.type == "sBIT" ? significant_bits_of(chunk.data, header)
                                                       : chunk.data);
    const auto* const known = std::ranges::find_if(
        known_chunks, [&](const KnownChunk& each) { return has_substring(each.types, chunk.type); });
    if (known != known_chunks.end()) {
        if (!known->describes)
            return findings.drop(std::string(known->name), Cause::unsupported, known->role);
        tag.name = known->name;
        tag.describes = *known->describes;
        tag.role = known->role;
    } else if (is_text(chunk)) {
        std::string keyword(keyword_of(chunk).substr(0, 79));
        std::ranges::replace_if(
            keyword, [](unsigned char symbol) { return symbol < ' ' || symbol > '~'; }, '?');
        tag.name = "PNG text " + keyword;
        if (repeats_geometry(keyword)) {
            tag.describes = Tag::Describes::pixel_positions;
            tag.role = Role::derived;
        }
    } else if (chunk.type == "iCCP" || chunk.type == "pHYs") {
        return findings.drop(chunk.type == "iCCP" ? "ICC profile" : "resolution", Cause::damaged);
    } else if (chunk.type[3] <= 'Z') {
        // A capital last letter marks the chunk as unsafe to copy once the image is re-encoded. ImageMagick's
        // orNT carries no information if it is 1.
        const bool is_redundant = chunk.type == "orNT" && number_at(chunk.data, 0, 1) <= 1;
        return findings.drop(tag.name, Cause::unsupported, is_redundant ? Role::derived : Role::content);
    }
    page.png_chunks.push_back(std::move(tag));
}

photo::Resolution parse_resolution(std::string_view data) {
    using Unit = photo::Resolution::Unit;
    const double x = number_at(data, 0, 4);
    const double y = number_at(data, 4, 4);
    if (data[8] != 1) return {x, y};
    // Most resolutions are whole pixels per inch, which pixels per metre can only approximate.
    const photo::Resolution inches{std::round(x * 0.0254), std::round(y * 0.0254), Unit::inch};
    if (std::round(inches.x / 0.0254) == x && std::round(inches.y / 0.0254) == y) return inches;
    return {x / 100, y / 100, Unit::centimeter};
}

class MetadataReader {
public:
    MetadataReader(Page& page, Findings& findings) : page_(page), findings_(findings) {}

    /// The `take_` functions return whether the chunk has been consumed.
    bool take_exif(const Chunk& chunk) {
        const std::string_view keyword = keyword_of(chunk);
        const bool as_text = keyword == "Raw profile type exif" || keyword == "Raw profile type APP1";
        if (!as_text && chunk.type != "eXIf") return false;
        const std::string block =
            as_text ? decode_raw_profile(content_of(chunk, inflate_budget_).value_or("")) : chunk.data;
        if (as_text && !block.starts_with("Exif") && !block.starts_with("II") && !block.starts_with("MM"))
            return false;
        // A second EXIF block that was kept verbatim would make readers apply its orientation again.
        if (exif_.empty()) {
            exif_ = block;
            exif::read_block(photo::bytes_of(block), page_, findings_);
        } else if (!block.ends_with(exif_) && !exif_.ends_with(block)) {
            findings_.drop("second EXIF block", Cause::unsupported);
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
        if (word == "Raw profile type iptc" || word == "Raw profile type 8bim") return take_resources(chunk);
        const auto* const keyword = std::ranges::find(keywords, word, &Keyword::word);
        return keyword != keywords.end() && !is_translated(chunk) &&
               take_content(chunk, keyword->tag, keyword->tag_name());
    }

private:
    /// Under "iptc", some programs write the bare record and others Photoshop's resources.
    bool take_resources(const Chunk& chunk) {
        std::string bytes = decode_raw_profile(content_of(chunk, inflate_budget_).value_or(""));
        if (!bytes.starts_with("8BIM") && !bytes.starts_with('\x1c')) return false;
        photo::put_photoshop(page_,
                             bytes.starts_with("8BIM") ? std::move(bytes) : photo::iptc_resource(bytes));
        return true;
    }

    /// Makes the chunk's content the tag `number`. A chunk that merely repeats an existing tag is consumed
    /// too.
    bool take_content(const Chunk& chunk, std::uint32_t number, const std::string& name = "") {
        std::string content = content_of(chunk, inflate_budget_).value_or("");
        if (keyword_of(chunk).starts_with("Raw profile")) content = decode_raw_profile(content);
        if (content.empty() || (!name.empty() && content.find('\0') != std::string::npos)) return false;
        if (const Tag* const known = photo::find_tag(page_, number)) return known->string() == content;
        photo::put_tag(page_, number, content, name);
        return true;
    }

    Page& page_;
    Findings& findings_;
    std::size_t inflate_budget_ = max_metadata_bytes;  ///< The bytes that may still be inflated.
    std::string exif_;                                 ///< The first EXIF block.
};

}  // namespace

void read_metadata(const std::vector<Chunk>& chunks, const Header& header, Page& page, Findings& findings) {
    MetadataReader reader(page, findings);
    std::vector<const Chunk*> rest;
    for (const Chunk& chunk : chunks) {
        if (!reader.take_exif(chunk)) rest.push_back(&chunk);
    }
    for (const Chunk* chunk : rest) {
        if (!reader.take_other(*chunk)) keep_chunk(*chunk, header, page, findings);
    }
    photo::apply_xmp_orientation(page);
}

}  // namespace pixweld::png
