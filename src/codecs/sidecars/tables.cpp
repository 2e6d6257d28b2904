#include "codecs/sidecars/tables.hpp"

#include <fmt/format.h>

#include "codecs/sidecars/numbers.hpp"
#include "core/text.hpp"

namespace pixweld {

std::string edit_mapinfo_table(std::string_view table, std::string_view image,
                               const std::function<std::array<double, 2>(std::array<double, 2>)>& move) {
    std::string result;
    while (!table.empty()) {
        std::string line(table.substr(0, std::min(table.find('\n'), table.size() - 1) + 1));
        table.remove_prefix(line.size());
        const std::size_t start = std::min(line.find_first_not_of(" \t"), line.size());
        // The lines are: File "a.tif", and for each point: (X,Y) (column,row) Label "Pt 1".
        const bool is_name = lower_case(line.substr(start, 5)) == "file ";
        const std::size_t open = is_name              ? line.find('"')
                                 : line[start] == '(' ? line.find('(', start + 1)
                                                      : line.npos;
        const std::size_t close = open == line.npos ? open : line.find(is_name ? '"' : ')', open + 1);
        if (close != line.npos) {
            const std::size_t size = close - open - 1;
            const std::vector position = leading_numbers(std::string_view(line).substr(open + 1, size));
            if (is_name) {
                line.replace(open + 1, size, image);
            } else if (position.size() == 2) {
                line.replace(open + 1, size,
                             fmt::format("{}", fmt::join(move({position[0], position[1]}), ",")));
            }
        }
        result += line;
    }
    return result;
}

std::string without_cell_counts(std::string table) {
    // A header of 32 bytes is followed by 32 for each field, and then by the records.
    constexpr std::size_t entry_size = 32, header_size_at = 8, record_size_at = 10, field_size_at = 16;
    if (table.size() < entry_size) return table;
    const auto byte = [&](std::size_t at) -> std::size_t { return static_cast<unsigned char>(table[at]); };
    const std::size_t header_size =
        std::min(byte(header_size_at) + 256 * byte(header_size_at + 1), table.size());
    const std::size_t record_size = byte(record_size_at) + 256 * byte(record_size_at + 1);
    std::size_t offset = 1;  // A record starts with a deletion flag.
    for (std::size_t field = entry_size; field + entry_size <= header_size; field += entry_size) {
        const std::size_t size = byte(field + field_size_at);
        if (offset + size > record_size) break;
        if (upper_case(table.substr(field, 6)) == std::string_view("COUNT\0", 6)) {
            for (std::size_t record = header_size; record + record_size <= table.size();
                 record += record_size)
                table.replace(record + offset, size, size, ' ');
        }
        offset += size;
    }
    return table;
}

}  // namespace pixweld
