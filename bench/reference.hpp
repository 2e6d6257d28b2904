// The float64 reference that checks the benchmark's results, at a sample of their pixels.
#pragma once

#include <functional>
#include <vector>

#include "pixweld/image.hpp"

namespace bench {

/// An image as a function, in code values. Beyond its edges it repeats them.
using Picture = std::function<double(int x, int y, int channel)>;

/// What one step makes of a sample.
using Definition = std::function<double(const Picture& before, int x, int y, int channel)>;

/// Leaves the channels from `count` on as they are.
Definition correlation(const std::vector<double>& weights, int count = 4);
Definition gaussian(double sigma, int radius);
Definition sharpen();
Definition median(int side);
/// On three channels, with `sigma_color` in code values.
Definition bilateral(int radius, double sigma_space, double sigma_color);

enum class ResizeFilter { lanczos, cubic, area };
/// `area` must reduce by a whole number.
Definition resize(pixweld::Size from, pixweld::Size to, ResizeFilter filter);

// BT.709 in limited range. Each square of four pixels is given the mean of their chroma.
Definition from_yuv();
Definition to_yuv420();

/// `steps` all give pictures of `size`.
Picture apply_steps(Picture picture, const std::vector<Definition>& steps, pixweld::Size size);

/// Of samples without padding: u8 or f32, interleaved or planar, or nv12 or yuv420p of an even size.
Picture picture_of(const pixweld::ConstView& view);

/// In code values.
struct Tolerance {
    double largest;
    double mean;
};

/// For 8-bit samples that may be less accurate than pixweld's, at fewer places, as a row has many files.
void check_within(Tolerance tolerance, const Picture& expected, const Picture& actual, pixweld::Size size,
                  int channels);

/// Throws unless `output` has the stated accuracy at the corners, along the edges and in between. `largest`
/// is the magnitude that floats reach.
void check_against(const Picture& expected, const pixweld::ConstView& output, double largest = 1);

}  // namespace bench
