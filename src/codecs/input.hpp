// Opens a file or a pipe for reading. The format is detected from the content, not from the extension.
// Failures are FileErrors.
#pragma once

#include "codecs/codec.hpp"
#include "codecs/frames/reader.hpp"
#include "codecs/sidecars/sidecars.hpp"

namespace pixweld {

/// Facts about an input that the user supplies because the file does not state them.
struct InputHints {
    std::optional<RawFrames> raw;
    std::optional<Axes> axes;
};

inline InputHints hints_of(const FileOptions& options) { return {options.raw, options.axes}; }

/// An opened input. Exactly one of `pages` and `frames` is set.
struct Input {
    std::shared_ptr<const platform::File> file;  ///< The file that `pages` reads.
    std::unique_ptr<Reader> pages;
    std::unique_ptr<FrameReader> frames;
    Sidecars sidecars;         ///< Their nodata, mask and overviews are already applied to `pages`.
    std::optional<Axes> axes;  ///< The axes that `pages` was opened with.

    const Contents& contents() const { return frames ? frames->contents() : pages->contents(); }
};

/// `piped` must be true for a pipe. Unless a pipe carries video frames, it is first copied to a scratch file.
/// A batch passes one `finder` for all its files, so that each folder is listed once.
Input open_input(const std::filesystem::path& path, bool piped, const InputHints& hints = {},
                 const platform::CancelCheck& cancel_check = {}, SidecarFinder* finder = nullptr);

/// Opens any format but Y4M and raw video, without its sidecars. `name` is used only to tell a text matrix's
/// title from a PNM signature, and to word errors.
std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file,
                                    const std::filesystem::path& name = {}, std::optional<Axes> axes = {});

/// The format that a regular file's signature denotes, or text if it has none. Unset if the file cannot be
/// read.
std::optional<Container> container_by_signature(const std::filesystem::path& path);

/// Opens a second reader of the input's pages, with a position of its own.
std::unique_ptr<Reader> reopen_pages(const Input& input);

}  // namespace pixweld
