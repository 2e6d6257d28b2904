#include "codecs/input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codecs/extensions.hpp"
#include "codecs/frames/y4m.hpp"
#include "codecs/jpeg/jpeg.hpp"
#include "codecs/npy/npy.hpp"
#include "codecs/png/png.hpp"
#include "codecs/pnm/pnm.hpp"
#include "codecs/sidecars/reader.hpp"
#include "codecs/text/text.hpp"
#include "codecs/tiff/tiff.hpp"
#include "codecs/unsupported_formats.hpp"
#include "core/text.hpp"

namespace pixweld {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t signature_bytes = 16;
constexpr std::size_t sniffed_bytes = 4096;  ///< How much of a file without a signature is examined.
constexpr std::string_view unknown_format = "not TIFF, PNG, JPEG, PNM, NumPy, Y4M or a text matrix";
constexpr std::string_view raw_advice = "raw frames need `--raw FORMAT:WxH`";

struct Signature {
    std::string_view start;
    std::string_view format;
};

constexpr std::array<Signature, 17> signatures = {{
    {"II*\0"sv, "TIFF"},
    {"MM\0*"sv, "TIFF"},
    {"II+\0"sv, "TIFF"},
    {"MM\0+"sv, "TIFF"},
    {"\x89PNG", "PNG"},
    {"\xff\xd8\xff", "JPEG"},
    {"\x93NUMPY", "NumPy"},
    {y4m::signature, "Y4M"},
    {"P1", "PNM"},
    {"P2", "PNM"},
    {"P3", "PNM"},
    {"P4", "PNM"},
    {"P5", "PNM"},
    {"P6", "PNM"},
    {"P7", "PNM"},
    {"PF", "PNM"},
    {"Pf", "PNM"},
}};

/// A signature of two letters could also start the title of a text matrix, so what follows it is checked too.
bool matches(const Signature& signature, std::string_view start) {
    if (!start.starts_with(signature.start)) return false;
    if (signature.start.size() > 2) return true;
    const std::size_t next = start.find_first_not_of(" \t\v\f", 2);
    return next >= start.size() || has_substring("\r\n#", start.substr(next, 1)) ||
           (next > 2 && is_digit(start[next]));
}

/// The format's name, or empty if `start` has no known signature.
std::string_view format_starting_with(std::string_view start) {
    for (const Signature& signature : signatures) {
        if (matches(signature, start)) return signature.format;
    }
    return "";
}

std::string_view format_in(const platform::File& file) {
    if (file.size() == 0) throw FileError("the file is empty");
    return format_starting_with(start_of_file(file, signature_bytes));
}

/// Opens a .txt or .csv file that starts like PNM: a line such as P1 may be a title too. A flawless image is
/// read as an image. Otherwise the name decides for a text matrix, if the file parses as one.
std::unique_ptr<Reader> open_pnm_or_text(const std::shared_ptr<const platform::File>& file) {
    std::unique_ptr<Reader> image;
    std::string pnm_error;
    try {
        image = pnm::open_reader(file);
        if (image->contents().findings.empty()) return image;
    } catch (const FileError& error) {
        pnm_error = error.what();
    }
    try {
        return text::open_reader(file);
    } catch (const FileError& error) {
        if (image) return image;
        throw FileError(fmt::format("neither a text matrix ({}) nor PNM ({})", error.what(), pnm_error));
    }
}

/// Rejects binary data early, so that raw frames, which may never end, are not spooled as a possible text
/// matrix.
bool could_be_text(std::string_view start) {
    if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) return true;
    const auto is_control = [](char symbol) {
        return symbol >= 0 && symbol < ' ' && !has_substring("\t\n\v\f\r\x1a", {&symbol, 1});
    };
    return std::ranges::none_of(start, is_control) &&
           start.find_first_of(" \t\n\r,;0123456789") != std::string_view::npos;
}

/// Copies the rest of a pipe to a scratch file, so that it can be read at any offset.
std::shared_ptr<const platform::File> spool(platform::InputStream& stream) {
    try {
        const auto file = std::make_shared<platform::NewFile>(platform::scratch_path());
        std::vector<std::byte> piece(1 << 20);
        while (const std::size_t count = stream.read(piece)) file->write(file->size(), {piece.data(), count});
        return file;
    } catch (const platform::OutputClosed&) {
        throw;
    } catch (const FileError& error) {
        throw FileError(fmt::format("while copying it to {}: {}",
                                    platform::scratch_path().parent_path().string(), error.what()));
    }
}

}  // namespace

Input open_input(const std::filesystem::path& path, bool piped, const InputHints& hints,
                 const platform::CancelCheck& cancel_check, SidecarFinder* finder) {
    const std::optional<RawFrames>& raw = hints.raw;
    std::shared_ptr<const platform::File> file = piped ? nullptr : std::make_shared<platform::File>(path);
    if (piped || raw || format_in(*file) == "Y4M") {
        auto stream = std::make_unique<platform::InputStream>(path, cancel_check);
        const std::string_view format = raw ? "" : format_starting_with(stream->peek(signature_bytes));
        if (raw || format == "Y4M") return {.frames = std::make_unique<FrameReader>(std::move(stream), raw)};
        if (stream->peek(1).empty()) throw FileError("it is empty");
        if (format.empty() && !could_be_text(stream->peek(sniffed_bytes))) {
            reject_unsupported_format(stream->peek(sniffed_bytes));
            throw FileError(fmt::format("{}; {}", unknown_format, raw_advice));
        }
        file = spool(*stream);
    }
    Input input{.file = file, .pages = open_reader(file, path, hints.axes), .axes = hints.axes};
    std::vector<FoundSidecar> found;
    if (!piped && has_sidecars(input.contents().container))
        found = finder != nullptr ? finder->sidecars_of(path) : SidecarFinder().sidecars_of(path);
    input.sidecars = read_sidecars(found, input.pages);
    return input;
}

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file,
                                    const std::filesystem::path& name, std::optional<Axes> axes) {
    const std::string_view format = format_in(*file);
    if (format == "TIFF") return tiff::open_reader(std::move(file));
    if (format == "PNG") return png::open_reader(std::move(file));
    if (format == "JPEG") return jpeg::open_reader(std::move(file));
    const bool named_as_text = extension_of(name) == Extension::txt || extension_of(name) == Extension::csv;
    if (format == "PNM") return named_as_text ? open_pnm_or_text(file) : pnm::open_reader(std::move(file));
    if (format == "NumPy") return npy::open_reader(std::move(file), axes);
    try {
        return text::open_reader(file);
    } catch (const FileError& error) {
        reject_unsupported_format(start_of_file(*file, sniffed_bytes));
        if (named_as_text) throw;
        throw FileError(fmt::format("{} ({}); {}", unknown_format, error.what(), raw_advice));
    }
}

std::optional<Container> container_by_signature(const std::filesystem::path& path) {
    try {
        const std::string_view format = format_in(platform::File(path));
        if (format.empty()) return Container::text;
        return format == "NumPy" ? Container::npy
                                 : container_of(extension_of(fmt::format("name.{}", format)));
    } catch (const FileError&) {
        return std::nullopt;
    }
}

std::unique_ptr<Reader> reopen_pages(const Input& input) {
    if (const auto* matrix = dynamic_cast<const text::MatrixReader*>(input.pages.get()))
        return matrix->reopen();
    return with_same_sidecars(*input.pages, open_reader(input.file, {}, input.axes));
}

}  // namespace pixweld
