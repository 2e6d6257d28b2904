// The oracle's neighbourhood filters. Each evaluates its whole window at every pixel, with no shortcuts.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "oracle/oracle.hpp"

namespace oracle {
namespace {

using pixweld::Alpha;

/// Maps an index outside a line to the index that the border mode reads, or to -1 for the fill value.
int source_of(int index, int size, const std::string& mode) {
    while (index < 0 || index >= size) {
        if (mode == "constant") return -1;
        if (mode == "replicate" || size == 1) return index < 0 ? 0 : size - 1;
        if (mode == "wrap") index += index < 0 ? size : -size;
        if (mode == "reflect") index = index < 0 ? -1 - index : 2 * size - 1 - index;
        if (mode == "mirror") index = index < 0 ? -index : 2 * size - 2 - index;
    }
    return index;
}

/// The neighbours of one pixel.
struct Window {
    const Image* image;
    const Pixel* fill;
    const int* column;  ///< `column[dx]` is the image column at that offset, or -1 for the fill value.
    const int* row;     ///< Likewise for rows.

    const Pixel& at(int dx, int dy) const {
        return column[dx] < 0 || row[dy] < 0 ? *fill : image->pixels[row[dy] * image->width + column[dx]];
    }
};

/// Makes a filter step. `change` gets each pixel's window and a copy of its centre to modify, and may read up
/// to `radius` pixels away.
Step filter(const std::string& name, const std::string& arguments, const BorderSpec& border, int radius,
            const std::function<void(const Window&, Pixel&)>& change) {
    const auto extend = [=](int size) {
        std::vector<int> indices;
        for (int n = -radius; n < size + radius; ++n) indices.push_back(source_of(n, size, border.mode));
        return indices;
    };
    return {fmt::format("{}({}{}border={}, fill={})", name, arguments, arguments.empty() ? "" : ", ",
                        border.mode, border.fill),
            [=](Image& image) {
                const Image before = image;
                const Pixel fill{Numbers(image.pixels[0].colors.size(), border.fill), image.pixels[0].kind,
                                 border.fill};
                const std::vector<int> columns = extend(image.width);
                const std::vector<int> rows = extend(image.height);
                for (int y = 0; y < image.height; ++y) {
                    for (int x = 0; x < image.width; ++x) {
                        change({&before, &fill, &columns[radius + x], &rows[radius + y]},
                               image.pixels[y * image.width + x]);
                    }
                }
            }};
}

/// Makes a filter step that computes each colour channel separately, and leaves alpha unchanged.
Step color_filter(const std::string& name, const std::string& arguments, const BorderSpec& border, int radius,
                  const std::function<double(const Window&, std::size_t)>& value) {
    return filter(name, arguments, border, radius, [value](const Window& window, Pixel& pixel) {
        for (std::size_t channel = 0; channel < pixel.colors.size(); ++channel)
            pixel.colors[channel] = value(window, channel);
    });
}

int radius_of(const Kernel& kernel) {
    return static_cast<int>(std::max(kernel.size(), kernel[0].size()) / 2);
}

/// `direction` is 1 to correlate and -1 to convolve.
template <class Sample>
double weighted_sum(const Kernel& kernel, const Window& window, int direction, const Sample& sample) {
    const auto height = static_cast<int>(kernel.size());
    const auto width = static_cast<int>(kernel[0].size());
    double sum = 0;
    for (int y = 0; y < height; ++y) {
        const double* weights = kernel[y].data();
        for (int x = 0; x < width; ++x) {
            if (weights[x] == 0) continue;
            sum += weights[x] * sample(window.at(direction * (x - width / 2), direction * (y - height / 2)));
        }
    }
    return sum;
}

double color_sum(const Kernel& kernel, const Window& window, std::size_t channel, int direction = 1) {
    return weighted_sum(kernel, window, direction,
                        [channel](const Pixel& pixel) { return pixel.colors[channel]; });
}

Step linear_filter(const std::string& name, const Kernel& kernel, int direction, const BorderSpec& border) {
    return color_filter(name, text_of_rows(kernel), border, radius_of(kernel),
                        [=](const Window& window, std::size_t channel) {
                            return color_sum(kernel, window, channel, direction);
                        });
}

/// Makes a filter step that also filters alpha, and weights straight colours by it.
Step blur(const std::string& name, const std::string& arguments, const Kernel& kernel,
          const BorderSpec& border) {
    return filter(name, arguments, border, radius_of(kernel), [kernel](const Window& window, Pixel& pixel) {
        if (pixel.kind != Alpha::none) {
            pixel.alpha = weighted_sum(kernel, window, 1, [](const Pixel& other) { return other.alpha; });
        }
        for (std::size_t channel = 0; channel < pixel.colors.size(); ++channel) {
            const auto premultiplied = [channel](const Pixel& other) {
                return other.colors[channel] * other.alpha;
            };
            pixel.colors[channel] = pixel.kind != Alpha::straight ? color_sum(kernel, window, channel)
                                    : pixel.alpha <= 0
                                        ? 0
                                        : weighted_sum(kernel, window, 1, premultiplied) / pixel.alpha;
        }
    });
}

int three_sigma(double sigma) { return static_cast<int>(std::ceil(3 * sigma)); }

Kernel gaussian_kernel(double sigma, int radius) {
    Kernel kernel;
    double total = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
        kernel.emplace_back();
        for (int dx = -radius; dx <= radius; ++dx) {
            total += kernel.back().emplace_back(std::exp(-(dx * dx + dy * dy) / (2 * sigma * sigma)));
        }
    }
    for (Numbers& row : kernel) {
        for (double& weight : row) weight /= total;
    }
    return kernel;
}

double laplacian_at(const Window& window, std::size_t channel) {
    static const Kernel kernel = {{0, 1, 0}, {1, -4, 1}, {0, 1, 0}};
    return color_sum(kernel, window, channel);
}

/// Picks a value by rank: `quantile` is 0 for the lowest and 1 for the highest. Any NaN gives NaN.
double value_at_rank(Numbers& values, double quantile) {
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return NAN;
    std::ranges::sort(
        values, [](double a, double b) { return a == b ? std::signbit(a) && !std::signbit(b) : a < b; });
    return values[static_cast<std::size_t>(quantile * static_cast<double>(values.size() - 1))];
}

Step rank(const std::string& name, double quantile, int size, const std::string& shape,
          const BorderSpec& border) {
    const int r = size / 2;
    std::vector<std::pair<int, int>> cells;
    for (int dy = -r; dy <= r; ++dy) {
        for (int dx = -r; dx <= r; ++dx) {
            if (shape == "cross" && dx != 0 && dy != 0) continue;
            if (shape == "disk" && dx * dx + dy * dy > r * r + r) continue;
            cells.emplace_back(dx, dy);
        }
    }
    return filter(
        name, fmt::format("{}, shape={}", size, shape), border, r, [=](const Window& window, Pixel& pixel) {
            Numbers values;
            const auto pick = [&](const auto& sample) {
                values.clear();
                for (const auto& [dx, dy] : cells) values.push_back(sample(window.at(dx, dy)));
                return value_at_rank(values, quantile);
            };
            for (std::size_t channel = 0; channel < pixel.colors.size(); ++channel) {
                pixel.colors[channel] = pick([channel](const Pixel& other) { return other.colors[channel]; });
            }
            if (pixel.kind != Alpha::none) pixel.alpha = pick([](const Pixel& other) { return other.alpha; });
        });
}

}  // namespace

