// pixweld-aerials FOLDER: writes a synthetic aerial TIFF of each size and kind, to try pixweld on.
#include <fmt/format.h>

#include "aerial_set.hpp"

int main(int count, char** arguments) try {
    if (count != 2) throw std::runtime_error("usage: pixweld-aerials FOLDER");
    const std::filesystem::path folder = arguments[1];
    std::filesystem::create_directories(folder);
    for (const unsigned n : {0, 1, 12, 13, 37}) {
        bench::write_plain_tiff(folder / fmt::format("aerial_{:02}.tiff", n),
                                bench::draw_aerial(bench::aerial_set()[n], n));
    }
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    std::fputc('\n', stderr);
    return 1;
}
