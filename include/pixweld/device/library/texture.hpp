// Texture, a source that reads from CUDA texture objects or arrays. Its constructors run on the host, and
// throw a UsageError that names the texel they need if the texture does not match the format.
#pragma once

#include <initializer_list>

#include "pixweld/device/library/device_resources.hpp"
#include "pixweld/device/library/images.hpp"

namespace pixweld::kernels {
namespace detail {

/// The texel that a plane's texture must have.
struct Texel {
    int component_size;
    int components;
};

/// Applies the rules that the comment on Texture gives.
template <class Format>
constexpr Texel texel_of(int plane) {
    const int size = Format::Storage::run_size(plane, Format::group);
    int component = 1;
    if constexpr (!is_same<typename Format::Sample, void>) {
        component = Format::Sample::size;
    } else if (Format::planes > 1) {
        component = device::container_size(Format::bits);
        if (plane == 0) return {component, 1};
    } else if (Format::bits != 8) {
        component = size % 4 == 0 ? 4 : size % 2 == 0 ? 2 : 1;
    }
    const int components = size / component;
    return {component, components == 2 || components == 4 ? components : 1};
}

}  // namespace detail

/// An image to read, with a 2D texture object or a CUDA array for each plane. It owns neither.
///
/// A texel is one pixel if a pixel has 1, 2 or 4 samples, and otherwise one sample. In a packed format it is
/// a luma sample, a group's chroma, or a whole group.
///
/// Samples are always read as they are stored. So for an array, or for an object that filters, normalises or
/// has a view, a Texture creates an object of its own. Its last copy waits for the GPU before it destroys
/// that object.
template <class FormatType>
class Texture {
public:
    using Format = FormatType;
    static_assert(!detail::is_same<typename Format::Sample, F64>, "pixweld: a texture cannot hold F64");

    Texture(cudaTextureObject_t object, Extent extent) : Texture({object}, extent, 0) {}
    Texture(cudaArray_t array, Extent extent) : Texture({array}, extent, 0) {}
    Texture(std::initializer_list<cudaTextureObject_t> planes, Extent extent) : Texture(planes, extent, 0) {}
    Texture(std::initializer_list<cudaArray_t> planes, Extent extent) : Texture(planes, extent, 0) {}

    /// Does the same as Source::load.
    template <int Size>
    PIXWELD_DEVICE device::UnalignedLoad<Size> load(int plane, detail::Offset offset, int row) const {
        if constexpr (Format::planes > 1) {
            if (plane > 0)
                return fetch<Size, later.component_size, later.components>(plane, int(offset), row);
        }
        return fetch<Size, first.component_size, first.components>(0, int(offset), row);
    }

    Extent size;

private:
    using Sample = typename Format::Sample;
    // The texels of the first plane, and of all others.
    static constexpr detail::Texel first = detail::texel_of<Format>(0);
    static constexpr detail::Texel later = detail::texel_of<Format>(Format::planes - 1);
    static constexpr bool is_float = detail::is_among<Sample, F16, F32>;
    static constexpr bool is_signed = detail::is_among<Sample, I8, I16, I32>;

    template <class Handle>
    Texture(std::initializer_list<Handle> planes, Extent extent, int /*tag*/) : size(extent) {
        detail::check_extent(size);
        detail::expect(planes.size() == Format::planes,
                       "give one texture or array for each plane of the format");
        for (int plane = 0; plane < Format::planes; ++plane)
            objects_[plane] = open(planes.begin()[plane], plane);
    }

    /// Returns `object` if it reads the samples as they are stored, and otherwise a new object that does.
    cudaTextureObject_t open(cudaTextureObject_t object, int plane) {
        cudaResourceDesc resource = {};
        cudaTextureDesc reading = {};
        detail::check(cudaGetTextureObjectResourceDesc(&resource, object), "asking about a texture");
        detail::check(cudaGetTextureObjectTextureDesc(&reading, object), "asking about a texture");
        // CUDA may report a view for an object that has none, so a view is no reason to refuse the object.
        cudaResourceViewDesc view = {};
        const bool may_have_view = resource.resType == cudaResourceTypeArray &&
                                   cudaGetTextureObjectResourceViewDesc(&view, object) == cudaSuccess &&
                                   view.format != cudaResViewFormatNone;
        cudaGetLastError();
        check(resource, plane);
        const bool as_stored = reading.filterMode == cudaFilterModePoint && reading.normalizedCoords == 0 &&
                               reading.sRGB == 0 && (is_float || reading.readMode == cudaReadModeElementType);
        return as_stored && !may_have_view ? object : create(resource);
    }

