// A part of a kernel that one engine runs, on any rectangle of its result.
#pragma once

#include <memory>
#include <vector>

#include "cpu/ports.hpp"
#include "cpu/tiling.hpp"
#include "plan/plan.hpp"

namespace pixweld::cpu {

/// What a leg comes to for an image of one size.
struct Course {
    Size input;
    Size output;
    std::int64_t strip_width;  ///< Of the tiles that suit it.
    std::int64_t least_rows;   ///< A tile with fewer wastes some of its work.
    std::int64_t read_width;   ///< It reads about this many columns at once, at most.
    std::int64_t row_multiple = batch_rows;

    // Held here, as a long chain's would push each other out of the cache.
    std::shared_ptr<const Taps> across = nullptr;
    std::shared_ptr<const Taps> down = nullptr;
    // For the channels that a resize picks.
    std::shared_ptr<const Taps> nearest_across = nullptr;
    std::shared_ptr<const Taps> nearest_down = nullptr;
};

class Leg {
public:
    explicit Leg(const Kernel& part) : target(part.target_format()), cost(part.cost()) {}
    Leg(const Leg&) = delete;
    Leg& operator=(const Leg&) = delete;
    virtual ~Leg() = default;

    virtual Course course_for(Size input) const = 0;

    /// A rectangle that holds all that `tile` needs.
    virtual Tile sources_of(const Course& course, const Tile& tile) const = 0;

    /// The tile is about a strip wide, or less.
    virtual void run(const Course& course, Input& input, Output& output, const Tile& tile) const = 0;

    /// Whether it computes its whole halo, and does not merely read it.
    virtual bool computes_halo() const { return false; }

    /// Whether each row comes from the same row of the input, which is read before it is written.
    virtual bool keeps_rows() const { return false; }

    const Format target;  ///< Between two legs, how the image is best held.
    const double cost;    ///< For each pixel of the larger of its input and its result, as Kernel::cost.
};

using Legs = std::vector<std::unique_ptr<const Leg>>;

/// Each reads what the one before it writes.
Legs legs_of(const Kernel& kernel, const Routines& routines);

/// The operations of `part` from `begin` to `end`, which are pointwise, as a kernel between these types.
/// Beside them nothing is copied as stored bits if the part does not copy it.
Kernel pointwise_part(const Kernel& part, std::size_t begin, std::size_t end, SampleType from, SampleType to);

/// For rows that need no other: wide enough to stream from memory, and within a cache.
std::int64_t streaming_width(const Kernel& part);

/// How many reshapes from this one on make one leg.
std::size_t reshapes_at(const Kernel& kernel, std::size_t reshape);

// `part` has those reshapes, and otherwise only pointwise operations.
std::unique_ptr<Leg> make_resize_leg(const Kernel& part, std::size_t reshape, const Routines& routines);
std::unique_ptr<Leg> make_move_leg(const Kernel& part, std::size_t reshape, const Routines& routines);

}  // namespace pixweld::cpu
