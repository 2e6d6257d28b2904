// Turns a page's metadata into a PNG's ancillary chunks.
#include <cmath>

#include "codecs/codec.hpp"
#include "codecs/photo/photoshop.hpp"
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
        // From 1000 pixels a metre, the rounding error is too small to matter.
        exact = !has_unit || (metric && std::min(whole.x, whole.y) >= 1000);
        chunks = make_chunk("pHYs", big_endian(std::llround(whole.x), 4) +
                                        big_endian(std::llround(whole.y), 4) + big_endian(metric ? 1 : 0, 1));
    }
    const std::string block = photo::take_exif(page, exact, max_metadata_bytes, findings);
    return block.empty() ? chunks : chunks + make_chunk("eXIf", block);
}

/// The data of bKGD for the colour type of `header`. An indexed image gets its nearest palette entry.
std::string background_for(std::string_view color, const Header& header) {
    using photo::number_at;
    const std::array<double, 3> wanted = {1.0 * number_at(color, 0, 2), 1.0 * number_at(color, 2, 2),
                                          1.0 * number_at(color, 4, 2)};
    if (header.has(Header::indexed)) {
        const auto distance = [&](std::size_t index) {
            double sum = 0;
            for (std::size_t n = 0; n < 3; ++n)
                sum += std::abs(257.0 * number_at(header.palette, 3 * index + n, 1) - wanted.at(n));
            return sum;
        };
        std::size_t best = 0;
        for (std::size_t index = 1; index < header.palette.size() / 3; ++index)
            best = distance(index) < distance(best) ? index : best;
        return photo::big_endian(best, 1);
    }
    const auto stored_value = [&](double value) {
        return photo::big_endian(std::lround(value * ((1 << header.depth) - 1) / 0xffff), 2);
    };
    return header.has(Header::colored)
               ? stored_value(wanted[0]) + stored_value(wanted[1]) + stored_value(wanted[2])
               : stored_value(0.299 * wanted[0] + 0.587 * wanted[1] + 0.114 * wanted[2]);
}

/// The data of sBIT for the colour type of `header`, from the bits of red, green, blue and alpha.
std::string significant_bits_for(std::string_view rgba_bits, const Header& header) {
    std::string bits = header.has(Header::colored) ? std::string(rgba_bits.substr(0, 3))
                                                   : std::string(1, std::ranges::max(rgba_bits.substr(0, 3)));
    if (header.has(Header::with_alpha)) bits += rgba_bits.at(3);
    for (char& each : bits)
        each = static_cast<char>(std::clamp<int>(each, 1, header.has(Header::indexed) ? 8 : header.depth));
    return bits;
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
    if (const std::string record = photo::take_tag(page, Tag::iptc); !record.empty())
        chunks += raw_profile_chunk("iptc", photo::iptc_resource(record));
    if (const std::string resources = photo::take_tag(page, Tag::photoshop); !resources.empty())
        chunks += raw_profile_chunk("8bim", resources);

    for (const Tag& tag : page.png_chunks) {
        const std::string type = photo::big_endian(tag.number, 4);
        chunks += make_chunk(type, type == "bKGD"   ? background_for(tag.string(), header)
                                   : type == "sBIT" ? significant_bits_for(tag.string(), header)
                                                    : std::string(tag.string()));
    }
    page.png_chunks.clear();
    drop_unwritten(page, findings);
    return chunks;
}

}  // namespace pixweld::png
