// The rules for each kind of image description (the TIFF tag ImageDescription). A rule returns a description
// that is valid for the result, and reports what it had to drop to the Findings. An unset result means that
// no valid description remains.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "files/metadata/tags/descriptions.hpp"

namespace pixweld::descriptions {

/// Trims white space, which hand-typed descriptions have around their keys and values.
inline std::string_view without_blanks(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text = text.substr(0, text.find_last_not_of(blanks) + 1);
    return text.substr(text.empty() ? 0 : text.find_first_not_of(blanks));
}

/// Whether two pages have the same size, type and number of channels.
inline bool have_same_size_and_type(const Page& one, const Page& other) {
    return one.size() == other.size() && one.format.type == other.format.type &&
           one.format.channels == other.format.channels;
}

/// The consecutive pages that one description covers. The first of them holds the description.
struct PageStack {
    std::span<const Page> stored;         ///< All of the stack's pages in the input.
    std::size_t first_written = 0;        ///< The index in `stored` of the first page that is written.
    std::span<const PageChange> changes;  ///< One for each page that is written. Never empty.

    /// Whether every page of the stack is written.
    bool is_whole() const { return changes.size() == stored.size(); }
    Findings& findings() const { return changes.front().findings; }

    /// Whether the output pages differ in size, type or channels, as when the steps change only one page.
    bool has_mixed_pages() const {
        return !std::ranges::all_of(changes, [&](const PageChange& change) {
            return have_same_size_and_type(change.output, changes.front().output);
        });
    }
};

/// How many input pixels one pixel of the result spans, along the result's `axis`.
inline double span_of_pixel(const PixelTransform& transform, std::size_t axis) {
    return std::abs(transform.axes.at(axis).step);
}

/// The lowest input coordinate that the result shows, along the input's axis `source`.
inline double start_of_view(const PixelTransform& transform, std::size_t source) {
    const std::size_t axis = transform.axis_from(source);
    const std::int64_t side = axis == 0 ? transform.output.width : transform.output.height;
    const PixelTransform::Axis& along = transform.axes.at(axis);
    return std::min(along.origin, along.to_input(static_cast<double>(side)));
}

/// The OME companion files that list the input.
std::vector<std::filesystem::path> companions_of_input(const FileContext& context);

/// Updates OME-XML, and may add a set's companion file to the destination's sidecars. Throws a FileError if
/// replacing the input would invalidate its companion. `text` is empty for a plain TIFF that has a companion,
/// and the result is then empty too if the output gets a companion.
std::optional<std::string> update_ome(std::string_view text, const PageStack& stack,
                                      const Destination& destination);

/// Updates ImageJ's description and its two binary tags, which depend on each other. `tags` must hold
/// whichever of the three the stack's first page has.
void update_imagej(std::vector<Tag>& tags, const PageStack& stack);

/// Updates the JSON in which tifffile records the shape of an array. If `alone` is set, the result describes
/// a single page.
std::optional<std::string> update_tifffile(std::string text, const PageChange& change, bool alone);

/// Whether tifffile's description holds nothing but the shape, which can be derived from the pages.
bool states_only_shape(std::string_view text);

/// Updates the description of a slide from an Aperio scanner.
std::optional<std::string> update_aperio(std::string_view text, const PageChange& change);

/// Updates the XML with which MetaMorph and MetaXpress describe one plane.
std::optional<std::string> update_metaseries(std::string_view text, const PageChange& change);

/// Whether free text states an image size or a pixel size that the result no longer has.
bool states_old_geometry(std::string_view text, const PixelTransform& transform);

/// Like `states_old_geometry`, for the pixel size only.
bool states_old_scale(std::string_view text, const PixelTransform& transform);

/// Updates the comments, titles and labels of a text matrix.
void update_text_annotations(Page& output, const PageChange& change, const Destination& destination);

}  // namespace pixweld::descriptions
