#include "array_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include "core/axes.hpp"
#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "files/facade/array_formats.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld::python {
namespace {

std::string shape_text(std::span<const std::int64_t> shape) {
    return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::int64_t product(std::span<const std::int64_t> numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), std::int64_t{1}, std::multiplies());
}

/// The sample type of an array that holds a packed format: u16 if each sample has 16 bits to itself, else u8.
SampleType packed_element_type(const Packing& packing) {
    int bytes = 0;
    for (int plane = 0; plane < packing.planes; ++plane) bytes += packing.group_size(plane);
    // A group has a luma sample for each pixel, and two chroma samples for every `across` pixels.
    const int samples = packing.group + 2 * packing.group / packing.across;
    return bytes == 2 * samples ? SampleType::u16 : SampleType::u8;
}

std::int64_t frame_bytes(const Format& format, Size size) {
    validate(size.width, size.height, format);
    return static_cast<std::int64_t>(format.size_in_bytes(size.width, size.height));
}

/// Infers the frame size from the shape of an array whose rows are those of the first plane, with the other
/// planes below. Unset if the shape does not determine it.
std::optional<Size> size_from_rows(const Format& format, std::span<const std::int64_t> shape,
                                   std::int64_t bytes) {
    const Packing& packing = *format.packing;
    const bool has_rows = shape.size() == 2 || (shape.size() == 3 && packing.planes == 1);
    if (!has_rows || packing.row_alignment > 1 || bytes == 0) return std::nullopt;
    const std::int64_t row = bytes / shape[0];
    if (row % packing.group_size(0) != 0) return std::nullopt;
    const std::int64_t width = row / packing.group_size(0) * packing.group;
    // `down` rows are the fewest that have chroma of their own, so the height is a multiple of them.
    const Size size{width, bytes * packing.down / frame_bytes(format, {width, packing.down})};
    return frame_bytes(format, size) == bytes ? std::optional(size) : std::nullopt;
}

/// Sets the image size for an array that holds the bytes of a packed or YUV format.
void parse_packed_shape(ArrayLayout& layout, std::span<const std::int64_t> shape, std::optional<Size> size) {
    const Packing& packing = *layout.format.packing;
    if (layout.element != SampleType::u8 && layout.element != packed_element_type(packing)) {
        throw UsageError(fmt::format("{} is an array of {}, not of {}", packing.name,
                                     dtype_name(packed_element_type(packing)), dtype_name(layout.element)));
    }
    const std::int64_t bytes = product(shape) * static_cast<std::int64_t>(size_of(layout.element));
    if (!size) size = size_from_rows(layout.format, shape, bytes);
    if (!size) {
        throw UsageError(
            fmt::format("the shape {} does not tell the size of a frame of {}: give size=(width, height)",
                        shape_text(shape), packing.name));
    }
    if (const std::int64_t needed = frame_bytes(layout.format, *size); needed != bytes) {
        throw UsageError(fmt::format("a {}x{} frame of {} has {} bytes, but the shape {} has {}", size->width,
                                     size->height, packing.name, needed, shape_text(shape), bytes));
    }
    layout.size = *size;
}

