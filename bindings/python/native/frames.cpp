#include "frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include "core/axes.hpp"
#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "files/policy/frames/yuv_choice.hpp"
#include "files/policy/type_change.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld::python {
namespace {

std::string shape_text(std::span<const std::int64_t> shape) {
    return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::int64_t product(std::span<const std::int64_t> numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), std::int64_t{1}, std::multiplies());
}

/// u16 where each sample has 16 bits to itself.
SampleType word_of(const Packing& packing) {
    int bytes = 0;
    for (int plane = 0; plane < packing.planes; ++plane) bytes += packing.group_size(plane);
    const int samples = packing.group + 2 * packing.group / packing.across;
    return bytes == 2 * samples ? SampleType::u16 : SampleType::u8;
}

std::int64_t bytes_of(const Format& format, Size size) {
    validate(size.width, size.height, format);
    return static_cast<std::int64_t>(format.size_in_bytes(size.width, size.height));
}

/// For an array whose rows are those of the first plane, with the other planes below.
std::optional<Size> size_from_rows(const Format& format, std::span<const std::int64_t> shape,
                                   std::int64_t bytes) {
    const Packing& packing = *format.packing;
    const bool has_rows = shape.size() == 2 || (shape.size() == 3 && packing.planes == 1);
    if (!has_rows || packing.row_alignment > 1 || bytes == 0) return std::nullopt;
    const std::int64_t row = bytes / shape[0];
    if (row % packing.group_size(0) != 0) return std::nullopt;
    const std::int64_t width = row / packing.group_size(0) * packing.group;
    const Size size{width, bytes * packing.down / bytes_of(format, {width, packing.down})};
    return bytes_of(format, size) == bytes ? std::optional(size) : std::nullopt;
}

void read_packed(Frames& frames, std::span<const std::int64_t> shape, std::optional<Size> size) {
    const Packing& packing = *frames.format.packing;
    if (frames.element != SampleType::u8 && frames.element != word_of(packing)) {
        throw UsageError(fmt::format("{} is an array of {}, not of {}", packing.name,
                                     dtype_name(word_of(packing)), dtype_name(frames.element)));
    }
    const std::int64_t bytes = product(shape) * static_cast<std::int64_t>(size_of(frames.element));
    if (!size) size = size_from_rows(frames.format, shape, bytes);
    if (!size) {
        throw UsageError(
            fmt::format("the shape {} does not tell the size of a frame of {}: give size=(width, height)",
                        shape_text(shape), packing.name));
    }
    if (const std::int64_t needed = bytes_of(frames.format, *size); needed != bytes) {
        throw UsageError(fmt::format("a {}x{} frame of {} has {} bytes, but the shape {} has {}", size->width,
                                     size->height, packing.name, needed, shape_text(shape), bytes));
    }
    frames.size = *size;
}

void read_plain(Frames& frames, std::span<const std::int64_t> shape, const Keywords& keywords) {
    const bool first =
        keywords.channels_first.value_or(false) || (keywords.format && keywords.format->planar);
    if (shape.size() != 2 && shape.size() != 3) {
        const char* const lead = frames.batched ? "N x " : "";
        throw UsageError(fmt::format(
            "expected the shape {0}H x W or {0}{1}, not {2}{3}", lead, first ? "C x H x W" : "H x W x C",
            shape_text(frames.shape),
            shape.size() == 4 && !frames.batched ? ": a pipeline takes a batch with batch=True" : ""));
    }
    if (!keywords.channels_first && !keywords.format && has_ambiguous_axes(shape)) {
        throw UsageError(fmt::format(
            "which axis of the shape {} is which? Give channels_first=True for {} channels of {}x{} pixels, "
            "{}channels_first=False for {} channels of {}x{}",
            shape_text(frames.shape), shape[0], shape[2], shape[1],
            frames.batched ? "or " : "batch=True for as many grey images, or ", shape[2], shape[1],
            shape[0]));
    }
    const int lead = frames.batched ? 1 : 0;
    frames.row_axis = lead + (first && shape.size() == 3 ? 1 : 0);
    frames.channel_axis = shape.size() == 2 ? -1 : lead + (first ? 0 : 2);
    frames.size = {frames.shape[frames.row_axis + 1], frames.shape[frames.row_axis]};
    const std::int64_t channels = frames.channel_axis < 0 ? 1 : frames.shape[frames.channel_axis];
    if (channels < 1 || channels > max_channels) {
        throw UsageError(fmt::format("the shape {} has {} channels, but an image has 1 to {}{}",
                                     shape_text(frames.shape), channels, max_channels,
                                     first ? "" : ": if they come first, give channels_first=True"));
    }
    const Format found{frames.element, static_cast<int>(channels)};
    if (!keywords.format) frames.format = found;
    if (frames.format.type != found.type || frames.format.channels != found.channels) {
        throw UsageError(fmt::format("the format has {} x {}{}, but the shape {} has {} x {}",
                                     frames.format.channels, dtype_name(frames.format.type),
                                     first ? ", channels first" : "", shape_text(frames.shape), channels,
                                     dtype_name(found.type)));
    }
    if (keywords.size.value_or(frames.size) != frames.size)
        throw UsageError(
            fmt::format("size=(width, height) contradicts the shape {}", shape_text(frames.shape)));
    frames.format.planar = false;
}