Step convolve(const Kernel& kernel, const BorderSpec& border) {
    return linear_filter("convolve", kernel, -1, border);
}

Step correlate(const Kernel& kernel, const BorderSpec& border) {
    return linear_filter("correlate", kernel, 1, border);
}

Step box(int width, int height, const BorderSpec& border) {
    return blur("box", width == height ? std::to_string(width) : fmt::format("[{}, {}]", width, height),
                Kernel(height, Numbers(width, 1.0 / (width * height))), border);
}

Step gaussian(double sigma, int radius, const BorderSpec& border) {
    return blur("gaussian",
                radius < 0 ? fmt::format("{}", sigma) : fmt::format("{}, radius={}", sigma, radius),
                gaussian_kernel(sigma, radius < 0 ? three_sigma(sigma) : radius), border);
}

Step laplacian(const BorderSpec& border) { return color_filter("laplacian", "", border, 1, laplacian_at); }

Step sobel(const BorderSpec& border) {
    // Each side is summed separately before subtracting, so that equal sides give exactly 0.
    const Kernel right = {{0, 0, 1}, {0, 0, 2}, {0, 0, 1}};
    const Kernel left = {{1, 0, 0}, {2, 0, 0}, {1, 0, 0}};
    const Kernel below = {{0, 0, 0}, {0, 0, 0}, {1, 2, 1}};
    const Kernel above = {{1, 2, 1}, {0, 0, 0}, {0, 0, 0}};
    return color_filter("sobel", "", border, 1, [=](const Window& window, std::size_t channel) {
        const double gx = color_sum(right, window, channel) - color_sum(left, window, channel);
        const double gy = color_sum(below, window, channel) - color_sum(above, window, channel);
        return std::sqrt(gx * gx + gy * gy);
    });
}

