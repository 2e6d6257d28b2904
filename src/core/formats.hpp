// What the library needs to know about formats beyond the public header.
#pragma once

#include <cstdint>
#include <vector>

#include "core/packings.hpp"
#include "pixweld/format.hpp"

namespace pixweld {

/// The limit on the samples in a row and on the rows in an image.
inline constexpr std::int64_t max_extent = (std::int64_t{1} << 31) - 1;

/// Those that Format::named takes.
std::vector<std::string_view> format_names();

bool is_float(SampleType type);
bool is_signed_integer(SampleType type);

/// Whether float32 cannot hold every value.
bool is_wide(SampleType type);

/// The stored value that means 1.
double white_of(SampleType type);
double white_of(const Format& format);

/// Of a format of integers.
double highest_code(const Format& format);

/// Where alpha is stored, or -1.
int alpha_index(const Format& format);

int color_channels(const Format& format);

/// The format with only the samples that steps see.
Format without_padding(Format format);

/// Whether several pixels share their chroma.
bool is_subsampled(const Format& format);

/// Overrides what a named format says. Throws a UsageError if that would make a colour of a leading alpha.
void set_alpha(Format& format, Alpha alpha);

/// These throw a UsageError.
void validate(const Format& format);
void validate(std::int64_t width, std::int64_t height, const Format& format);
/// Also of an image between two operations, which may have more channels than any format.
void validate_size(std::int64_t width, std::int64_t height, int channels);

}  // namespace pixweld
