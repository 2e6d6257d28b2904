#include "meanings.hpp"

#include <fmt/format.h>

#include "core/formats.hpp"

namespace pixweld::python {
namespace {

/// Makes the frames mean what a file with the maximum `white` would.
void set_white(KnownFrames& known, const Array& array, std::int64_t white) {
    Format& format = known.frames.format;
    const bool is_unsigned = format.type == SampleType::u8 || format.type == SampleType::u16;
    if (!is_unsigned || format.packing != nullptr || known.frames.batched ||
        memory_of(array) == Memory::device)
        throw UsageError(
            "white= is for images of uint8 or uint16 on the host, without batch=True or a YUV format");
    const auto largest = static_cast<std::int64_t>(white_of(format.type));
    if (white < 1 || white > largest)
        throw UsageError(fmt::format("white must be from 1 to {}, not {}", largest, white));
    known.facts.maximum = white == largest ? 0 : static_cast<std::uint32_t>(white);
    format.bits = 0;
    format.white = known.facts.maximum;
}

}  // namespace

KnownFrames known_frames_of(const Array& array, const Keywords& keywords) {
    KnownFrames known{frames_of(shape_of(array), element_of(array), keywords)};
    if (keywords.white) set_white(known, array, *keywords.white);
    return known;
}

KnownFrames known_frames_of(const Array& array, const Meaning& meaning, const std::optional<Mask>& mask,
                            Keywords keywords) {
    auto [channels_first, alpha_name, alpha_channel, nodata, bits, maximum, nodata_pixel] = meaning;
    if (keywords.format && keywords.format->bits != 0) {
        bits = keywords.format->bits;
        maximum = 0;
    }
    FileOptions& options = keywords.common;
    keywords.channels_first = keywords.channels_first.value_or(channels_first);
    if (!options.nodata && !options.ignore_nodata) options.nodata = nodata;
    KnownFrames known{frames_of(shape_of(array), element_of(array), keywords), {.maximum = maximum}};
    known.remembers_channels_first = channels_first;
    if (mask && !options.ignore_nodata) {
        known.facts = {maximum, true, nodata_pixel};
        known.mask = mask;
    }

    Format& format = known.frames.format;
    const Alpha alpha = options.alpha.value_or(parse_alpha(alpha_name));
    const bool remembers_alpha = !options.alpha && !keywords.format && alpha != Alpha::none;
    const bool has_other_axes =
        keywords.batch || format.packing != nullptr || (known.frames.channel_axis == 0) != channels_first;
    if (has_other_axes && (remembers_alpha || known.facts.need_route())) {
        throw UsageError(
            "the keywords give the array other axes than it was read with, so its alpha, mask or white "
            "cannot apply: pass numpy.asarray(array)");
    }
    if (keywords.white) set_white(known, array, *keywords.white);
    if (has_other_axes) return known;
    if (known.mask && Size{mask->shape_ptr()[1], mask->shape_ptr()[0]} != known.frames.size)
        throw UsageError("the array's mask is not of its size");

    // A format says where alpha is, but has no name for one that is premultiplied.
    if (!keywords.format) {
        format.alpha = alpha;
        if (alpha != Alpha::none) format.alpha_channel = alpha_channel;
    } else if (format.alpha != Alpha::none && alpha == Alpha::premultiplied) {
        format.alpha = alpha;
    }
    if (!keywords.white) {
        format.bits = bits;
        if (bits == 0) format.white = maximum;
    }
    validate(format);
    return known;
}

Meaning meaning_of(const Format& format, const SampleFacts& facts, bool channels_first) {
    const int alpha = alpha_index(format);
    return {channels_first,
            to_string(format.alpha),
            alpha == format.channels - 1 ? -1 : alpha,
            format.nodata,
            format.bits,
            facts.maximum,
            facts.nodata_pixel};
}

}  // namespace pixweld::python
