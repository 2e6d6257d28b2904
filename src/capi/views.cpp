// The conversions of views.hpp, and the C functions for view sizes, buffers and GPU names.
#include "capi/views.hpp"

#include <fmt/format.h>

#include "capi/boundary.hpp"
#include "core/formats.hpp"
#include "runtime/storage.hpp"
#include "runtime/tasks.hpp"

namespace pixweld::capi {
namespace {

Memory memory_from(std::int32_t memory) {
    if (memory < PIXWELD_MEMORY_HOST || memory > PIXWELD_MEMORY_DEVICE)
        throw UsageError(fmt::format("{} is not one of the PIXWELD_MEMORY_ values", memory));
    return static_cast<Memory>(memory);
}

Format format_from(const pixweld_view& view, const char* name) {
    const bool has_type_and_channels = view.type != nullptr || view.channels != 0 || view.planar != 0;
    if (view.format != nullptr ? has_type_and_channels : view.type == nullptr)
        throw UsageError(fmt::format("'{}' needs either a format, or a type and channels", name));
    Format format = view.format != nullptr ? Format::named(view.format)
                                           : Format{.type = parse_sample_type(view.type),
                                                    .channels = view.channels,
                                                    .planar = view.planar != 0};
    if (view.alpha != nullptr) set_alpha(format, parse_alpha(view.alpha));
    if (view.has_nodata != 0) format.nodata = view.nodata;
    format.white = view.white;
    if (view.matrix != nullptr) format.yuv.matrix = parse_yuv_matrix(view.matrix);
    if (view.range != nullptr) format.yuv.range = parse_yuv_range(view.range);
    if (view.chroma != nullptr) format.yuv.chroma = parse_chroma_filter(view.chroma);
    return format;
}

/// The name of the memory format that has the same sample layout, or null if there is none.
const char* name_for(const Format& format) {
    const auto layout = [](const Format& each) {
        return std::tuple(each.type, each.channels, alpha_index(each), each.order, each.planar, each.packing,
                          each.bits, each.padding);
    };
    for (const std::string_view name : format_names()) {
        if (layout(Format::named(name)) == layout(format)) return interned(name);
    }
    return nullptr;
}

HandleTable<pixweld_buffer, void>& buffers() {
    return fork_safe_static([] { return HandleTable<pixweld_buffer, void>("buffer"); });
}

std::shared_ptr<void> allocate_bytes(std::size_t bytes, Memory memory, int gpu) {
    // No machine has this much memory, and rounding a larger size up could overflow.
    if (bytes > std::size_t{1} << 56) throw std::bad_alloc();
    return allocate_storage(memory, gpu, std::max<std::size_t>(bytes, 1));
}

}  // namespace

View view_from(const pixweld_view* given, const char* name) {
    const pixweld_view view = read_struct(given, name);
    const Format format = format_from(view, name);
    validate(view.width, view.height, format);
    return {view.data,
            view.width,
            view.height,
            format,
            view.pitch,
            memory_from(view.memory),
            {{{view.plane_data[0], view.plane_pitch[0]}, {view.plane_data[1], view.plane_pitch[1]}}}};
}

pixweld_view describe_view(Size size, const Format& format, Memory memory) {
    pixweld_view view{.width = size.width,
                      .height = size.height,
                      .format = name_for(format),
                      .alpha = interned(to_string(format.alpha)),
                      .memory = static_cast<std::int32_t>(memory),
                      .has_nodata = format.nodata ? 1 : 0,
                      .nodata = format.nodata.value_or(0),
                      .white = format.white};
    if (view.format == nullptr) {
        view.type = interned(to_string(format.type));
        view.channels = without_padding(format).channels;
        view.planar = format.planar ? 1 : 0;
        // Without a format's name, a view can only have alpha as its last channel.
        if (alpha_index(format) != format.channels - 1) view.alpha = interned(to_string(Alpha::none));
    }
    if (format.is_yuv()) {
        view.matrix = interned(to_string(format.yuv.matrix));
        view.range = interned(to_string(format.yuv.range));
        view.chroma = interned(to_string(format.yuv.chroma));
    }
    return view;
}

}  // namespace pixweld::capi

using pixweld::capi::guarded;
using pixweld::capi::required;

pixweld_status pixweld_view_bytes(const pixweld_view* view, size_t* bytes) {
    return guarded([&] {
        *required(bytes, "bytes") = pixweld::checked_byte_span(pixweld::capi::view_from(view, "view"));
    });
}

pixweld_status pixweld_buffer_create(size_t bytes, int32_t memory, int32_t gpu, pixweld_buffer** buffer,
                                     void** data) {
    using namespace pixweld::capi;
    return guarded([&] {
        *required(buffer, "buffer") = nullptr;
        *required(data, "data") = nullptr;
        const std::shared_ptr<void> storage = allocate_bytes(bytes, memory_from(memory), gpu);
        *buffer = buffers().add(storage);
        *data = storage.get();
    });
}

pixweld_status pixweld_buffer_destroy(pixweld_buffer* buffer) {
    return guarded([&] { pixweld::capi::buffers().remove(buffer); });
}

pixweld_status pixweld_gpu_name(int32_t gpu, const char** name) {
    return guarded([&] {
        *required(name, "name") = nullptr;
        const std::vector<pixweld::GpuInfo> gpus = pixweld::usable_gpus();
        const auto found = std::ranges::find(gpus, gpu, &pixweld::GpuInfo::index);
        if (found == gpus.end()) throw pixweld::DeviceError(fmt::format("there is no usable GPU {}", gpu));
        *name = pixweld::capi::interned(found->name);
    });
}