void shape_packed(Frames& result, const Frames& input) {
    const Packing& packing = *result.format.packing;
    const bool as_input = input.format.packing == &packing;
    result.element = as_input ? input.element : word_of(packing);
    if (as_input && input.size == result.size) {
        result.shape = input.shape;
        return;
    }
    const auto word = static_cast<std::int64_t>(size_of(result.element));
    const std::int64_t all = bytes_of(result.format, result.size) / word;
    const std::int64_t row = plane_row_size(result.format, 0, result.size.width) / word;
    if (row > 0 && all % row == 0 && result.size.width % packing.across == 0) {
        result.shape.insert(result.shape.end(), {all / row, row});
    } else {
        result.shape.push_back(all);
    }
}

void shape_plain(Frames& result, const Frames& input, const Keywords& keywords) {
    const std::optional<Format>& named = keywords.out_format ? keywords.out_format : keywords.format;
    const bool first = keywords.channels_first.value_or(false) || (named && named->planar);
    const bool input_has_axis = input.channel_axis >= 0;
    const bool has_axis =
        result.format.channels > 1 || (input_has_axis && (first || input.format.channels == 1));
    const auto add_channels = [&] {
        result.channel_axis = static_cast<int>(result.shape.size());
        result.shape.push_back(result.format.channels);
    };
    if (has_axis && first) add_channels();
    result.row_axis = static_cast<int>(result.shape.size());
    result.shape.insert(result.shape.end(), {result.size.height, result.size.width});
    if (has_axis && !first) add_channels();
}

}  // namespace

Frames frames_of(std::span<const std::int64_t> shape, SampleType element, const Keywords& keywords) {
    if (keywords.batch && shape.empty()) throw UsageError("a batch needs an axis that counts its images");
    Frames frames{
        {shape.begin(), shape.end()}, element, keywords.format.value_or(Format{}), {}, keywords.batch};
    shape = shape.subspan(keywords.batch ? 1 : 0);
    frames.format.packing != nullptr ? read_packed(frames, shape, keywords.size)
                                     : read_plain(frames, shape, keywords);

    Format& format = frames.format;
    const FileOptions& options = keywords.common;
    if (options.alpha) set_alpha(format, *options.alpha);
    if (options.nodata && format.packing != nullptr)
        throw UsageError(fmt::format("nodata does not apply to {}", format.packing->name));
    format.nodata = options.nodata;
    const double top = keywords.white ? static_cast<double>(*keywords.white) : highest_code(format);
    if (!is_float(format.type) && format.nodata > top && format.nodata <= white_of(format.type)) {
        throw UsageError(fmt::format(
            "the nodata value {} is above white, which is {}: give the holes a number up to white, or leave "
            "the array its type's white and give levels with units='stored'",
            *format.nodata, top));
    }
    if (format.is_yuv()) format.yuv = source_yuv(format, frames.size, options);
    validate(frames.size.width, frames.size.height, format);
    return frames;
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
    if (format.alpha != Alpha::none && input.alpha == Alpha::premultiplied) format.alpha = input.alpha;
    choose_white(pipeline, input, format, options);
    if (options.out_nodata && !input.nodata) throw UsageError("out_nodata needs nodata");
    if (input.nodata && format.packing == nullptr)
        format.nodata = options.out_nodata.value_or(format.nodata.value_or(*input.nodata));
    if (format.nodata && stored_nodata(input) && !stored_nodata(format)) {
        throw UsageError(fmt::format("{} cannot hold the nodata value {}: choose another with out_nodata=",
                                     dtype_name(format.type), *format.nodata));
    }
    return format;
}

Frames result_of(const Pipeline& pipeline, const Frames& input, const Keywords& keywords) {
    const Format format = result_format(pipeline, input.format, keywords);
    return result_in(format, pipeline.output_size(input.size, input.format, format), input, keywords);
}

Frames result_in(Format format, Size size, const Frames& input, const Keywords& keywords) {
    if (format.is_yuv()) format.yuv = target_yuv(input.format, size, keywords.common);
    Frames result{{}, format.type, format, size, input.batched};
    validate(result.size.width, result.size.height, format);
    result.shape.reserve(4);
    if (input.batched) result.shape.push_back(input.count());
    format.packing != nullptr ? shape_packed(result, input) : shape_plain(result, input, keywords);
    return result;
}

Frames fitted_to(Frames result, std::span<const std::int64_t> shape, SampleType element) {
    if (element != result.element) {
        throw UsageError(fmt::format("the result is of {}, but out is of {}: dtype= converts",
                                     dtype_name(result.element), dtype_name(element)));
    }
    // A lone channel may have a last axis or none.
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
