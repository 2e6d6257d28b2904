// Host helpers: launching a kernel as its description asks, and choosing a description for the present GPU.
#pragma once

#include "pixweld/device/library/weld.hpp"

namespace pixweld::kernels {
namespace detail {

inline int attribute_of_gpu(cudaDeviceAttr attribute) {
    int gpu = 0;
    int value = 0;
    check(cudaGetDevice(&gpu), "finding the present GPU");
    check(cudaDeviceGetAttribute(&value, attribute, gpu), "asking about the present GPU");
    return value;
}

struct Grid {
    Offset blocks;
    int threads;
    Offset shared_bytes;
    cudaStream_t stream;
    bool waits = false;  ///< The kernel calls `wait_for_earlier_kernels`, so it may start early.
};

template <class... Parameters, class... Arguments>
void start(void (*kernel)(Parameters...), const Grid& grid, const Arguments&... arguments) {
    expect(grid.blocks <= 0x7fffffff, "the image is too large for one launch");
    constexpr int without_asking = 48 * 1024;
    cudaFuncAttributes compiled = {};
    check(cudaFuncGetAttributes(&compiled, kernel), "loading the kernel");
    if (grid.shared_bytes + Offset(compiled.sharedSizeBytes) > without_asking) {
        const Offset most =
            attribute_of_gpu(cudaDevAttrMaxSharedMemoryPerBlockOptin) - compiled.sharedSizeBytes;
        if (grid.shared_bytes > most) {
            throw DeviceError("the tiles need " + std::to_string(grid.shared_bytes) +
                              " bytes of shared memory, and this GPU leaves them " + std::to_string(most));
        }
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(most)),
              "asking for shared memory");
    }
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t configuration = {};
    configuration.gridDim = {unsigned(grid.blocks), 1, 1};
    configuration.blockDim = {unsigned(grid.threads), 1, 1};
    configuration.dynamicSmemBytes = grid.shared_bytes;
    configuration.stream = grid.stream;
    configuration.attrs = &early;
    // Code that was compiled for an older GPU has no instruction to wait with, whatever GPU it runs on.
    configuration.numAttrs = grid.waits && compiled.ptxVersion >= 90 ? 1 : 0;
    check(cudaLaunchKernelEx(&configuration, kernel, arguments...), "launching the kernel");
}

/// The bytes of a plane, from its lowest address.
struct Span {
    Address first;
    Offset pitch, row_size, rows;

    bool meets(const Span& other) const {
        if (other.first < first) return other.meets(*this);
        const auto distance = Offset(other.first - first);
        if (distance >= pitch * (rows - 1) + row_size) return false;
        // Two windows of one larger image may lie side by side.
        return pitch != other.pitch || pitch == 0 || distance % pitch < row_size ||
               (distance % pitch + other.row_size > pitch && distance / pitch + 1 < rows);
    }
};

template <class Image>
Span span_of(const Image& image, int plane) {
    using Format = typename Image::Format;
    const device::Surface surface = image.planes[plane];
    const Offset rows = rows_of<Format>(plane, image.size);
    return {
        reinterpret_cast<Address>(surface.data) + Address(std::min<Offset>(surface.pitch * (rows - 1), 0)),
        std::abs(surface.pitch), Format::Storage::row_size(plane, image.size.width), rows};
}

template <class Work>
void check_apart(const auto& /*other*/, const auto& /*another*/) {}

/// A block must not write what another has yet to read.
template <class Work, class From, class To>
void check_apart(const Source<From>& source, const Target<To>& target) {
    bool in_place = false;
    if constexpr (is_same<typename From::Storage, typename To::Storage>) {
        in_place = Work::Plan::is_pointwise && chroma_halo<From, false> + chroma_halo<From, true> == 0 &&
                   std::memcmp(source.planes, target.planes, sizeof(source.planes)) == 0;
    }
    for (int n = 0; n < From::planes * To::planes && !in_place; ++n) {
        expect(!span_of(source, n % From::planes).meets(span_of(target, n / From::planes)),
               "a target overlaps a source: only work without a halo can be done in place, and in the same "
               "layout");
    }
}

}  // namespace detail

/// Launches kernel(work, arguments...) with the grid and the block of `work`, and shared memory for `Memory`:
/// the kernel's Tiles, if they are not the Weld's own Memory. It refuses a Target that overlaps a Source.
template <class Memory = void, class... Parameters, class... Parts, class... Arguments>
void launch(cudaStream_t stream, void (*kernel)(Parameters...), const Weld<Parts...>& work,
            const Arguments&... arguments) {
    using Work = Weld<Parts...>;
    [[maybe_unused]] const auto check_against_all = [&](const auto& one) {
        (detail::check_apart<Work>(one, arguments), ...);
    };
    (check_against_all(arguments), ...);
    constexpr detail::Offset bytes =
        detail::Either<detail::is_same<Memory, void>, typename Work::Memory, Memory>::bytes;
    detail::start(kernel, {work.blocks(), Work::threads, bytes, stream}, work, arguments...);
}

/// The same on the default stream.
template <class Memory = void, class... Parameters, class... Parts, class... Arguments>
void launch(void (*kernel)(Parameters...), const Weld<Parts...>& work, const Arguments&... arguments) {
    launch<Memory>(cudaStream_t{}, kernel, work, arguments...);
}

/// Calls use(Architecture<n>()) with the highest of `Numbers` that the present GPU has reached and has the
/// shared memory of. Throws a DeviceError if there is none.
template <int... Numbers, class Use>
void for_present_gpu(const Use& use) {
    const int present = 10 * detail::attribute_of_gpu(cudaDevAttrComputeCapabilityMajor) +
                        detail::attribute_of_gpu(cudaDevAttrComputeCapabilityMinor);
    const int room = detail::attribute_of_gpu(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    const int best =
        std::max({0, (Numbers <= present && Architecture<Numbers>::shared_bytes <= room ? Numbers : 0)...});
    if (!((Numbers == best && (use(Architecture<Numbers>()), true)) || ...))
        throw DeviceError("none of the listed architectures suits this GPU, which is sm_" +
                          std::to_string(present));
}

}  // namespace pixweld::kernels
