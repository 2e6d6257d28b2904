// Runs a pipeline on an in-memory image that has a mask or an unusual bit depth. It uses the same SamplePlan
// as a file with those samples would, so arrays and files give the same results.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "files/policy/samples/sample_plan.hpp"

namespace pixweld {

/// The properties of a Page that affect what its samples mean, but that a Format cannot express.
struct SampleInfo {
    std::uint32_t maximum = 0;  ///< See Page::maximum.
    bool has_mask = false;      ///< The mask has one byte per pixel: 1 if the pixel is valid, otherwise 0.
    std::vector<double> nodata_pixel;  ///< See Page::nodata_pixel.

    static SampleInfo of(const Page& page) { return {page.maximum, page.has_mask, page.nodata_pixel}; }

    /// Whether running the pipeline with a Format alone would give other results than it does for the file.
    bool needs_sample_plan() const { return maximum != 0 || has_mask; }
};

/// Copies a file's mask bytes to an in-memory mask, turning every nonzero byte into 1.
void store_mask(std::span<const std::uint8_t> mask, std::uint8_t* target);

/// Describes an in-memory image as the page of a file that holds it.
Page page_of(Size size, const Format& format, const SampleInfo& sample_info);

/// A pipeline planned for one size, format and SampleInfo. It can be run on any number of such images.
class ArrayPlan {
public:
    /// `format` must be interleaved. Its alpha and nodata override those in `options`. `pipeline` must
    /// outlive this object. Throws a UsageError if the steps or the options do not suit the image.
    ArrayPlan(const Pipeline& pipeline, Size size, const Format& format, const SampleInfo& sample_info,
              FileOptions options);

    const Format& result_format() const { return sample_plan_.result.format; }
    SampleInfo result_sample_info() const { return SampleInfo::of(sample_plan_.result); }
    const std::vector<std::string>& warnings() const { return warnings_; }

    /// `input` must be in host memory, and may be planar. `output` may be in any memory, and of any format
    /// that `result_format` converts to. Mask rows have no padding, and `result_mask` may be null.
    void run(const ConstView& input, const std::uint8_t* mask, const View& output, std::uint8_t* result_mask,
             const RunOptions& options) const;

private:
    SamplePlan sample_plan_;
    std::vector<std::string> warnings_;
};

}  // namespace pixweld
