#include "codecs/text/long_cells.hpp"

#include <algorithm>
#include <bit>

#include "codecs/raster.hpp"
#include "core/text.hpp"

namespace pixweld::text {
namespace {

/// A quiet NaN with one more bit set, which leaves 50 bits for the position of the digits.
constexpr std::uint64_t long_cell_mark = 0x7ffc'0000'0000'0000;
constexpr std::uint64_t position_bits = (std::uint64_t{1} << 50) - 1;

constexpr std::size_t max_recent_bytes = 1 << 20;

/// Drops a plus sign and a decimal mark without decimals, and spells the mark and the exponent as C does.
std::string plain_spelling(std::string_view cell) {
    std::string number(cell.substr(cell.starts_with('+') ? 1 : 0));
    std::ranges::replace(number, ',', '.');
    std::ranges::replace(number, 'D', 'e');
    if (const std::size_t mark = number.find('.'); mark != std::string::npos && !is_digit(number[mark + 1]))
        number.erase(mark, 1);
    return number;
}

}  // namespace

double LongCells::add(std::string_view cell) {
    const std::lock_guard lock(mutex_);
    if (recent_.size() >= max_recent_bytes) {
        if (!file_) file_.emplace(platform::scratch_path());
        file_->write(file_bytes_, std::as_bytes(std::span(recent_)));
        file_bytes_ += recent_.size();
        recent_.clear();
    }
    const std::uint64_t position = file_bytes_ + recent_.size();
    recent_.append(plain_spelling(cell)).push_back('\n');
    return std::bit_cast<double>(long_cell_mark | position);
}

std::optional<std::string> LongCells::find(double sample) {
    const auto bits = std::bit_cast<std::uint64_t>(sample);
    if ((bits & ~position_bits) != long_cell_mark) return std::nullopt;
    const std::uint64_t position = bits & position_bits;
    const std::lock_guard lock(mutex_);
    if (position >= file_bytes_) {
        const std::size_t start = position - file_bytes_;
        return recent_.substr(start, recent_.find('\n', start) - start);
    }
    std::string text;
    for (std::uint64_t size = 64; !has_substring(text, "\n"); size *= 2) {
        text.resize(std::min(size, file_bytes_ - position));
        raster::read_exactly(*file_, position, std::as_writable_bytes(std::span(text)));
    }
    return text.substr(0, text.find('\n'));
}

}  // namespace pixweld::text
