// Views of pixels that belong to someone else, and images that own theirs.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "pixweld/format.hpp"

namespace pixweld {

enum class Memory {
    host,
    pinned,  ///< Page-locked host memory, which a GPU copies at the full speed of the link.
    device,
};

struct Size {
    std::int64_t width = 0;
    std::int64_t height = 0;

    bool operator==(const Size&) const = default;
};

template <class Data>
struct BasicPlane {
    Data* data = nullptr;      ///< Null if it follows the last row of the plane before, padding included.
    std::ptrdiff_t pitch = 0;  ///< 0 for the first plane's, or half of it for U or V alone at half the width.
};

/// Any address and any pitch will do. A row holds fewer than 2^31 samples, and an image fewer than 2^31 rows.
template <class Data>
struct BasicView {
    Data* data = nullptr;  ///< The first pixel of the top row.
    std::int64_t width = 0;
    std::int64_t height = 0;
    Format format;
    std::ptrdiff_t pitch = 0;  ///< Bytes from a row to the next: 0 for no padding, negative for bottom-up.
    Memory memory = Memory::host;

    /// The second and the third, where the format has them. Any more are spaced as those two are, and have
    /// the third's pitch.
    std::array<BasicPlane<Data>, 2> planes = {};

    /// As a pointer converts to a pointer to const. Unless it is a template, nvcc warns of it in a ConstView.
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

/// Uninitialised pixels without padding. Pinned and device memory come from a pool and go back to it, so an
/// image must outlive the work that was queued on it.
class Image {
public:
    /// A `gpu` of -1 is the thread's current one, or else the first that is usable.
    PIXWELD_API Image(std::int64_t width, std::int64_t height, const Format& format,
                      Memory memory = Memory::host, int gpu = -1);

    /// A copy shares the pixels.
    View view() const { return view_; }
    PIXWELD_API std::size_t size_in_bytes() const;

private:
    std::shared_ptr<void> storage_;
    View view_;
};

}  // namespace pixweld
