// Turns the sidecars that an output should have into lists of files to write and to remove. It reads the
// output's folder, but changes nothing.
//
// A replaced output keeps none of its old sidecars. A sidecar that also belongs to another file, as a.prj may
// to a.shp or to the input, is never changed. The content meant for it then goes into the output's own
// .aux.xml.
#pragma once

#include "codecs/sidecars/sidecars.hpp"
#include "files/policy/file_context.hpp"

namespace pixweld {

/// The content that an output's sidecars should have, before their names are checked against its folder.
struct WantedSidecars {
    struct File {
        SidecarName name;
        std::string content;
        bool is_needed = true;  ///< False if `aux` has the same information.
    };

    std::optional<GeoTransform> world_transform;
    std::string world_file_ending;  ///< The input's ending, which is reused if it suits the output.
    AuxXml aux;
    std::vector<File> files;
    Container container = Container::tiff;
    bool has_own_transform = false;  ///< The output's tags have a geotransform, which overrides a world file.
};

/// Adds to `changes` the files to write and to remove. Whatever cannot be written is reported to `findings`.
void arrange_sidecars(const WantedSidecars& wanted, const FileContext& context, Findings& findings,
                      SidecarChanges& changes);

}  // namespace pixweld
