#include <algorithm>

#include "codecs/npy/npy.hpp"
#include "codecs/pnm/pnm.hpp"
#include "codecs/text/text.hpp"
#include "fuzz/files.hpp"
#include "fuzz/targets.hpp"

namespace fuzz {

bool npy(std::string_view input) {
    return round_trip({pixweld::npy::open_reader, pixweld::npy::open_writer}, input);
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
    return round_trip({pixweld::text::open_reader, open_writer, false}, input);
}

}  // namespace fuzz
