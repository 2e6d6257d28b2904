// Turns the sidecars that an output should have into files to write and files to remove.
//
// A replaced output keeps none of its old sidecars. A sidecar that also belongs to another file, as a.prj
// does to a.shp or to the input, is never changed: its content then goes into the output's own .aux.xml.
#pragma once

#include "codecs/sidecars/sidecars.hpp"
#include "files/policy/file_context.hpp"

namespace pixweld {

struct WantedSidecars {
    struct File {
        SidecarName name;
        std::string content;
        bool is_needed = true;  ///< False if `aux` says the same.
    };

    std::optional<GeoTransform> world_transform;
    std::string world_file_ending;  ///< That of the input, which is kept where it suits the output.
    AuxXml aux;
    std::vector<File> files;
    Container container = Container::tiff;
    bool has_own_transform = false;  ///< The output's tags have one, which overrides a world file.
};

void arrange_sidecars(const WantedSidecars& wanted, const FileContext& context, Findings& findings,
                      SidecarChanges& changes);

}  // namespace pixweld
