// A read-only libtiff handle over a platform::File. It collects libtiff's errors and warnings rather than
// printing them, so that callers can turn them into exceptions or findings. A handle has a current IFD, and
// is not thread-safe.
#pragma once

#include <tiffio.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "codecs/tiff/reading/entries.hpp"
#include "platform/files.hpp"

namespace pixweld::tiff {

/// Whether the Predictor tag applies to this codec.
inline bool has_predictor(int codec) {
    return codec == COMPRESSION_LZW || codec == COMPRESSION_ADOBE_DEFLATE || codec == COMPRESSION_ZSTD ||
           codec == COMPRESSION_LZMA;
}

class Handle {
public:
    /// Opens `file`, which must outlive the handle, at its first IFD.
    explicit Handle(const platform::File& file);
    ~Handle();
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;

    TIFF* get() const { return tiff_; }

    /// Throws a FileError that starts with `context` if a call did not succeed, or libtiff reported an error.
    void check(bool succeeded, std::string_view context);

    /// Makes the IFD at `offset` current, and keeps only the diagnostics about that one. Throws a FileError
    /// that starts with `context` if libtiff cannot read it.
    void read_directory(std::uint64_t offset, std::string_view context);

    /// Makes an IFD current that was checked before, by this handle or another. Its diagnostics are
    /// discarded.
    void select_directory(std::uint64_t directory);

    /// Whether reading the file itself has failed, as opposed to libtiff finding damage.
    bool has_system_error() const { return !system_error_.empty(); }
    bool has_diagnostics() const { return !system_error_.empty() || !errors_.empty() || !warnings_.empty(); }

    /// libtiff's messages since the last call, without those that are known to be harmless.
    std::vector<std::string> take_errors();
    std::vector<std::string> take_warnings();

    /// The value of a tag that holds one number.
    template <class Value>
    Value field(std::uint32_t tag, Value fallback) const {
        Value value{};
        return TIFFGetField(tiff_, tag, &value) == 1 ? value : fallback;
    }

    const platform::File& file() const { return file_; }

    /// The file offset of the current IFD.
    std::uint64_t offset() const { return TIFFCurrentDirOffset(tiff_); }

    /// Reads the raw entries of the current IFD, or of the one at `offset`, without libtiff.
    IfdEntries entries() const { return entries_at(offset()); }
    IfdEntries entries_at(std::uint64_t offset) const;

private:
    struct Callbacks;

    const platform::File& file_;
    std::uint64_t position_ = 0;  ///< The file offset at which libtiff reads next.
    std::string system_error_;
    std::vector<std::string> errors_;
    std::vector<std::string> warnings_;
    TIFF* tiff_ = nullptr;
};

}  // namespace pixweld::tiff
