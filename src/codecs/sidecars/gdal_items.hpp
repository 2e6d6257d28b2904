// GDAL's metadata as a flat list of items, and its XML form in the TIFF tag GDAL_METADATA (42112), where an
// item looks like <Item name="SCALE" sample="0" role="scale">0.1</Item>. aux_xml.hpp has the other form of
// the same list. "Band" is GDAL's word for a channel.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codecs/tag.hpp"

namespace pixweld {

struct GdalItem {
    static constexpr int whole_image = -1;

    std::string name;
    std::string value;
    int band = whole_image;  ///< Counted from 0.

    /// Empty for plain metadata. GDAL's roles are "scale", "offset", "unittype", "description", "colorinterp"
    /// and "rat". Only an .aux.xml has "nodata". "element" is any other XML element, which `name` names.
    std::string role;
    std::string domain;  ///< GDAL's name for a group of items, such as "RPC". Empty for the default group.
    bool is_markup = false;  ///< `value` is XML, as an attribute table is.

    bool operator==(const GdalItem&) const = default;
};

using GdalItems = std::vector<GdalItem>;

/// Makes an item of a band, under the name that GDAL uses for its `role`.
GdalItem band_property(int band, std::string_view role, std::string value);

/// Null if there is no such item.
const GdalItem* find_property(const GdalItems& items, int band, std::string_view role);
const GdalItem* find_item(const GdalItems& items, std::string_view name, std::string_view domain = "");

/// Merges two lists. Where both define the same item, `upper` wins.
GdalItems overlay_items(GdalItems lower, const GdalItems& upper);

/// Unset if `xml` is damaged.
std::optional<GdalItems> parse_gdal_items(std::string_view xml);
std::string gdal_items_text(const GdalItems& items);

/// The items in a page's tags. Empty if the tag is missing or damaged.
GdalItems gdal_items_in(const std::vector<Tag>& tags);

/// Replaces the tag, or removes it if there are no items.
void set_gdal_items(std::vector<Tag>& tags, const GdalItems& items);

}  // namespace pixweld