    cudaTextureObject_t open(cudaArray_t array, int plane) {
        cudaResourceDesc resource = {};
        resource.resType = cudaResourceTypeArray;
        resource.res.array.array = array;
        check(resource, plane);
        return create(resource);
    }

    cudaTextureObject_t create(const cudaResourceDesc& resource) {
        cudaTextureDesc reading = {};
        reading.addressMode[0] = reading.addressMode[1] = cudaAddressModeClamp;
        cudaTextureObject_t object = 0;
        detail::check(cudaCreateTextureObject(&object, &resource, &reading, nullptr), "making a texture");
        resources_.release_later([object] { cudaDestroyTextureObject(object); });
        return object;
    }

    /// Throws a UsageError unless the resource has the plane's texel, and is large enough.
    void check(const cudaResourceDesc& resource, int plane) const {
        cudaChannelFormatDesc held = resource.res.pitch2D.desc;
        cudaExtent extent = {resource.res.pitch2D.width, resource.res.pitch2D.height, 0};
        unsigned flags = 0;
        if (resource.resType == cudaResourceTypeArray)
            detail::check(cudaArrayGetInfo(&held, &extent, &flags, resource.res.array.array),
                          "asking about an array");
        detail::expect(
            (resource.resType == cudaResourceTypeArray || resource.resType == cudaResourceTypePitch2D) &&
                extent.depth == 0 && extent.height > 0,
            "a texture must be over a 2D array or pitched memory, without layers or mipmaps");

        const auto [bytes, components] = plane == 0 ? first : later;
        const auto bits = [&](int n) { return n < components ? 8 * bytes : 0; };
        const cudaChannelFormatKind kind = is_float    ? cudaChannelFormatKindFloat
                                           : is_signed ? cudaChannelFormatKindSigned
                                                       : cudaChannelFormatKindUnsigned;
        // The texture need not include a row's padding.
        const detail::Offset row_size =
            std::min(Format::Storage::row_size(plane, size.width),
                     Format::Storage::offset_of(plane, device::next_multiple(size.width, Format::group)));
        const Extent least = {int(row_size / (bytes * components)), detail::rows_of<Format>(plane, size)};
        if (held.f == kind && held.x == bits(0) && held.y == bits(1) && held.z == bits(2) &&
            held.w == bits(3) && extent.width >= std::size_t(least.width) &&
            extent.height >= std::size_t(least.height)) {
            return;
        }
        throw UsageError("plane " + std::to_string(plane) + " needs a texture of at least " +
                         detail::to_string(least) + " texels, each of " + std::to_string(components) + " x " +
                         std::to_string(8 * bytes) + " bits, " +
                         (is_float    ? "float"
                          : is_signed ? "signed"
                                      : "unsigned"));
    }

    /// Reads `Size` bytes as texels of `Components` components, each of `Bytes` bytes.
    template <int Size, int Bytes, int Components>
    PIXWELD_DEVICE device::UnalignedLoad<Size> fetch(int plane, int offset, int row) const {
        using Vector = detail::Either<is_float, float4, detail::Either<is_signed, int4, uint4>>;
        constexpr int texel_size = Bytes * Components;
        device::UnalignedLoad<Size> loaded = {};
        PIXWELD_UNROLL
        for (int texel = 0; texel < Size / texel_size; ++texel) {
            const Vector held =
                tex2D<Vector>(objects_[plane], float(offset / texel_size + texel) + 0.5F, float(row) + 0.5F);
            const decltype(held.x) components[] = {held.x, held.y, held.z, held.w};
            PIXWELD_UNROLL
            for (int n = 0; n < Components; ++n) {
                detail::Word word;
                if constexpr (is_float) {
                    word = Sample::encode(components[n]);
                } else {
                    word = detail::Word(components[n]);
                }
                if constexpr (Bytes == 4) {
                    loaded.bytes.words[texel * Components + n] = word;
                } else {
                    loaded.bytes.template append<Bytes>(texel * texel_size + n * Bytes, word);
                }
            }
        }
        return loaded;
    }

    cudaTextureObject_t objects_[Format::planes] = {};
    detail::DeviceResources resources_;
};

}  // namespace pixweld::kernels
