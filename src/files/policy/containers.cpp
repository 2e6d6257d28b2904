#include "files/policy/containers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codecs/extensions.hpp"
#include "codecs/frames/y4m.hpp"
#include "codecs/unsupported_formats.hpp"
#include "core/text.hpp"
#include "files/policy/type_change.hpp"

namespace pixweld {
namespace {

/// The container that `--format` selects. Its value is an extension without the dot.
std::optional<Container> container_named(const FileOptions& options) {
    if (!options.format) return std::nullopt;
    const std::optional<Container> container = container_of(extension_of("name." + *options.format));
    if (!container || !std::ranges::all_of(*options.format, [](char symbol) {
            return is_letter(symbol) || is_digit(symbol);
        })) {
        throw UsageError(
            fmt::format("the output format '{}' is not supported: use tif, cog, png, jpg, pnm, pam, npy, "
                        "txt, csv, y4m or raw",
                        *options.format));
    }
    return container;
}

void check_raw_out(const std::string& name, Container container, const FileOptions& options) {
    const Format format = Format::named(name);
    if (!has_frames(container))
        throw UsageError(
            "`--raw-out` is for raw frames and Y4M, but the output is an image: use `--type` instead");
    if (container == Container::y4m && !y4m::holds(format))
        throw UsageError(fmt::format("Y4M cannot hold {}: use one of {}", name, y4m::format_list()));
    if (options.type.value_or(format.type) != format.type)
        throw UsageError(
            fmt::format("`--type {}` contradicts `--raw-out {}`", to_string(*options.type), name));
}

/// The extension for the result of `input`, whose own extension is `own`.
std::string extension_in_folder(const std::filesystem::path& input, const std::string& own,
                                const FileOptions& options) {
    const std::optional<Container> container = chosen_container(options);
    if (container == Container::raw && options.raw_out) {
        const Format format = Format::named(*options.raw_out);
        // Keeping an extension such as .nv12 would name the wrong pixel format.
        if (!options.raw || Format::named(options.raw->format) != format)
            return format.is_yuv() ? ".yuv" : ".raw";
    }
    // The PNM extensions (.pbm, .pgm, .ppm, .pfm) imply different contents, so the requested one is used.
    if (container == Container::pnm) {
        const std::string requested = lower_case(*options.format);
        if (requested != "pnm" || extension_of(input) != Extension::pnm) return '.' + requested;
    }
    // The only readable camera raw files are TIFFs, and their results are no longer raw, so these are named
    // .tif.
    if (!container) return is_camera_raw_name(input) && !options.in_place ? ".tif" : own;
    if (container == Container::raw && options.raw) return own;
    if (container == container_of(extension_of(input))) {
        const std::string requested = '.' + lower_case(options.format.value_or(""));
        // In place, a new extension would create a second file instead of replacing the input.
        if (options.in_place) return own;
        if (requested == ".cog") return own.substr(0, own.rfind('.')) + ".tif";
        if (!has_variant_extension(input) || requested == lower_case(own)) return own;
    }
    // In the order of Container.
    constexpr std::array extensions = {".tif", ".txt", ".csv", ".y4m", ".raw",
                                       ".png", ".jpg", ".pnm", ".npy", ".pam"};
    return extensions.at(static_cast<std::size_t>(*container));
}

}  // namespace

std::optional<Container> chosen_container(const FileOptions& options, const std::filesystem::path& file) {
    check_type_options(options);
    if (options.raw) validate(*options.raw);
    std::optional<Container> container = container_named(options);
    if (extension_of(file) != Extension::unknown) {
        const std::optional<Container> named = container_of(extension_of(file));
        if (container && container != named && !(container == Container::text && named == Container::csv)) {
            throw UsageError(fmt::format("`--format {}` contradicts the name of the output {}",
                                         *options.format, file.string()));
        }
        container = named;
    }
    if (!container && (options.raw || options.raw_out)) container = Container::raw;
    if (options.raw_out) check_raw_out(*options.raw_out, container.value_or(Container::raw), options);
    return container;
}

std::string name_in_folder(const std::filesystem::path& input, const FileOptions& options) {
    const FileName name = split_name(input);
    return name.stem + options.suffix + extension_in_folder(input, name.extension, options);
}

}  // namespace pixweld