/// Sets the axes, size and format for an array of the shape H x W, H x W x C or C x H x W.
void parse_plain_shape(ArrayLayout& layout, std::span<const std::int64_t> shape, const Keywords& keywords) {
    const bool channels_first =
        keywords.channels_first.value_or(false) || (keywords.format && keywords.format->planar);
    if (shape.size() != 2 && shape.size() != 3) {
        const char* const batch_axis = layout.batched ? "N x " : "";
        throw UsageError(fmt::format(
            "expected the shape {0}H x W or {0}{1}, not {2}{3}", batch_axis,
            channels_first ? "C x H x W" : "H x W x C", shape_text(layout.shape),
            shape.size() == 4 && !layout.batched ? ": a pipeline takes a batch with batch=True" : ""));
    }
    if (!keywords.channels_first && !keywords.format && has_ambiguous_axes(shape)) {
        throw UsageError(fmt::format(
            "which axis of the shape {} is which? Give channels_first=True for {} channels of {}x{} pixels, "
            "{}channels_first=False for {} channels of {}x{}",
            shape_text(layout.shape), shape[0], shape[2], shape[1],
            layout.batched ? "or " : "batch=True for as many grey images, or ", shape[2], shape[1],
            shape[0]));
    }
    const int batch_axes = layout.batched ? 1 : 0;
    layout.row_axis = batch_axes + (channels_first && shape.size() == 3 ? 1 : 0);
    layout.channel_axis = shape.size() == 2 ? -1 : batch_axes + (channels_first ? 0 : 2);
    layout.size = {layout.shape[layout.row_axis + 1], layout.shape[layout.row_axis]};
    const std::int64_t channels = layout.channel_axis < 0 ? 1 : layout.shape[layout.channel_axis];
    if (channels < 1 || channels > max_channels) {
        throw UsageError(fmt::format("the shape {} has {} channels, but an image has 1 to {}{}",
                                     shape_text(layout.shape), channels, max_channels,
                                     channels_first ? "" : ": if they come first, give channels_first=True"));
    }
    const Format found{layout.element, static_cast<int>(channels)};
    if (!keywords.format) layout.format = found;
    if (layout.format.type != found.type || layout.format.channels != found.channels) {
        throw UsageError(fmt::format("the format has {} x {}{}, but the shape {} has {} x {}",
                                     layout.format.channels, dtype_name(layout.format.type),
                                     channels_first ? ", channels first" : "", shape_text(layout.shape),
                                     channels, dtype_name(found.type)));
    }
    if (keywords.size.value_or(layout.size) != layout.size)
        throw UsageError(
            fmt::format("size=(width, height) contradicts the shape {}", shape_text(layout.shape)));
    layout.format.planar = false;
}

/// Sets the dtype and shape of a packed or YUV result: the input's if packing and size are unchanged, else
/// rows as long as the first plane's if the frame divides into them, else one flat axis.
void set_packed_shape(ArrayLayout& result, const ArrayLayout& input) {
    const Packing& packing = *result.format.packing;
    const bool as_input = input.format.packing == &packing;
    result.element = as_input ? input.element : packed_element_type(packing);
    if (as_input && input.size == result.size) {
        result.shape = input.shape;
        return;
    }
    const auto element_size = static_cast<std::int64_t>(size_of(result.element));
    const std::int64_t all = frame_bytes(result.format, result.size) / element_size;
    const std::int64_t row = plane_row_size(result.format, 0, result.size.width) / element_size;
    if (row > 0 && all % row == 0 && result.size.width % packing.across == 0) {
        result.shape.insert(result.shape.end(), {all / row, row});
    } else {
        result.shape.push_back(all);
    }
}

/// Sets the shape and axes of a result that is not packed.
void set_plain_shape(ArrayLayout& result, const ArrayLayout& input, const Keywords& keywords) {
    const std::optional<Format>& named = keywords.out_format ? keywords.out_format : keywords.format;
    const bool channels_first = keywords.channels_first.value_or(false) || (named && named->planar);
    const bool input_has_axis = input.channel_axis >= 0;
    // A result of one channel keeps the input's channel axis, unless that axis is last and had several
    // channels.
    const bool has_axis =
        result.format.channels > 1 || (input_has_axis && (channels_first || input.format.channels == 1));
    const auto add_channels = [&] {
        result.channel_axis = static_cast<int>(result.shape.size());
        result.shape.push_back(result.format.channels);
    };
    if (has_axis && channels_first) add_channels();
    result.row_axis = static_cast<int>(result.shape.size());
    result.shape.insert(result.shape.end(), {result.size.height, result.size.width});
    if (has_axis && !channels_first) add_channels();
}

}  // namespace

