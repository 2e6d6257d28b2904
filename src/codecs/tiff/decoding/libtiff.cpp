// Decompresses the image-specific codecs, such as fax, WebP and LERC, with libtiff. Each decompressor has its
// own handle.
#include <algorithm>
#include <optional>
#include <utility>

#include "codecs/tiff/decoding/decompressor.hpp"
#include "core/fork_safety.hpp"
#include "core/formats.hpp"
#include "core/text.hpp"

namespace pixweld::tiff {
namespace {

class LibtiffDecompressor final : public Decompressor {
public:
    explicit LibtiffDecompressor(const platform::File& file) : Decompressor(file), handle_(file) {}

    void finish() override {}

private:
    /// The state of one line of a fax. A blank line has an EOL code but no data, as do those that end a page.
    enum class Line { good, bad, blank, missing };

    void restart() override {
        lines_ = 0;
        // After searching for a missing EOL, libtiff may expect none from then on, so the codec is set up
        // again.
        if (std::exchange(last_line_, Line::good) == Line::missing)
            handle_.read_directory(block().directory, error_prefix());
        handle_.select_directory(block().directory);
    }

    std::size_t produce(std::span<std::byte> bytes) override {
        const Grid& grid = layout().grid;
        // Some codecs skip the pixels that they have no data for, which must not keep another block's values.
        std::ranges::fill(bytes, std::byte{0});
        // Only line by line does the fax codec show which lines are bad, and that a strip has ended early.
        if (!layout().can_stream()) {
            std::optional<ForkDelay> delay;  // libwebp takes global locks for each picture.
            if (layout().codec == COMPRESSION_WEBP) delay.emplace();
            const auto decode = grid.tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
            check(decode(handle_.get(), block().index, bytes.data(), std::ssize(bytes)) == std::ssize(bytes));
            return bytes.size();
        }
        const std::int64_t line_size = layout().line_size(block().plane);
        check(TIFFScanlineSize(handle_.get()) == line_size);
        for (std::int64_t done = 0; done < std::ssize(bytes); done += line_size) {
            const auto row = static_cast<std::uint32_t>(block().row * grid.height + lines_++);
            if (last_line_ != Line::missing) last_line_ = read_line(bytes.subspan(done, line_size), row);
            if (last_line_ != Line::good) count_bad_line(row);
        }
        return bytes.size();
    }

    /// Noise on a telephone line spoils single lines, which libtiff pads or cuts. Group 4 has no EOL codes
    /// and encodes each line from the previous one, so there a bad code spoils all that follows.
    Line read_line(std::span<std::byte> line, std::uint32_t row) {
        const bool succeeded =
            TIFFReadScanline(handle_.get(), line.data(), row, static_cast<std::uint16_t>(block().plane)) == 1;
        if (succeeded && !handle_.has_diagnostics()) return Line::good;
        if (handle_.has_system_error() || !(succeeded || may_end_early())) check(/*succeeded=*/false);
        const std::vector<std::string> errors = handle_.take_errors(), warnings = handle_.take_warnings();
        // If it finds no further EOL, libtiff 4.7 restarts the strip as one without EOL codes.
        if (!warnings.empty() && has_substring(warnings.front(), "without EOL") && may_end_early()) {
            std::ranges::fill(line, std::byte{0});
            return missing_line();
        }
        bool has_codes = false;
        for (const std::string& error : errors) {
            if (is_group4() ||
                !(has_substring(error, "Bad code word") || has_substring(error, "Uncompressed data")))
                fail(error);
            has_codes = true;
        }
        for (const std::string& warning : warnings) {
            if (!succeeded && has_substring(warning, "Premature EOF")) continue;
            if (!has_substring(warning, "Premature EOL") && !has_substring(warning, "Line length mismatch"))
                fail(warning);
            has_codes |= !has_substring(warning, "(got 0,");
        }
        return has_codes ? Line::bad : succeeded ? Line::blank : missing_line();
    }

    /// Data that stops within a line, with further lines to come, has been cut off.
    Line missing_line() const {
        if (last_line_ == Line::bad) fail("its data ends early");
        return Line::missing;
    }

    /// Noise that hits the EOL between two lines of Group 3 merges them, so the strip runs out before its
    /// last line. Only a stated StripByteCounts tells that from a truncated file.
    bool may_end_early() const {
        return layout().codec == COMPRESSION_CCITTFAX3 &&
               handle_.entries().number(TIFFTAG_STRIPBYTECOUNTS) > 0;
    }

    bool is_group4() const { return layout().codec == COMPRESSION_CCITTFAX4; }

    /// Records a repaired line, and fails if the page has too many.
    void count_bad_line(std::int64_t row) {
        const std::int64_t height = layout().grid.image_height;
        const std::int64_t max_bad_lines = is_group4() ? 1 : std::max<std::int64_t>(height / 10, 2);
        if (std::cmp_greater(block().repairs->note(block().directory, row), max_bad_lines))
            fail(last_line_ == Line::missing ? "its data ends early" : "too many of its fax lines are bad");
    }

    /// The fax codecs report lost data as a mere warning.
    void check(bool succeeded) {
        if (succeeded && !handle_.has_diagnostics()) return;
        constexpr long libtiff_4_7 = 20240911;
        const bool may_be_valid = TIFFLIB_VERSION < libtiff_4_7 && layout().codec == COMPRESSION_LERC &&
                                  is_float(layout().coding.type) && layout().grid.channels > 1;
        handle_.check(
            /*succeeded=*/false,
            may_be_valid
                ? "LERC with NaN in interleaved bands needs libtiff 4.7, or else it is a " + error_prefix()
                : error_prefix());
    }

    Handle handle_;
    std::int64_t lines_ = 0;
    Line last_line_ = Line::good;
};

}  // namespace

std::unique_ptr<Decompressor> make_libtiff_decompressor(const platform::File& file) {
    return std::make_unique<LibtiffDecompressor>(file);
}

}  // namespace pixweld::tiff
