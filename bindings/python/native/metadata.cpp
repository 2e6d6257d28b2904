#include "metadata.hpp"

#include <fmt/format.h>

#include "core/formats.hpp"

namespace pixweld::python {
namespace {

/// Applies `white=`, so that the samples mean what they would in a file with that maximum value.
void set_white(InputArray& input, const Array& array, std::int64_t white) {
    Format& format = input.layout.format;
    const bool is_unsigned = format.type == SampleType::u8 || format.type == SampleType::u16;
    if (!is_unsigned || format.packing != nullptr || input.layout.batched ||
        memory_of(array) == Memory::device)
        throw UsageError(
            "white= is for images of uint8 or uint16 on the host, without batch=True or a YUV format");
    const auto largest = static_cast<std::int64_t>(white_of(format.type));
    if (white < 1 || white > largest)
        throw UsageError(fmt::format("white must be from 1 to {}, not {}", largest, white));
    input.sample_info.maximum = white == largest ? 0 : static_cast<std::uint32_t>(white);
    format.bits = 0;
    format.white = input.sample_info.maximum;
}

}  // namespace

InputArray interpret_input(const Array& array, const Keywords& keywords) {
    InputArray input{input_layout(shape_of(array), element_type_of(array), keywords)};
    if (keywords.white) set_white(input, array, *keywords.white);
    return input;
}

InputArray interpret_input(const Array& array, const Metadata& metadata, const std::optional<Mask>& mask,
                           Keywords keywords) {
    auto [channels_first, alpha_name, alpha_channel, nodata, bits, maximum, nodata_pixel] = metadata;
    if (keywords.format && keywords.format->bits != 0) {
        bits = keywords.format->bits;
        maximum = 0;
    }
    FileOptions& options = keywords.common;
    keywords.channels_first = keywords.channels_first.value_or(channels_first);
    if (!options.nodata && !options.ignore_nodata) options.nodata = nodata;
    InputArray input{input_layout(shape_of(array), element_type_of(array), keywords), {.maximum = maximum}};
    input.was_read_channels_first = channels_first;
    if (mask && !options.ignore_nodata) {
        input.sample_info = {.maximum = maximum, .has_mask = true, .nodata_pixel = nodata_pixel};
        input.mask = mask;
    }

    Format& format = input.layout.format;
    const Alpha alpha = options.alpha.value_or(parse_alpha(alpha_name));
    const bool has_metadata_alpha = !options.alpha && !keywords.format && alpha != Alpha::none;
    const bool has_other_axes =
        keywords.batch || format.packing != nullptr || (input.layout.channel_axis == 0) != channels_first;
    if (has_other_axes && (has_metadata_alpha || input.sample_info.needs_sample_plan())) {
        throw UsageError(
            "the keywords give the array other axes than it was read with, so its alpha, mask or white "
            "cannot apply: pass numpy.asarray(array)");
    }
    if (keywords.white) set_white(input, array, *keywords.white);
    if (has_other_axes) return input;
    if (input.mask && Size{mask->shape_ptr()[1], mask->shape_ptr()[0]} != input.layout.size)
        throw UsageError("the array's mask is not of its size");

    // A named format says where alpha is, but no name says that it is premultiplied.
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
    return input;
}

Metadata metadata_of(const Format& format, const SampleInfo& sample_info, bool channels_first) {
    const int alpha = alpha_index(format);
    return {channels_first,
            to_string(format.alpha),
            alpha == format.channels - 1 ? -1 : alpha,
            format.nodata,
            format.bits,
            sample_info.maximum,
            sample_info.nodata_pixel};
}

}  // namespace pixweld::python
