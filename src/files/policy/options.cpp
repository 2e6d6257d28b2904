// Implements FileOptions::set, which parses the options of a batch from text for the command line and all
// bindings.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/spelling.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"
#include "pixweld/files.hpp"

namespace pixweld {
namespace {

std::int64_t parse_count(const std::string& text, std::int64_t highest, std::int64_t lowest = 1) {
    const std::int64_t count = parse_exactly<std::int64_t>(text).value_or(-1);
    if (count >= lowest && count <= highest) return count;
    throw UsageError(fmt::format("expected a whole number from {} to {}, not '{}'", lowest, highest, text));
}

double parse_value(const std::string& text) {
    if (const auto value = parse_exactly<double>(text.substr(text.starts_with('+') ? 1 : 0))) return *value;
    throw UsageError(fmt::format("expected a number or nan, not '{}'", text));
}

/// Parses a number of bytes with an optional binary unit, such as 512M, 512MiB or 1.5g.
std::uint64_t parse_amount(const std::string& text) {
    double number = 0;
    const char* const end = text.data() + text.size();
    const std::string unit = lower_case({std::from_chars(text.data(), end, number).ptr, end});
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
        const bool named =
            unit == prefix || unit == prefix + "b" || (!prefix.empty() && unit == prefix + "ib");
        if (named && number >= 1 && number < 0x1p62) return static_cast<std::uint64_t>(number);
        number *= 1024;
    }
    throw UsageError(fmt::format("expected an amount such as 512M or 2G, not '{}'", text));
}

Shard parse_shard(const std::string& text) {
    if (const std::size_t slash = text.find('/'); slash != std::string::npos) {
        const auto index = parse_exactly<std::size_t>(text.substr(0, slash));
        const auto count = parse_exactly<std::size_t>(text.substr(slash + 1));
        if (index && count && *index < *count) return {*index, *count};
    }
    throw UsageError(fmt::format("expected K/N with K from 0 to N - 1, such as 0/4, not '{}'", text));
}

Compression parse_compression(const std::string& text) {
    if (text == "none") return Compression::none;
    if (text == "lzw") return Compression::lzw;
    if (text == "deflate") return Compression::deflate;
    if (text == "zstd") return Compression::zstd;
    if (text == "jpeg") return Compression::jpeg;
    throw UsageError(fmt::format("unknown compression '{}': use none, lzw, deflate, zstd or jpeg", text));
}

PaletteUse parse_palette_use(const std::string& text) {
    if (text == "indices") return PaletteUse::indices;
    if (text == "colors") return PaletteUse::colors;
    throw UsageError(fmt::format("expected indices or colors, not '{}'", text));
}

Axes parse_axes(const std::string& text) {
    if (text == "hwc") return Axes::hwc;
    if (text == "chw") return Axes::chw;
    if (text == "pages") return Axes::pages;
    throw UsageError(fmt::format("expected hwc, chw or pages, not '{}'", text));
}

std::array<double, 3> parse_background(const std::string& text) {
    const std::string digits = text == "white" ? "#ffffff" : text == "black" ? "#000000" : text;
    const char* const end = digits.data() + digits.size();
    unsigned color = 0;
    if (digits.size() != 7 || digits[0] != '#' || std::from_chars(&digits[1], end, color, 16).ptr != end)
        throw UsageError(fmt::format("expected white, black or '#rrggbb', not '{}'", text));
    return {(color >> 16) / 255.0, (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0};
}

struct FlagOption {
    std::string_view name;
    bool FileOptions::*member;
};

constexpr std::array<FlagOption, 7> flag_options = {{{"recursive", &FileOptions::recursive},
                                                     {"skip-existing", &FileOptions::skip_existing},
                                                     {"in-place", &FileOptions::in_place},
                                                     {"allow-loss", &FileOptions::allow_loss},
                                                     {"keep-values", &FileOptions::keep_values},
                                                     {"rescale", &FileOptions::rescale},
                                                     {"progressive", &FileOptions::progressive}}};

constexpr std::int64_t largest_count = std::int64_t{1} << 48;

/// Sets an option that takes a value. Returns false if there is no such option.
bool set_value(FileOptions& options, std::string_view name, const std::string& text) {
    // clang-format off
    if (name == "suffix") options.suffix = text;
    else if (name == "format") options.format = text;
    else if (name == "compress") options.compression = parse_compression(text);
    else if (name == "quality") options.quality = static_cast<int>(parse_count(text, 100));
    else if (name == "palette") options.palette = parse_palette_use(text);
    else if (name == "axes") options.axes = parse_axes(text);
    else if (name == "background") options.background = parse_background(text);
    else if (name == "type") options.type = parse_sample_type(text);
    else if (name == "device") options.device = Device::parse(text);
    else if (name == "threads") options.threads = static_cast<int>(parse_count(text, 1024));
    else if (name == "alpha") options.alpha = parse_alpha(text);
    else if (name == "out-nodata") options.out_nodata = parse_value(text);
    else if (name == "page") options.page = static_cast<std::size_t>(parse_count(text, largest_count, 0));
    else if (name == "memory") options.memory = parse_amount(text);
    else if (name == "max-pixels") options.max_pixels = parse_count(text, largest_count);
    else if (name == "shard") options.shard = parse_shard(text);
    else if (name == "raw") options.raw = RawFrames::parse(text);
    else if (name == "matrix") options.matrix = parse_yuv_matrix(text);
    else if (name == "range") options.range = parse_yuv_range(text);
    else if (name == "chroma") options.chroma = parse_chroma_filter(text);
    else if (name == "out-matrix") options.out_matrix = parse_yuv_matrix(text);
    else if (name == "out-range") options.out_range = parse_yuv_range(text);
    else if (name == "raw-out") {
        // This throws if there is no such format.
        Format::named(text);
        options.raw_out = text;
    } else if (name == "nodata") {
        options.nodata = text == "none" ? std::nullopt : std::optional(parse_value(text));
        options.ignore_nodata = !options.nodata;
    } else return false;
    // clang-format on
    return true;
}

}  // namespace

void FileOptions::set(std::string_view name, std::string_view value) {
    bool is_known = true;
    try {
        const auto flag = std::ranges::find(flag_options, name, &FlagOption::name);
        if (flag != flag_options.end()) {
            if (!value.empty()) throw UsageError(fmt::format("it takes no value, not '{}'", value));
            this->*flag->member = true;
        } else if (!set_value(*this, name, std::string(value))) {
            is_known = false;
            throw UsageError("there is no such option");
        }
    } catch (const UsageError& error) {
        std::string option =
            is_known ? spelled(fmt::format("`--{}`", name), spell_option) : std::string(name);
        if (option.ends_with('=')) option.pop_back();
        throw UsageError(fmt::format("{}: {}", option, error.what()));
    }
}

}  // namespace pixweld
