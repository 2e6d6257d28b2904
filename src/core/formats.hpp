// Properties and validation of sample types and formats, beyond what pixweld/format.hpp makes public.
#pragma once

#include <cstdint>
#include <vector>

#include "core/packings.hpp"
#include "pixweld/format.hpp"

namespace pixweld {

/// The limit on the samples in a row and on the rows in an image.
inline constexpr std::int64_t max_extent = (std::int64_t{1} << 31) - 1;

/// The names that Format::named accepts.
std::vector<std::string_view> format_names();

bool is_float(SampleType type);
bool is_signed_integer(SampleType type);

/// Whether `type` is "wide", which means that float32 cannot hold all of its values: u32, i32 and f64.
bool is_wide(SampleType type);

/// The stored value of white, which steps see as 1.
double white_of(SampleType type);
double white_of(const Format& format);

/// The largest stored value of an integer format, such as 1023 for 10 bits.
double highest_stored_value(const Format& format);

/// The index of the alpha channel as it is stored, or -1 if there is none.
int alpha_index(const Format& format);

/// The number of channels other than alpha and the unused sample.
int color_channels(const Format& format);

/// `format` without its unused sample, such as the 0 of bgr0.
Format without_padding(Format format);

/// Whether several pixels share their chroma.
bool is_subsampled(const Format& format);

/// Overrides the kind of alpha that a named format implies. Throws a UsageError if a leading alpha channel
/// would then be taken for a colour.
void set_alpha(Format& format, Alpha alpha);

/// Throws a UsageError if the format, or the size, is impossible.
void validate(const Format& format);
void validate(std::int64_t width, std::int64_t height, const Format& format);
/// Throws a UsageError if the size is beyond the limits. It takes a number of channels because an
/// intermediate image may have more than any format.
void validate_size(std::int64_t width, std::int64_t height, int channels);

}  // namespace pixweld
