#include "meanings.hpp"

#include "core/formats.hpp"

namespace pixweld::python {

KnownFrames known_frames_of(const Array& array, const Meaning& meaning, const std::optional<Mask>& mask,
                            Keywords keywords) {
    const auto& [channels_first, alpha_name, alpha_channel, nodata, bits, maximum, nodata_pixel] = meaning;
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
            "cannot "
            "apply: pass numpy.asarray(array)");
    }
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
    format.bits = bits;
    if (bits == 0) format.white = maximum;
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
