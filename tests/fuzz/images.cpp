// The fuzz targets for .npy, PNM and text matrices.
#include <algorithm>

#include "codecs/npy/npy.hpp"
#include "codecs/pnm/pnm.hpp"
#include "codecs/text/text.hpp"
#include "fuzz/files.hpp"
#include "fuzz/targets.hpp"

namespace fuzz {
namespace {

template <pixweld::Axes Order>
std::unique_ptr<pixweld::Reader> open_array(std::shared_ptr<const pixweld::platform::File> file) {
    return pixweld::npy::open_reader(std::move(file), Order);
}

/// Always reads doubles, because the type that the reader would choose may differ after a round trip.
std::unique_ptr<pixweld::Reader> open_matrix(std::shared_ptr<const pixweld::platform::File> file) {
    std::unique_ptr<pixweld::text::MatrixReader> reader = pixweld::text::open_reader(std::move(file));
    reader->choose(pixweld::text::ReadMode::doubles);
    return reader;
}

}  // namespace

bool npy(std::string_view input) {
    using pixweld::Axes;
    // NOLINTNEXTLINE(performance-unnecessary-value-param): a Codec's writer takes its pages by value.
    const auto open_writer = [](pixweld::Output& output, auto pages, pixweld::Findings& findings) {
        return pixweld::npy::open_writer(output, pages, findings);
    };
    bool is_read = false;
    for (const auto open_reader : {open_array<Axes::hwc>, open_array<Axes::chw>, open_array<Axes::pages>})
        is_read |= round_trip({open_reader, open_writer}, input);
    return is_read;
}

bool pnm(std::string_view input) {
    const auto open_writer = [](pixweld::Output& output, auto pages, pixweld::Findings& findings) {
        const bool pam = std::ranges::any_of(pages, [](const pixweld::Page& page) {
            return page.format.alpha != pixweld::Alpha::none || page.format.channels != (page.rgb ? 3 : 1);
        });
        return pixweld::pnm::open_writer(output, pages,
                                         pam ? pixweld::Container::pam : pixweld::Container::pnm, findings);
    };
    return round_trip({pixweld::pnm::open_reader, open_writer}, input);
}

bool text(std::string_view input) {
    const auto open_writer = [](pixweld::Output& output, auto pages, pixweld::Findings& findings) {
        const bool commas = pages.front().height % 2 == 0;
        using pixweld::text::Separator;
        return pixweld::text::open_writer(output, pages, commas ? Separator::commas : Separator::blanks,
                                          findings);
    };
    return round_trip({open_matrix, open_writer, /*keeps_nan=*/false}, input);
}

}  // namespace fuzz
