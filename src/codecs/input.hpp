// Opening a file or a pipe as what its content says that it is.
#pragma once

#include "codecs/codec.hpp"
#include "codecs/frames/reader.hpp"
#include "codecs/sidecars/sidecars.hpp"

namespace pixweld {

/// What the user says of an input, which the input cannot tell itself.
struct InputHints {
    std::optional<RawFrames> raw;
    std::optional<Axes> axes;
};

inline InputHints hints_of(const FileOptions& options) { return {options.raw, options.axes}; }

/// It has either `pages` or `frames`.
struct Input {
    std::shared_ptr<const platform::File> file;  ///< That of the pages.
    std::unique_ptr<Reader> pages;
    std::unique_ptr<FrameReader> frames;
    Sidecars sidecars;         ///< `pages` already shows their nodata, mask and overviews.
    std::optional<Axes> axes;  ///< Those that `pages` was opened with.

    const Contents& contents() const { return frames ? frames->contents() : pages->contents(); }
};

/// A pipe is read only if it is `piped`. One with pages is first copied to a scratch file. A batch has
/// one `finder` for the sidecars of all its files.
Input open_input(const std::filesystem::path& path, bool piped, const InputHints& hints = {},
                 const platform::Watch& watch = {}, SidecarFinder* finder = nullptr);

/// Of anything but frames. `name` only tells a title from the signature of PNM, and chooses the words of an
/// error.
std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file,
                                    const std::filesystem::path& name = {}, std::optional<Axes> axes = {});

/// The container that a regular file's signature names, or else text. Unset if the file cannot be read.
std::optional<Container> container_by_signature(const std::filesystem::path& path);

/// A second reader of the input's pages.
std::unique_ptr<Reader> open_again(const Input& input);

}  // namespace pixweld