Step sharpen(double amount, const BorderSpec& border) {
    return color_filter("sharpen", fmt::format("{}", amount), border, 1,
                        [=](const Window& window, std::size_t channel) {
                            return window.at(0, 0).colors[channel] - amount * laplacian_at(window, channel);
                        });
}

Step unsharp(double sigma, double amount, const BorderSpec& border) {
    const Kernel kernel = gaussian_kernel(sigma, three_sigma(sigma));
    return color_filter("unsharp", fmt::format("{}, amount={}", sigma, amount), border, radius_of(kernel),
                        [=](const Window& window, std::size_t channel) {
                            const double x = window.at(0, 0).colors[channel];
                            return x + amount * (x - color_sum(kernel, window, channel));
                        });
}

Step median(int size, const std::string& shape, const BorderSpec& border) {
    return rank("median", 0.5, size, shape, border);
}

Step erode(int size, const std::string& shape, const BorderSpec& border) {
    return rank("erode", 0, size, shape, border);
}

Step dilate(int size, const std::string& shape, const BorderSpec& border) {
    return rank("dilate", 1, size, shape, border);
}

Step bilateral(int radius, double sigma_space, double sigma_color, const BorderSpec& border) {
    return filter("bilateral", fmt::format("{}, {}, {}", radius, sigma_space, sigma_color), border, radius,
                  [=](const Window& window, Pixel& pixel) {
                      Numbers sums(pixel.colors.size());
                      double total = 0;
                      for (int dy = -radius; dy <= radius; ++dy) {
                          for (int dx = -radius; dx <= radius; ++dx) {
                              const Numbers& other = window.at(dx, dy).colors;
                              double difference = 0;
                              for (std::size_t n = 0; n < sums.size(); ++n)
                                  difference += std::pow(other[n] - pixel.colors[n], 2);
                              const double weight =
                                  std::exp(-(dx * dx + dy * dy) / (2 * sigma_space * sigma_space) -
                                           difference / (2 * sigma_color * sigma_color));
                              for (std::size_t n = 0; n < sums.size(); ++n) sums[n] += weight * other[n];
                              total += weight;
                          }
                      }
                      for (std::size_t n = 0; n < sums.size(); ++n) pixel.colors[n] = sums[n] / total;
                  });
}

}  // namespace oracle
