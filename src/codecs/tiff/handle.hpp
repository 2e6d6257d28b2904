// A libtiff handle over one of our files, whose complaints become exceptions and warnings.
#pragma once

#include <tiffio.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "codecs/tiff/reading/entries.hpp"
#include "platform/files.hpp"

namespace pixweld::tiff {

inline bool has_predictor(int codec) {
    return codec == COMPRESSION_LZW || codec == COMPRESSION_ADOBE_DEFLATE || codec == COMPRESSION_ZSTD ||
           codec == COMPRESSION_LZMA;
}

class Handle {
public:
    /// Reads `file`, which must outlive the handle, and stands on its first directory.
    explicit Handle(const platform::File& file);
    ~Handle();
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;

    TIFF* get() const { return tiff_; }

    /// Throws a FileError that starts with `context` if a call did not succeed, or libtiff reported an error.
    void check(bool succeeded, std::string_view context);

    /// Stands on a directory, and keeps only the complaints about that one. Throws a FileError that starts
    /// with `context` if libtiff cannot read it.
    void read_directory(std::uint64_t offset, std::string_view context);

    /// Stands on a directory that has been read before, by this handle or another, and whose oddities are
    /// known.
    void turn_to(std::uint64_t directory);

    bool has_system_error() const { return !system_error_.empty(); }
    bool has_complaints() const { return !system_error_.empty() || !errors_.empty() || !warnings_.empty(); }

    /// What libtiff has complained of since the last time, less the remarks that mean no loss.
    std::vector<std::string> take_errors();
    std::vector<std::string> take_warnings();

    /// The value of a tag that holds one number.
    template <class Value>
    Value field(std::uint32_t tag, Value fallback) const {
        Value value{};
        return TIFFGetField(tiff_, tag, &value) == 1 ? value : fallback;
    }

    const platform::File& file() const { return file_; }

    /// Where the directory is on which the handle stands.
    std::uint64_t offset() const { return TIFFCurrentDirOffset(tiff_); }

    /// Reads a directory past libtiff: the one on which the handle stands, or the one at `offset`.
    Entries entries() const { return entries_at(offset()); }
    Entries entries_at(std::uint64_t offset) const;

private:
    struct Callbacks;

    const platform::File& file_;
    std::uint64_t position_ = 0;
    std::string system_error_;
    std::vector<std::string> errors_;
    std::vector<std::string> warnings_;
    TIFF* tiff_ = nullptr;
};

}  // namespace pixweld::tiff
