// Reads and writes the GeoTIFF tags, interpreting them as GDAL does, and translates between them and the
// content of an .aux.xml. Malformed tags are treated as missing.
#pragma once

#include <cstdint>

#include "codecs/sidecars/aux_xml.hpp"
#include "codecs/sidecars/rpc.hpp"

namespace pixweld {

inline constexpr std::uint32_t geo_doubles_tag = 34736, geo_text_tag = 34737;
inline constexpr std::size_t tiepoint_size = 6;  // Column, row and Z in the raster, then X, Y and Z.

/// The GeoTIFF keys, which define a coordinate reference system. A key that is missing or malformed has no
/// value.
class GeoKeys {
public:
    enum Key : std::uint16_t {
        model_type = 1024,
        raster_type = 1025,
        citation = 1026,
        geographic_crs = 2048,
        geographic_citation = 2049,
        projected_crs = 3072,
        projected_citation = 3073,
        vertical_crs = 4096,
        vertical_citation = 4097,
        vertical_units = 4099,
        epoch = 5120,
    };

    explicit GeoKeys(const std::vector<Tag>& tags);

    /// The value of a key that holds an integer, a double or text.
    std::optional<int> code(Key key) const;
    std::optional<double> number(Key key) const;
    std::string text(Key key) const;

    /// Whether raster coordinates have their origin at the centre of the first pixel instead of its corner.
    bool pixel_is_point() const { return code(raster_type) == 2; }

    /// Whether there is a vertical system that GDAL reports. It ignores one in GeoTIFF 1.0 files.
    bool shows_vertical_crs() const { return code(vertical_crs) && directory[2] > 0; }

    auto operator<=>(const GeoKeys&) const = default;

    /// GeoKeyDirectory: a header and then the keys, each of four numbers.
    std::vector<std::uint16_t> directory;
    std::vector<double> doubles;
    std::string texts;

private:
    /// The count and the value or offset of `key`, if its value is stored in the tag `location`. Location 0
    /// means the key's own entry.
    std::optional<std::array<std::size_t, 2>> entry(Key key, std::uint32_t location) const;
};

/// The tags that map pixels to ground coordinates. Each member is empty if its tag is missing or malformed.
struct ModelTags {
    explicit ModelTags(const std::vector<Tag>& tags);
    ModelTags() = default;

    /// Replaces the corresponding tags in `tags`.
    void store_in(std::vector<Tag>& tags) const;

    /// Whether the scale and the first tie point define a north-up grid, which then takes precedence over the
    /// matrix.
    bool is_grid() const { return !scale.empty() && !tiepoints.empty() && scale[0] != 0 && scale[1] != 0; }

    /// The matrix that is equivalent to the grid. As in GDAL, a negative Y scale is treated as positive.
    std::vector<double> matrix_of_grid() const;

    std::vector<double> scale;
    std::vector<double> tiepoints;
    std::vector<double> matrix;  ///< 4 by 4, row by row.
    std::optional<Rpc> rpc;
};

bool is_geotiff_tag(const Tag& tag);

/// The scale and offset of the sample values, which GDAL stores in the grid's Z terms if the image has one
/// channel and a vertical system.
GdalItems vertical_scaling_in(const std::vector<Tag>& tags, int channels);

/// The georeferencing in `tags`, except for the coordinate system: see crs.hpp.
AuxXml georeferencing_in(const std::vector<Tag>& tags);

/// Replaces the georeferencing in `tags` with the geotransform of `position`, or with its control points if
/// it has no geotransform.
void embed_georeferencing(const AuxXml& position, std::vector<Tag>& tags);

/// Replaces the GeoTIFF keys in `tags`. Returns false, and changes nothing, unless `crs` has an EPSG code.
bool embed_crs(const Crs& crs, std::vector<Tag>& tags);

}  // namespace pixweld
