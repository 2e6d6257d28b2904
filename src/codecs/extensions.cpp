#include "codecs/extensions.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace pixweld {
namespace {

constexpr auto tiff_variants =
    std::to_array<std::string_view>({".gtif",   ".gtiff",   ".geotif", ".geotiff", ".cog", ".tf2",  ".tf8",
                                     ".bigtif", ".bigtiff", ".ptif",   ".ptiff",   ".tfx", ".svs",  ".ndpi",
                                     ".scn",    ".bif",     ".qptiff", ".lsm",     ".stk", ".flex", ".gel"});
constexpr auto jpeg_variants =
    std::to_array<std::string_view>({".mpo", ".jps", ".jif", ".jfi", ".pjpeg", ".pjp"});

bool is_one_of(std::span<const std::string_view> extensions, std::string_view extension) {
    return std::ranges::find(extensions, extension) != extensions.end();
}

}  // namespace

Extension extension_of(const std::filesystem::path& path) {
    const std::string extension = lower_case(path.extension().string());
    const auto among = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, extension) > 0;
    };
    if (among({".tif", ".tiff", ".btf"})) return Extension::tiff;
    if (among({".jpg", ".jpeg", ".jpe", ".jfif"})) return Extension::jpeg;
    if (among({".pnm", ".pbm", ".pgm", ".ppm"})) return Extension::pnm;
    if (extension == ".png") return Extension::png;
    if (extension == ".pfm") return Extension::pfm;
    if (extension == ".pam") return Extension::pam;
    if (extension == ".npy") return Extension::npy;
    if (among({".raw", ".yuv"})) return Extension::raw;
    if (extension == ".y4m") return Extension::y4m;
    if (is_one_of(tiff_variants, extension)) return Extension::tiff;
    if (is_one_of(jpeg_variants, extension)) return Extension::jpeg;
    return extension == ".txt" ? Extension::txt : extension == ".csv" ? Extension::csv : Extension::unknown;
}

bool has_variant_extension(const std::filesystem::path& path) {
    const std::string extension = lower_case(path.extension().native());
    return is_one_of(tiff_variants, extension) || is_one_of(jpeg_variants, extension);
}

FileName split_name(const std::filesystem::path& path) {
    const std::filesystem::path stem = path.stem();
    if (lower_case(stem.extension().native()) == ".ome" && extension_of(path) == Extension::tiff)
        return {stem.stem(), stem.extension().native() + path.extension().native()};
    return {stem, path.extension()};
}

std::optional<Container> container_of(Extension extension) {
    switch (extension) {
        case Extension::tiff: return Container::tiff;
        case Extension::txt: return Container::text;
        case Extension::csv: return Container::csv;
        case Extension::y4m: return Container::y4m;
        case Extension::raw: return Container::raw;
        case Extension::png: return Container::png;
        case Extension::jpeg: return Container::jpeg;
        case Extension::pnm:
        case Extension::pfm: return Container::pnm;
        case Extension::pam: return Container::pam;
        case Extension::npy: return Container::npy;
        default: return std::nullopt;
    }
}

}  // namespace pixweld
