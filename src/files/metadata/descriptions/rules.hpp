// One rule for each kind of description. A rule gives the description that is true of the result, and reports
// what that lacks. An unset result means that no true description is left.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "files/metadata/tags/descriptions.hpp"

namespace pixweld::descriptions {

/// Descriptions that are typed by hand have blanks around their keys and values.
inline std::string_view without_blanks(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text = text.substr(0, text.find_last_not_of(blanks) + 1);
    return text.substr(text.empty() ? 0 : text.find_first_not_of(blanks));
}

/// Whether two pages have the same size, type and number of channels.
inline bool alike(const Page& one, const Page& other) {
    return one.size() == other.size() && one.format.type == other.format.type &&
           one.format.channels == other.format.channels;
}

/// The consecutive pages that one description speaks of. The first of them carries it.
struct Stack {
    std::span<const Page> stored;
    std::size_t first_written = 0;        ///< The page of `stored` that the first of `changes` starts from.
    std::span<const PageChange> changes;  ///< Never empty.

    bool is_whole() const { return changes.size() == stored.size(); }
    Findings& findings() const { return changes.front().findings; }

    /// Whether the results are not all alike, as when the steps change only one page.
    bool falls_apart() const {
        return !std::ranges::all_of(
            changes, [&](const PageChange& change) { return alike(change.output, changes.front().output); });
    }
};

/// How many pixels of the input a pixel of the result spans, along the result's `axis`.
inline double span_of_pixel(const PixelTransform& placement, std::size_t axis) {
    return std::abs(placement.axes.at(axis).step);
}

/// Where the part of the input that the result shows begins, along the input's axis `source`.
inline double start_of_view(const PixelTransform& placement, std::size_t source) {
    const std::size_t axis = placement.axis_from(source);
    const std::int64_t side = axis == 0 ? placement.output.width : placement.output.height;
    const PixelTransform::Axis& along = placement.axes.at(axis);
    return std::min(along.origin, along.to_input(static_cast<double>(side)));
}

/// The OME companions that name the input.
std::vector<std::filesystem::path> companions_of_input(const FileContext& context);

/// OME-XML. It may add the companion file of a set to the destination's sidecars. Throws a FileError if
/// replacing the input would make that file untrue. `text` is empty for a plain TIFF that has a companion,
/// and so is the result where the output has one too.
std::optional<std::string> follow_ome(std::string_view text, const Stack& stack,
                                      const Destination& destination);

/// ImageJ's description and its two binary tags, which depend on each other. `tags` has those that the
/// stack's first page has.
void follow_imagej(std::vector<Tag>& tags, const Stack& stack);

/// The JSON in which tifffile states the shape of an array. With `alone`, the result describes one page.
std::optional<std::string> follow_tifffile(std::string text, const PageChange& change, bool alone);

/// Whether tifffile's description has nothing but the shape, which the pages show anyway.
bool states_only_shape(std::string_view text);

/// The description of a slide from an Aperio scanner.
std::optional<std::string> follow_aperio(std::string_view text, const PageChange& change);

/// The XML with which MetaMorph and MetaXpress describe one plane.
std::optional<std::string> follow_metaseries(std::string_view text, const PageChange& change);

/// Whether text of no known kind states a size of the image or of its pixels that the result does not have.
bool states_old_geometry(std::string_view text, const PixelTransform& placement);

/// The part of `states_old_geometry` that is about the size of pixels.
bool states_old_scale(std::string_view text, const PixelTransform& placement);

/// The comments, titles and labels of a text matrix.
void follow_notes(Page& output, const PageChange& change, const Destination& destination);

}  // namespace pixweld::descriptions
