// An OpChain is the unit of work that a backend runs: a list of primitives from one stored image to another.
// The CPU runs it in one or more nodes, and a GPU in one or more fused kernels.
#pragma once

#include <cstddef>
#include <vector>

#include "core/packings.hpp"
#include "ir/traits.hpp"
#include "pixweld/format.hpp"

namespace pixweld {

/// A primitive in a chain. Its input is the result of the operation before it.
struct Operation {
    Primitive primitive;
    int channels;  ///< The number of channels of the result.

    Access access() const { return traits_of(primitive).access; }
    bool is_pointwise() const { return access() == Access::pointwise; }

    /// The size of the result. Throws a UsageError if the operation does not suit the size.
    Size size_after(Size input) const;
};

/// The tone of `operation`, if it applies `Function` to all channels. Otherwise null.
template <class Function>
const Tone* as_tone(const Operation& operation) {
    const auto* tone = std::get_if<Tone>(&operation.primitive);
    const bool is_it = tone != nullptr && tone->function.index == tone_function<Function>.index;
    return is_it && tone->count == operation.channels ? tone : nullptr;
}

struct OpChain {
    SampleType source_type;
    SampleType target_type;
    int source_channels;
    std::vector<Operation> operations;

    /// For each output channel, the input channel whose stored bits it copies, or -1 if it is computed. In a
    /// chain with a stencil, only wide types are copied, and only between interleaved images. In a chain with
    /// a resample, nothing is copied unless all operations only move samples.
    std::vector<int> copied_channels;

    /// If all channels are treated alike, the chain flattens them: it has one channel, and sees the image
    /// this many times as wide. The columns of a stencil's window then lie this many samples apart. Only
    /// chains between interleaved images and without a resample are widened.
    int widening = 1;

    /// The operations in this range depend only on an 8-bit sample, and are cheaper as a lookup table.
    std::size_t table_begin = 0;
    std::size_t table_end = 0;

    Arrangement source_arrangement = {};
    Arrangement target_arrangement = {};

    int target_channels() const { return static_cast<int>(copied_channels.size()); }
    std::size_t source_pixel_size() const {
        return size_of(source_type) * static_cast<std::size_t>(source_channels);
    }
    std::size_t target_pixel_size() const { return size_of(target_type) * copied_channels.size(); }
    bool has_table() const { return table_begin < table_end; }
    bool is_interleaved() const {
        return source_arrangement.is_interleaved() && target_arrangement.is_interleaved();
    }

    /// The most general access pattern among the operations.
    Access access() const;

    bool is_pointwise() const { return access() == Access::pointwise; }

    /// Whether pixels move or the size changes. A task must then say which rows of the image it holds.
    bool resamples() const;

    /// Whether the chain has an exact rank filter (see Stencil::exact_fill). All its other operations then
    /// only move samples.
    bool is_exact() const;

    // The primitive of operation n, or null if it is of another kind.
    const Stencil* stencil_at(std::size_t n) const { return std::get_if<Stencil>(&operations[n].primitive); }
    const Resample* resample_at(std::size_t n) const {
        return std::get_if<Resample>(&operations[n].primitive);
    }

    /// The size of the result. Throws a UsageError if an operation does not suit the size, such as a crop
    /// beyond the image.
    Size size_after(Size input) const;

    /// The size of each operation's input, and then that of the result.
    std::vector<Size> sizes_from(Size input) const;

    // The stored formats at the two ends. They give the channels no meaning: no alpha, order or nodata.
    Format source_format() const;
    Format target_format() const;

    /// The sub-chain between two positions.
    ///
    /// Position n lies just before operation n, and the image there is interleaved. Position -1 is the source
    /// in its own arrangement, and position `operations.size() + 1` is the target in its own. Running
    /// consecutive slices gives the bytes of the whole chain, except that channels are not copied across a
    /// stencil.
    OpChain slice(std::ptrdiff_t begin, std::ptrdiff_t end) const;
    /// The sample type of the image at a position of `slice`: the source's or the target's where that changes
    /// no result, and otherwise f32.
    SampleType type_at(std::ptrdiff_t position) const;

    /// The largest number of channels of any image in the chain.
    int widest_pixel() const;

    /// The number of leading operations that can work on the stored samples, with no conversion to float: see
    /// `ranks_stored_samples`.
    std::size_t integer_operations() const;

    /// The combined footprint of the stencils, of all operations or of a range. It ignores resamples: for
    /// those, see ir/regions/required_region.hpp.
    Footprint footprint() const { return footprint(0, operations.size()); }
    Footprint footprint(std::size_t begin, std::size_t end) const;

    /// An estimate of the GPU instructions for each pixel (of the widened image), with the conversions at
    /// both ends.
    double cost() const;

    /// The part of `cost` that one operation accounts for.
    double cost_at(std::size_t operation) const;
};

/// Makes a chain of `operations`, and works out its `widening`, its `copied_channels` and its lookup table.
OpChain make_chain(SampleType source_type, int source_channels, std::vector<Operation> operations,
                   SampleType target_type, Arrangement source = {}, Arrangement target = {});

/// Whether `operation` is a rank filter that can work on stored samples of `type`. That holds for integers of
/// up to 16 bits if the border's fill is such an integer, and for wide types if the filter is exact.
bool ranks_stored_samples(const Operation& operation, SampleType type);

}  // namespace pixweld
