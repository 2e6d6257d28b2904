// An OpChain is the unit of work that a backend runs: a list of primitives from one stored image to another.
// The CPU runs it in one or more nodes, and a GPU in one or more fused kernels.
#pragma once

#include <cstddef>
#include <vector>

#include "core/packings.hpp"
#include "ir/traits.hpp"
#include "pixweld/format.hpp"

namespace pixweld {

/// A primitive inside a kernel, which reads the result of the one before.
struct Operation {
    Primitive primitive;
    int channels;  ///< The number of channels of the result.

    Access access() const { return traits_of(primitive).access; }
    bool is_pointwise() const { return access() == Access::pointwise; }
};

/// Null unless `operation` is that function on all channels.
template <class Function>
const Tone* as_tone(const Operation& operation) {
    const auto* tone = std::get_if<Tone>(&operation.primitive);
    const bool is_it = tone != nullptr && tone->function.index == tone_function<Function>.index;
    return is_it && tone->count == operation.channels ? tone : nullptr;
}

/// Primitives that take one stored image to another.
struct OpChain {
    SampleType source_type;
    SampleType target_type;
    int source_channels;
    std::vector<Operation> operations;

    /// For each output channel, the input channel whose stored bits it takes, or -1 if it is computed.
    /// Beside an area primitive, only the types that float32 cannot hold are copied, and only between
    /// interleaved images. Beside a reshape nothing is, unless no operation computes anything.
    std::vector<int> copies;

    /// Where all channels are treated alike, the kernel has one, and sees the image this many times as wide.
    /// A window's columns then lie this far apart. Only for interleaved images, and not beside a reshape.
    int widening = 1;

    /// The operations in this range are tones on 8-bit codes, and cheaper through a table.
    std::size_t table_begin = 0;
    std::size_t table_end = 0;

    Arrangement source_arrangement = {};
    Arrangement target_arrangement = {};

    int target_channels() const { return static_cast<int>(copies.size()); }
    std::size_t source_pixel_size() const {
        return size_of(source_type) * static_cast<std::size_t>(source_channels);
    }
    std::size_t target_pixel_size() const { return size_of(target_type) * copies.size(); }
    bool has_table() const { return table_begin < table_end; }
    bool is_interleaved() const {
        return source_arrangement.is_interleaved() && target_arrangement.is_interleaved();
    }

    /// The most general access pattern among the operations.
    Access access() const;

    bool is_pointwise() const { return access() == Access::pointwise; }

    /// Whether pixels move or the size changes. A task must then say which rows of the image it holds.
    bool resamples() const;

    /// Whether it ranks the stored samples of a wide type. All its other operations then only move samples.
    bool is_exact() const;

    // Null where the operation is another.
    const Stencil* stencil_at(std::size_t n) const { return std::get_if<Stencil>(&operations[n].primitive); }
    const Resample* resample_at(std::size_t n) const {
        return std::get_if<Resample>(&operations[n].primitive);
    }

    /// Throws a UsageError if the kernel does not suit the size.
    Size size_after(Size input) const;

    /// The same before each operation, and after the last.
    std::vector<Size> sizes_from(Size input) const;

    // Those of the images as they are stored, with no meaning given to the channels.
    Format source_format() const;
    Format target_format() const;

    /// The part between two positions. Position n lies before operation n, and the image there is
    /// interleaved. The source as it is arranged is at -1, and the target at one more than the number of
    /// operations. Consecutive slices give the bytes of the whole, except for `copies` across an area
    /// primitive.
    OpChain slice(std::ptrdiff_t begin, std::ptrdiff_t end) const;
    SampleType type_at(std::ptrdiff_t position) const;

    /// The most channels at any point.
    int widest_pixel() const;

    /// How many of the first operations give nothing but values that the source's type has, if that is an
    /// integer of up to 16 bits or the kernel is exact. They can work on the stored samples.
    std::size_t integer_operations() const;

    /// Of the area primitives. Only without a reshape does it say what a band needs: see
    /// ir/required_region.hpp.
    Footprint footprint() const { return footprint(0, operations.size()); }
    Footprint footprint(std::size_t begin, std::size_t end) const;

    /// An estimate of GPU instructions for each of the kernel's pixels, conversions included.
    double cost() const;

    /// The share of one operation in that.
    double cost_at(std::size_t operation) const;
};

/// Finds how `operations` can be simplified: the widening, the copies and the table.
OpChain make_chain(SampleType source_type, int source_channels, std::vector<Operation> operations,
                   SampleType target_type, Arrangement source = {}, Arrangement target = {});

/// Whether `operation` is a rank filter that gives nothing but values of `type`: an integer of up to 16 bits,
/// or a wide type if the filter is exact.
bool ranks_codes(const Operation& operation, SampleType type);

}  // namespace pixweld
