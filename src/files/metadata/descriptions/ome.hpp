// The internal interfaces of `update_ome`, which updates OME-XML.
//
// An OME Image has a plane for each combination of Z, C and T. Its TiffData elements say which page of which
// file holds each plane, so an Image may span a set of files. Each file of a set has either the XML of the
// whole set, or a BinaryOnly element that names the file with that XML: another TIFF, or a companion file
// (.companion.ome). A companion may also list plain TIFFs, which do not refer back to it.
#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <set>

#include "files/metadata/descriptions/documents.hpp"
#include "files/metadata/descriptions/rules.hpp"

namespace pixweld::descriptions::ome {

/// How a TiffData element identifies a file. Either member may be empty.
struct FileReference {
    std::string name;
    std::string uuid;
};

/// The files that an OME document refers to, one of which is the input.
class FileSet {
public:
    /// `own` has the input's name and UUID. `folder` is the path from the input's folder to the folder of the
    /// XML.
    FileSet(pugi::xml_node root, const FileReference& own, std::filesystem::path folder);

    /// Whether a TiffData element refers to the input, as one without a UUID element does.
    bool is_own(pugi::xml_node tiff_data) const;
    bool has_others() const;

    /// Whether the input's name sorts first in the set.
    bool comes_first() const { return members_.begin()->first == own_key_; }

    /// Whether the XML refers to the input by a name that the file no longer has.
    bool has_old_name() const { return has_old_name_; }

    /// Looks up the output path of every file in the set. Returns false if the batch does not process them
    /// all.
    bool find_outputs(const FileContext& context);

    /// The remaining functions require a successful `find_outputs`. This one makes the TiffData elements
    /// refer to the outputs, by paths relative to `folder`.
    void name_outputs(pugi::xml_node root, const std::filesystem::path& folder) const;
    std::string uuid_of_own_output() const;

    /// The path of the companion file for the outputs. Every file of the set computes the same path.
    std::filesystem::path output_of_companion(const std::filesystem::path& companion) const;

private:
    struct Member {
        std::string uuid;
        std::filesystem::path output;
    };

    std::string key_of(pugi::xml_node uuid) const;

    std::filesystem::path folder_;
    std::map<std::string, Member> members_;  ///< Keyed by path, relative to the input's folder.
    std::string own_key_;
    bool has_old_name_ = false;
};

/// A new UUID that depends only on the old one and on `purpose`, so that separate runs agree on it.
std::string derived_uuid(std::string_view old, std::string_view purpose);

/// The relative path by which a file in `folder` refers to `path`.
std::string name_from(const std::filesystem::path& folder, const std::filesystem::path& path);

/// Reads the OME-XML from a companion file, or from the first page of a TIFF. Empty if that fails.
std::string read_metadata_file(const std::filesystem::path& path);

/// A plane's indices along Z, C and T. C counts planes, however many samples each pixel has.
using PlaneIndex = std::array<std::int64_t, 3>;

/// Maps planes to their page numbers, counted among the pages that are written.
using Planes = std::map<PlaneIndex, std::size_t>;

/// For each of Z, C and T, the input's indices that are kept, in ascending order.
using Selection = std::array<std::vector<std::int64_t>, 3>;

/// TiffData counts TIFF directories, which include thumbnails and overviews, whereas pages do not. If the
/// file has such directories, this renumbers the TiffData to count pages, and removes those that refer to no
/// page.
void count_pages_only(pugi::xml_node root, const FileSet& files, std::span<const Page> stored);

/// The planes of an Image that are written. Unset if its TiffData elements are inconsistent. `budget` is
/// decremented for each plane, which bounds the work on a malformed file.
std::optional<Planes> written_planes(pugi::xml_node pixels, const FileSet& files, const PageStack& stack,
                                     std::size_t& budget);

/// Splits `planes` into complete grids, each of which has every combination of its Z, C and T, as an Image
/// must.
std::vector<Planes> complete_grids(const Planes& planes);

/// Reduces `image` to the planes in `grid`, and makes its TiffData refer to the pages of the output.
Selection keep_planes(pugi::xml_node image, const Planes& grid, const Page& input);

/// The number of planes along Z, C and T, if each plane has `samples` samples per pixel.
PlaneIndex plane_counts(pugi::xml_node pixels, int samples);

/// A page with the size, type and channel count in a Pixels element. Unset if they are invalid.
std::optional<Page> page_described_by(pugi::xml_node pixels);

/// Updates the size, type, channels, physical pixel size and stage positions of `image`.
void update_pixels(pugi::xml_node image, const PageChange& change);

/// The part of `update_pixels` that removes statements about sample values that are no longer valid, such as
/// hashes and display ranges.
void remove_outdated_values(pugi::xml_node image, const PageChange& change);

/// An Image of the result, with what is needed to update the elements elsewhere that refer to it.
struct WrittenImage {
    pugi::xml_node node;
    std::optional<PixelTransform> transform;  ///< Unset if its planes were transformed in different ways.
    std::optional<Selection> selection;       ///< Set if some of its planes were dropped.
    std::vector<int> overview_factors;
};

/// Transforms the regions of interest along with their images. Regions whose IDs are in `orphans` are
/// removed, unless an image still refers to them.
void update_regions(pugi::xml_node root, const std::vector<WrittenImage>& images,
                    std::set<std::string> orphans, Findings& findings);

}  // namespace pixweld::descriptions::ome
