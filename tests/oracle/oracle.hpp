// The oracle: a naive float64 implementation of every step, written from the manual and the standards. It
// shares no arithmetic with pixweld, so the two are unlikely to make the same mistake.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "pixweld/image.hpp"

namespace oracle {

/// A pixel with its colours in RGB order, and with white at 1.
struct Pixel {
    std::vector<double> colors;
    pixweld::Alpha kind = pixweld::Alpha::none;  ///< How `alpha` applies to the colours, if at all.
    double alpha = 1;
};

struct Image {
    int width;
    int height;
    std::vector<Pixel> pixels;  ///< Row by row from the top.
};

/// One step: its text in pixweld's syntax, and the oracle's implementation of it.
struct Step {
    std::string text;
    std::function<void(Image&)> apply;
    std::function<pixweld::Size(pixweld::Size)> size_after = std::identity();
};

using Numbers = std::vector<double>;

Step exposure(double gain);
Step linear(const Numbers& scale, const Numbers& offset);
Step normalize(const Numbers& mean, const Numbers& deviation);
Step gamma(double g);
Step invert();
Step absolute();
Step clamp(double low, double high);
Step threshold(double t);
Step transfer(const std::string& source, const std::string& target);
Step gray(const std::string& weights);
Step color_matrix(const std::vector<Numbers>& rows, const Numbers& offset);
/// Picks the channels `colors`, and then alpha if `alpha_index` is not negative.
Step channels(const std::vector<int>& colors, int alpha_index);
Step to_yuv(int matrix, const std::string& range);
Step to_rgb(int matrix, const std::string& range);

/// How a filter extends the image: the `border` and `fill` arguments of its step.
struct BorderSpec {
    std::string mode = "replicate";
    double fill = 0;
};

using Kernel = std::vector<Numbers>;

Step convolve(const Kernel& kernel, const BorderSpec& border = {});
Step correlate(const Kernel& kernel, const BorderSpec& border = {});
Step box(int width, int height, const BorderSpec& border = {});
/// A negative radius is left out of the text, so that the step derives it from sigma.
Step gaussian(double sigma, int radius = -1, const BorderSpec& border = {});
Step laplacian(const BorderSpec& border = {});
Step sobel(const BorderSpec& border = {});
Step sharpen(double amount, const BorderSpec& border = {});
Step unsharp(double sigma, double amount, const BorderSpec& border = {});
Step median(int size, const std::string& shape = "square", const BorderSpec& border = {});
Step erode(int size, const std::string& shape = "square", const BorderSpec& border = {});
Step dilate(int size, const std::string& shape = "square", const BorderSpec& border = {});
Step bilateral(int radius, double sigma_space, double sigma_color, const BorderSpec& border = {});

/// A side of 0 is left out of the text, so that the step derives it from the aspect ratio.
Step resize(std::int64_t width, std::int64_t height, const std::string& filter = "lanczos");
Step resize_to_percent(int percent, const std::string& filter = "lanczos");
Step crop(std::int64_t left, std::int64_t top, std::int64_t width, std::int64_t height);
Step flip(const std::string& direction);
Step rotate(int degrees);

/// Resizes one channel, whose samples are given row by row, with any filter but nearest.
Numbers resized(const Numbers& samples, pixweld::Size from, pixweld::Size to, const std::string& filter);

/// Writes a matrix as nested lists.
std::string text_of_rows(const std::vector<Numbers>& rows);

std::string text_of(const std::vector<Step>& steps);

}  // namespace oracle
