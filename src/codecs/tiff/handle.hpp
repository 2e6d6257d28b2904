// A libtiff handle over one of our files, whose complaints become exceptions and warnings.
#pragma once

#include <tiffio.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

    /// Stands on a directory that has been read before, by this handle or another, and whose oddities are
    /// known.
    void turn_to(std::uint64_t directory);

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

    /// The same for a 16-bit number that libtiff has passed over, straight from the file.
    std::optional<std::uint16_t> stored_short(std::uint16_t tag) const;

    /// How many values the file gives a tag; 0 if it has none.
    std::uint64_t stored_count(std::uint16_t tag) const;

private:
    struct Callbacks;

    struct Entry {
        std::uint16_t type;
        std::uint64_t count;
        std::uint16_t first_short;
    };

    std::optional<Entry> stored_entry(std::uint16_t tag) const;

    const platform::File& file_;
    std::uint64_t position_ = 0;
    std::string system_error_;
    std::vector<std::string> errors_;
    std::vector<std::string> warnings_;
    TIFF* tiff_ = nullptr;
};

}  // namespace pixweld::tiff
