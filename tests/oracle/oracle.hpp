// The definitions of the steps in float64, one pixel at a time, as the manual and the standards give them.
// It shares no arithmetic with the product.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "pixweld/format.hpp"

namespace oracle {

/// Red first, with white at 1.
struct Pixel {
    std::vector<double> colors;
    pixweld::Alpha kind = pixweld::Alpha::none;
    double alpha = 1;
};

struct Step {
    std::string text;
    std::function<void(Pixel&)> apply;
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
/// Picks colours, and then alpha if `alpha_index` is not negative.
Step channels(const std::vector<int>& colors, int alpha_index);

std::string text_of(const std::vector<Step>& steps);

}  // namespace oracle
