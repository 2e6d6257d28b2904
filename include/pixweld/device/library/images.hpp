// Source and Target: images in pitched device memory, at any address and pitch. They do not own the memory.
// Their constructors run on the host, and throw a UsageError for a null address, a bad size or a short pitch.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <span>

#include "pixweld/device/library/formats.hpp"

namespace pixweld::kernels {

/// The address of a plane's top row, and the bytes from one row to the next. The pitch may be negative.
template <class Data>
struct Plane {
    Data* data;
    long long pitch;
};

namespace detail {

/// The rows of a plane. Planes after the first have fewer if chroma is subsampled vertically.
template <class Format>
constexpr int rows_of(int plane, Extent size) {
    return plane == 0 ? size.height : (size.height + Format::Storage::down - 1) / Format::Storage::down;
}

/// A format whose rows end in padding, such as V210.
template <class Format>
concept PadsRows = (Format::Packing::row_alignment > 1);

/// What Source and Target share. `Data` is `const void` or `void`.
template <class FormatType, class Data>
class Pitched {
public:
    using Format = FormatType;

    /// An image whose rows and planes follow each other without gaps.
    Pitched(Data* data, Extent extent) : size(extent) {
        check_extent(size);
        expect(data != nullptr, "an image's address is null");
        for (int plane = 0; plane < Format::planes; ++plane) {
            set(plane, {data, Format::Storage::row_size(plane, size.width)});
            data = planes[plane].data + planes[plane].pitch * rows_of<Format>(plane, size);
        }
    }

    Pitched(Data* data, Extent extent, long long pitch) : Pitched({{data, pitch}}, extent) {
        static_assert(Format::planes == 1, "pixweld: give this format a list of planes, each with its pitch");
    }

    Pitched(std::initializer_list<Plane<Data>> given, Extent extent)
        : Pitched(std::span(given.begin(), given.size()), extent) {}

    Pitched(std::span<const Plane<Data>> given, Extent extent) : size(extent) {
        check_extent(size);
        if (given.size() != Format::planes) {
            throw UsageError("the format has " + std::to_string(Format::planes) + " planes, but " +
                             std::to_string(given.size()) + " were given");
        }
        for (int plane = 0; plane < Format::planes; ++plane) set(plane, given[plane]);
    }

    device::Surface planes[Format::planes];
    Extent size;

private:
    void set(int plane, Plane<Data> given) {
        expect(given.data != nullptr, "an image's address is null");
        const Offset row_size = Format::Storage::row_size(plane, size.width);
        if (std::abs(given.pitch) < row_size && rows_of<Format>(plane, size) > 1) {
            throw UsageError("a pitch is " + std::to_string(given.pitch) + " bytes, but a row has " +
                             std::to_string(row_size));
        }
        planes[plane] = {static_cast<Byte*>(const_cast<void*>(given.data)), given.pitch};
    }
};

}  // namespace detail

/// The bytes of an image whose rows and planes follow each other without gaps.
template <class Format>
constexpr std::size_t size_in_bytes(Extent size) {
    std::size_t bytes = 0;
    for (int plane = 0; plane < Format::planes; ++plane)
        bytes += Format::Storage::row_size(plane, size.width) * detail::rows_of<Format>(plane, size);
    return bytes;
}

/// An image to read. It owns nothing.
template <class Format>
struct Source : detail::Pitched<Format, const void> {
    using detail::Pitched<Format, const void>::Pitched;

    /// Starts loading `Size` bytes from `offset` in a row of a plane. No byte outside the row is read.
    template <int Size>
    PIXWELD_DEVICE device::UnalignedLoad<Size> load(int plane, detail::Offset offset, int row) const {
        const detail::Byte* address = this->planes[plane].data + row * this->planes[plane].pitch + offset;
        const detail::Offset rest = Format::Storage::row_size(plane, this->size.width) - offset;
        device::UnalignedLoad<Size> loaded = {};
        if (offset >= 0 && rest >= Size && device::address_of(address) % device::access_width(Size) == 0) {
            loaded.bytes.load_whole(address);
        } else if (offset >= 3 && rest >= Size + 7) {
            loaded.load(address);
        } else if (offset > -Size && rest > 0) {
            loaded.bytes.load_part(address, offset < 0 ? int(-offset) : 0, rest < Size ? int(rest) : Size);
        }
        return loaded;
    }
};

/// An image to write. It owns nothing.
template <class Format>
struct Target : detail::Pitched<Format, void> {
    using detail::Pitched<Format, void>::Pitched;

    /// Stores as many of `bytes` as the row has room for. If this is the row's `last` run, it also zeroes the
    /// row's padding.
    template <int Size>
    PIXWELD_DEVICE void store(int plane, detail::Offset offset, int row, const device::Bytes<Size>& bytes,
                              bool last) const {
        detail::Byte* address = this->planes[plane].data + row * this->planes[plane].pitch + offset;
        const detail::Offset rest = Format::Storage::row_size(plane, this->size.width) - offset;
        if (rest >= Size && device::address_of(address) % device::access_width(Size) == 0) {
            bytes.store_whole(address);
        } else if (device::access_width(Size) > 4 && rest >= Size && device::address_of(address) % 4 == 0) {
            PIXWELD_UNROLL
            for (int n = 0; n < Size / 4; ++n) device::store_words<1>(address + 4 * n, bytes.words + n);
        } else {
            bytes.store_part(address, 0, rest < Size ? int(rest) : Size);
        }
        if constexpr (detail::PadsRows<Format>) {
            for (int n = Size; last && n < rest; ++n) address[n] = 0;
        }
    }
};

}  // namespace pixweld::kernels
