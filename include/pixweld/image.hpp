// Images in memory. A `View` or `ConstView` refers to pixels that the caller owns and must keep alive. An
// `Image` owns its pixels.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "pixweld/format.hpp"

namespace pixweld {

/// The kind of memory that holds pixels: ordinary host memory, pinned host memory, or a GPU's memory.
enum class Memory {
    host,
    pinned,  ///< Page-locked host memory, which a GPU copies at the full speed of PCIe.
    device,
};

struct Size {
    std::int64_t width = 0;
    std::int64_t height = 0;

    bool operator==(const Size&) const = default;
};

/// The position of a plane after the first, in a planar or YUV format.
template <class Data>
struct BasicPlane {
    /// Null if the plane follows the last row of the previous plane, including that row's padding.
    Data* data = nullptr;
    /// With 0, it is the first plane's pitch, or half of that for a plane of U or V alone at half the width.
    std::ptrdiff_t pitch = 0;
};

/// A reference to an image's pixels. Any address and any pitch are allowed, whatever their alignment. A row
/// must hold fewer than 2^31 samples, and an image fewer than 2^31 rows.
template <class Data>
struct BasicView {
    Data* data = nullptr;  ///< The first pixel of the top row.
    std::int64_t width = 0;
    std::int64_t height = 0;
    Format format;
    /// The bytes from one row to the next: 0 for rows without padding, negative for a bottom-up image.
    std::ptrdiff_t pitch = 0;
    Memory memory = Memory::host;

    /// The second and third planes, if the format has them. Any further planes are spaced as those two are,
    /// and have the third's pitch.
    std::array<BasicPlane<Data>, 2> planes = {};

    /// A View converts to a ConstView. This is a template because nvcc would otherwise warn about a ConstView
    /// converting to itself.
    template <std::same_as<const void> Const = const void>
    operator BasicView<Const>() const {  // NOLINT(google-explicit-constructor)
        return {data,
                width,
                height,
                format,
                pitch,
                memory,
                {{{planes[0].data, planes[0].pitch}, {planes[1].data, planes[1].pitch}}}};
    }
};

using View = BasicView<void>;
using ConstView = BasicView<const void>;

/// An image that owns its pixels, which start uninitialised and have no padding. Copies of an Image share the
/// pixels. Pinned and device memory come from a pool and return to it, so the image must outlive any work
/// that was queued on it.
class Image {
public:
    /// `gpu` is the GPU that provides pinned or device memory. With -1, it is the calling thread's current
    /// GPU, or else the first usable one.
    PIXWELD_API Image(std::int64_t width, std::int64_t height, const Format& format,
                      Memory memory = Memory::host, int gpu = -1);

    /// The view is valid as long as this image or a copy of it exists.
    View view() const { return view_; }
    PIXWELD_API std::size_t size_in_bytes() const;

private:
    std::shared_ptr<void> storage_;
    View view_;
};

}  // namespace pixweld
