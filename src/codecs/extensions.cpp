#include "codecs/extensions.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace pixweld {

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
    return extension == ".txt" ? Extension::txt : extension == ".csv" ? Extension::csv : Extension::unknown;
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
