// A double-precision reference, written independently of pixweld, that checks the benchmark's results at a
// sample of their pixels.
#pragma once

#include <functional>
#include <vector>

#include "pixweld/image.hpp"

namespace bench {

/// An image as a function that returns code values. Outside the image, the edge pixels are repeated.
using ImageFunction = std::function<double(int x, int y, int channel)>;

/// One step, as a function that computes an output sample from the step's input.
using ReferenceStep = std::function<double(const ImageFunction& before, int x, int y, int channel)>;

/// Filters the first `count` channels with square weights, and leaves the others unchanged.
ReferenceStep correlation(const std::vector<double>& weights, int count = 4);
ReferenceStep gaussian(double sigma, int radius);
ReferenceStep sharpen();
ReferenceStep median(int side);
/// A bilateral filter on three channels. `sigma_color` is in code values.
ReferenceStep bilateral(int radius, double sigma_space, double sigma_color);

enum class ResizeFilter { lanczos, cubic, area };
/// With `area`, the size must shrink by a whole factor.
ReferenceStep resize(pixweld::Size from, pixweld::Size to, ResizeFilter filter);

// These use BT.709 in limited range. Each 2x2 block of pixels shares the mean of its chroma.
ReferenceStep from_yuv();
ReferenceStep to_yuv420();

/// Chains the steps lazily. The output of every step must have the size `size`.
ImageFunction apply_steps(ImageFunction image, const std::vector<ReferenceStep>& steps, pixweld::Size size);

/// Wraps a view without padding. It must be u8 or f32, interleaved or planar, or else nv12 or yuv420p of an
/// even size.
ImageFunction image_function_of(const pixweld::ConstView& view);

/// The largest and the mean error that are allowed, in code values.
struct Tolerance {
    double largest;
    double mean;
};

/// Throws unless 8-bit samples, which may be less accurate than pixweld's, are within `tolerance`. It checks
/// fewer pixels than `check_against`, because a row has many files.
void check_within(Tolerance tolerance, const ImageFunction& expected, const ImageFunction& actual,
                  pixweld::Size size, int channels);

/// Throws unless `output` has the documented accuracy at the corners, along the edges and in between. For
/// floats, `largest` is the magnitude that the samples reach.
void check_against(const ImageFunction& expected, const pixweld::ConstView& output, double largest = 1);

}  // namespace bench
