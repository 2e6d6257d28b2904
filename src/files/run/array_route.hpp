// Runs steps on an image in memory that has a mask or an odd depth, by the route that its file would take.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "files/policy/samples/route.hpp"

namespace pixweld {

/// The facts of a Page that decide what its samples mean, and that a Format has no place for.
struct SampleFacts {
    std::uint32_t maximum = 0;
    bool has_mask = false;  ///< The mask has a byte for each pixel: 1 where it holds data, and else 0.
    std::vector<double> nodata_pixel;

    static SampleFacts of(const Page& page) { return {page.maximum, page.has_mask, page.nodata_pixel}; }

    /// Whether a Format alone would give other results than the file does.
    bool need_route() const { return maximum != 0 || has_mask; }
};

/// Copies bytes of a file's mask to the mask of an image in memory.
void store_mask(std::span<const std::uint8_t> mask, std::uint8_t* target);

/// The page of a file that would hold such an image.
Page page_of(Size size, const Format& format, const SampleFacts& facts);

class ArrayRoute {
public:
    /// `format` is interleaved, and has the last word on alpha and nodata. `pipeline` must outlive the route.
    /// Throws a UsageError.
    ArrayRoute(const Pipeline& pipeline, Size size, const Format& format, const SampleFacts& facts,
               FileOptions options);

    const Format& result_format() const { return route_.result.format; }
    SampleFacts result_facts() const { return SampleFacts::of(route_.result); }
    const std::vector<std::string>& warnings() const { return warnings_; }

    /// `input` is on the host, and may be planar. `output` may be anywhere and of any format that
    /// `result_format` converts to. Masks have no padding, and `result_mask` may be null.
    void run(const ConstView& input, const std::uint8_t* mask, const View& output, std::uint8_t* result_mask,
             const RunOptions& options) const;

private:
    SampleRoute route_;
    std::vector<std::string> warnings_;
};

}  // namespace pixweld
