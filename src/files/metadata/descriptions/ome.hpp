// The parts of the rule for OME-XML.
//
// An Image has a plane for each Z, C and T. Its TiffData elements say which page of which file holds each
// plane, so an Image may span a set of files. A file of a set has either the XML of the whole set, or a
// BinaryOnly element that names the file with that XML: another TIFF, or a .companion.ome. A companion may
// also name plain TIFFs, which say nothing of it.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <set>

#include "files/metadata/descriptions/documents.hpp"
#include "files/metadata/descriptions/rules.hpp"

namespace pixweld::descriptions::ome {

/// A file, as TiffData names it. Either part may be empty.
struct FileReference {
    std::string name;
    std::string uuid;
};

/// Says which files the XML names, and which of them is the input.
class FileSet {
public:
    /// `own` has the input's UUID and its name. `folder` leads from the input's folder to that of the XML.
    FileSet(pugi::xml_node root, const FileReference& own, std::filesystem::path folder);

    bool is_own(pugi::xml_node tiff_data) const;
    bool has_others() const;

    /// Whether the input is the first of the files by name.
    bool comes_first() const { return members_.begin()->first == own_key_; }

    /// Whether the XML calls the input by a name that it no longer has.
    bool has_old_name() const { return has_old_name_; }

    /// Finds the output of each file. Returns false if the batch leaves one out.
    bool find_outputs(const FileContext& context);

    /// These need `find_outputs`. The first names the outputs, as seen from `folder`.
    void name_outputs(pugi::xml_node root, const std::filesystem::path& folder) const;
    std::string uuid_of_own_output() const;

    /// Where the outputs' companion goes. Every file of the set comes to the same path.
    std::filesystem::path output_of_companion(const std::filesystem::path& companion) const;

private:
    struct Member {
        std::string uuid;
        std::filesystem::path output;
    };

    std::string key_of(pugi::xml_node uuid) const;

    std::filesystem::path folder_;
    std::map<std::string, Member> members_;  ///< By their names relative to the input's folder.
    std::string own_key_;
    bool has_old_name_ = false;
};

/// A UUID that depends on nothing but the old one and `purpose`, so that separate runs agree on it.
std::string derived_uuid(std::string_view old, std::string_view purpose);

/// `path` as a file in `folder` names it.
std::string name_from(const std::filesystem::path& folder, const std::filesystem::path& path);

/// The XML in a companion file, or in the first page of a TIFF. Empty if it cannot be read.
std::string read_metadata_file(const std::filesystem::path& path);

/// An index along each of Z, C and T. A C is one plane, however many samples its pixels have.
using PlaneIndex = std::array<std::int64_t, 3>;

/// For each of some planes, its page among those that are written.
using Planes = std::map<PlaneIndex, std::size_t>;

/// For each of Z, C and T, the old indices that remain, in rising order.
using Selection = std::array<std::vector<std::int64_t>, 3>;

/// TiffData counts directories, and those of thumbnails and overviews are no pages. Where the file had such
/// directories, this makes it count pages, and removes the TiffData of the others.
void count_pages_only(pugi::xml_node root, const FileSet& files, std::span<const Page> stored);

/// The planes of an Image that are written. Unset if its TiffData make no sense. `budget` counts down the
/// planes that may still be listed.
std::optional<Planes> written_planes(pugi::xml_node pixels, const FileSet& files, const Stack& stack,
                                     std::size_t& budget);

/// Parts of `planes` that each have every combination of their Z, C and T, as an Image must.
std::vector<Planes> complete_grids(const Planes& planes);

/// Makes `image` describe only `grid`, in the file that it is written to.
Selection keep_planes(pugi::xml_node image, const Planes& grid, const Page& input);

/// The number of planes along each of Z, C and T, where each has so many `samples`.
PlaneIndex plane_counts(pugi::xml_node pixels, int samples);

/// A page with the size, the type and the channels that `pixels` states. Unset if they make no sense.
std::optional<Page> page_described_by(pugi::xml_node pixels);

/// Updates the size, the type, the channels, the scale and the positions of `image`.
void follow_pixels(pugi::xml_node image, const PageChange& change);

/// The part of `follow_pixels` that takes out what `image` no longer truly says of its values.
void forget_old_values(pugi::xml_node image, const PageChange& change);

/// An Image of the result, for the elements outside it that refer to it.
struct WrittenImage {
    pugi::xml_node node;
    std::optional<PixelTransform> placement;  ///< Unset if its planes have moved in different ways.
    std::optional<Selection> selection;       ///< Set if it has lost planes.
    std::vector<int> overview_factors;
};

/// Moves the regions of interest with their images. Those in `orphans` go unless an image still refers to
/// them.
void follow_regions(pugi::xml_node root, const std::vector<WrittenImage>& images,
                    std::set<std::string> orphans, Findings& findings);

}  // namespace pixweld::descriptions::ome
