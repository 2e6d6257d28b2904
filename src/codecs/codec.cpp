#include "codecs/codec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "codecs/tiff/tiff.hpp"
#include "pixweld/error.hpp"
#include "platform/files.hpp"

namespace pixweld {
namespace {

using namespace std::string_view_literals;

struct Signature {
    std::string_view start;
    std::string_view format;
};

constexpr std::array<Signature, 18> signatures = {{
    {"II*\0"sv, "TIFF"},
    {"MM\0*"sv, "TIFF"},
    {"II+\0"sv, "TIFF"},
    {"MM\0+"sv, "TIFF"},
    {"\x89PNG", "PNG"},
    {"\xff\xd8\xff", "JPEG"},
    {"\x93NUMPY", "NumPy"},
    {"YUV4MPEG2", "Y4M"},
    {"P1", "PNM"},
    {"P2", "PNM"},
    {"P3", "PNM"},
    {"P4", "PNM"},
    {"P5", "PNM"},
    {"P6", "PNM"},
    {"P7", "PAM"},
    {"PF", "PFM"},
    {"Pf", "PFM"},
    {"GIF8", "GIF"},
}};

}  // namespace

std::unique_ptr<Reader> open_reader(const std::filesystem::path& path) {
    auto file = std::make_unique<platform::File>(path);
    if (file->size() == 0) throw FileError("the file is empty");
    std::string start(16, '\0');
    start.resize(file->read(0, std::as_writable_bytes(std::span(start))));

    for (const Signature& signature : signatures) {
        if (!start.starts_with(signature.start)) continue;
        if (signature.format == "TIFF") return tiff::open_reader(std::move(file));
        throw FileError(fmt::format("{} files are not supported: pixweld reads TIFF", signature.format));
    }
    throw FileError(extension_of(path) == Extension::only_when_named
                        ? "text matrices are not supported: pixweld reads TIFF"
                        : "not a TIFF file: it does not start like one");
}

std::unique_ptr<Writer> open_writer(const std::filesystem::path& path, std::vector<Page> pages,
                                    std::vector<std::string>& warnings) {
    return tiff::open_writer(path, std::move(pages), warnings);
}

Extension extension_of(const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    for (char& letter : extension)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    const auto among = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, extension) > 0;
    };
    if (among({".tif", ".tiff", ".btf"})) return Extension::tiff;
    if (among({".png", ".jpg", ".jpeg", ".pnm", ".pbm", ".pgm", ".ppm", ".pfm", ".npy", ".y4m"})) {
        return Extension::other_image;
    }
    return among({".txt", ".csv"}) ? Extension::only_when_named : Extension::unknown;
}

FileInfo inspect(const std::filesystem::path& path) {
    try {
        return open_reader(path)->contents().info;
    } catch (const FileError& error) {
        throw FileError(fmt::format("{}: {}", path.string(), error.what()));
    }
}

}  // namespace pixweld
