// Host functions that launch a user's kernel with the grid, block and shared memory of its Weld, and that
// choose a Weld for the current GPU. Launches are asynchronous. Mistakes throw UsageError, and CUDA's
// failures DeviceError.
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

/// A launch's configuration.
struct Grid {
    Offset blocks;
    int threads;
    Offset shared_bytes;
    cudaStream_t stream;
    bool waits = false;  ///< The kernel calls `wait_for_earlier_kernels`, so it may be started early.
};

/// Launches `kernel`, after opting in to more than the default 48 KB of shared memory if it needs that.
template <class... Parameters, class... Arguments>
void start(void (*kernel)(Parameters...), const Grid& grid, const Arguments&... arguments) {
    expect(grid.blocks <= 0x7fffffff, "the image is too large for one launch");
    constexpr int default_shared_limit = 48 * 1024;
    cudaFuncAttributes compiled = {};
    check(cudaFuncGetAttributes(&compiled, kernel), "loading the kernel");
    if (grid.shared_bytes + Offset(compiled.sharedSizeBytes) > default_shared_limit) {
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
    // Code that was compiled for an older architecture lacks the wait instruction, whatever GPU it runs on.
    configuration.numAttrs = grid.waits && compiled.ptxVersion >= 90 ? 1 : 0;
    check(cudaLaunchKernelEx(&configuration, kernel, arguments...), "launching the kernel");
}

/// The memory of one plane, described from its lowest address with a pitch that is not negative.
struct PlaneMemory {
    Address first;
    Offset pitch, row_size, rows;

    /// Whether the two may share a byte. If their pitches differ, any overlap of their address ranges counts.
    bool overlaps(const PlaneMemory& other) const {
        if (other.first < first) return other.overlaps(*this);
        const auto distance = Offset(other.first - first);
        if (distance >= pitch * (rows - 1) + row_size) return false;
        // Two crops of one larger image may lie side by side without sharing a byte.
        return pitch != other.pitch || pitch == 0 || distance % pitch < row_size ||
               (distance % pitch + other.row_size > pitch && distance / pitch + 1 < rows);
    }
};

template <class Image>
PlaneMemory memory_of(const Image& image, int plane) {
    using Format = typename Image::Format;
    const device::Surface surface = image.planes[plane];
    const Offset rows = rows_of<Format>(plane, image.size);
    return {
        reinterpret_cast<Address>(surface.data) + Address(std::min<Offset>(surface.pitch * (rows - 1), 0)),
        std::abs(surface.pitch), Format::Storage::row_size(plane, image.size.width), rows};
}

/// Any two arguments but a Source and a Target need no check.
template <class Work>
void check_no_overlap(const auto& /*other*/, const auto& /*another*/) {}

/// Throws if a target overlaps a source, since a block could then overwrite what another has yet to read.
template <class Work, class From, class To>
void check_no_overlap(const Source<From>& source, const Target<To>& target) {
    bool in_place = false;
    if constexpr (is_same<typename From::Storage, typename To::Storage>) {
        in_place = Work::Plan::is_pointwise &&
                   chroma_halo<From, /*Down=*/false> + chroma_halo<From, /*Down=*/true> == 0 &&
                   std::memcmp(source.planes, target.planes, sizeof(source.planes)) == 0;
    }
    for (int n = 0; n < From::planes * To::planes && !in_place; ++n) {
        expect(!memory_of(source, n % From::planes).overlaps(memory_of(target, n / From::planes)),
               "a target overlaps a source: only work without a halo can be done in place, and in the same "
               "layout");
    }
}

}  // namespace detail

/// Launches kernel(work, arguments...) with the grid and block of `work`. If the kernel's Tiles are not the
/// Weld's own Memory, name them as `Memory`. Throws a UsageError if a Target among the arguments overlaps a
/// Source, unless the work can be done in place.
template <class Memory = void, class... Parameters, class... Parts, class... Arguments>
void launch(cudaStream_t stream, void (*kernel)(Parameters...), const Weld<Parts...>& work,
            const Arguments&... arguments) {
    using Work = Weld<Parts...>;
    [[maybe_unused]] const auto check_against_all = [&](const auto& one) {
        (detail::check_no_overlap<Work>(one, arguments), ...);
    };
    (check_against_all(arguments), ...);
    constexpr detail::Offset bytes =
        detail::Either<detail::is_same<Memory, void>, typename Work::Memory, Memory>::bytes;
    detail::start(kernel, {work.blocks(), Work::threads, bytes, stream}, work, arguments...);
}

/// Launches on the default stream.
template <class Memory = void, class... Parameters, class... Parts, class... Arguments>
void launch(void (*kernel)(Parameters...), const Weld<Parts...>& work, const Arguments&... arguments) {
    launch<Memory>(cudaStream_t{}, kernel, work, arguments...);
}

/// Calls use(Architecture<n>()) with the highest n among `Numbers` for which the current GPU has both the
/// compute capability and the shared memory. Throws a DeviceError if there is none.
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