ArrayLayout input_layout(std::span<const std::int64_t> shape, SampleType element, const Keywords& keywords) {
    if (keywords.batch && shape.empty()) throw UsageError("a batch needs an axis that counts its images");
    ArrayLayout layout{
        {shape.begin(), shape.end()}, element, keywords.format.value_or(Format{}), {}, keywords.batch};
    shape = shape.subspan(keywords.batch ? 1 : 0);
    layout.format.packing != nullptr ? parse_packed_shape(layout, shape, keywords.size)
                                     : parse_plain_shape(layout, shape, keywords);

    Format& format = layout.format;
    const FileOptions& options = keywords.common;
    if (options.alpha) set_alpha(format, *options.alpha);
    if (options.nodata && format.packing != nullptr)
        throw UsageError(fmt::format("nodata does not apply to {}", format.packing->name));
    format.nodata = options.nodata;
    const double white = keywords.white ? static_cast<double>(*keywords.white) : highest_stored_value(format);
    if (!is_float(format.type) && format.nodata > white && format.nodata <= white_of(format.type)) {
        throw UsageError(fmt::format(
            "the nodata value {} is above white, which is {}: give the nodata samples a number up to "
            "white, or leave the array its type's white and give levels with units='stored'",
            *format.nodata, white));
    }
    set_input_yuv(format, layout.size, options);
    validate(layout.size.width, layout.size.height, format);
    return layout;
}

Format result_format(const Pipeline& pipeline, const Format& input, const Keywords& keywords) {
    const FileOptions& options = keywords.common;
    Format format = keywords.out_format ? *keywords.out_format
                    : options.type      ? PipelineAccess::natural_format(pipeline, input)
                                        : pipeline.output_format(input);
    if (options.type.value_or(format.type) != format.type &&
        (keywords.out_format || format.packing != nullptr)) {
        throw UsageError(fmt::format("the output's format has {} samples, not {}: choose another out_format",
                                     dtype_name(format.type), dtype_name(*options.type)));
    }
    format.type = options.type.value_or(format.type);
    format.planar = false;
    set_result_alpha_and_white(pipeline, input, format, options);
    if (options.out_nodata && !input.nodata) throw UsageError("out_nodata needs nodata");
    if (input.nodata && format.packing == nullptr)
        format.nodata = options.out_nodata.value_or(format.nodata.value_or(*input.nodata));
    if (format.nodata && stored_nodata(input) && !stored_nodata(format)) {
        throw UsageError(fmt::format("{} cannot hold the nodata value {}: choose another with out_nodata=",
                                     dtype_name(format.type), *format.nodata));
    }
    return format;
}

ArrayLayout result_layout(const Pipeline& pipeline, const ArrayLayout& input, const Keywords& keywords) {
    const Format format = result_format(pipeline, input.format, keywords);
    return result_layout_for(format, pipeline.output_size(input.size, input.format, format), input, keywords);
}

ArrayLayout result_layout_for(Format format, Size size, const ArrayLayout& input, const Keywords& keywords) {
    set_result_yuv(input.format, format, size, keywords.common);
    ArrayLayout result{{}, format.type, format, size, input.batched};
    validate(result.size.width, result.size.height, format);
    result.shape.reserve(4);
    if (input.batched) result.shape.push_back(input.count());
    format.packing != nullptr ? set_packed_shape(result, input) : set_plain_shape(result, input, keywords);
    return result;
}

ArrayLayout layout_in_output(ArrayLayout result, std::span<const std::int64_t> shape, SampleType element) {
    if (element != result.element) {
        throw UsageError(fmt::format("the result is of {}, but out is of {}: dtype= converts",
                                     dtype_name(result.element), dtype_name(element)));
    }
    // The array for a single channel may have a last axis of length 1, or no channel axis.
    const bool may_add_axis = result.format.channels == 1 && result.channel_axis < 0;
    if (may_add_axis && shape.size() == result.shape.size() + 1 && shape.back() == 1) {
        result.channel_axis = static_cast<int>(result.shape.size());
        result.shape.push_back(1);
    }
    if (!std::ranges::equal(shape, result.shape)) {
        throw UsageError(fmt::format("the result has the shape {}, but out has {}", shape_text(result.shape),
                                     shape_text(shape)));
    }
    return result;
}

const char* dtype_name(SampleType type) {
    constexpr std::array names = {"uint8", "int8",    "uint16",  "int16",  "uint32",
                                  "int32", "float16", "float32", "float64"};
    return names.at(static_cast<std::size_t>(type));
}

}  // namespace pixweld::python
