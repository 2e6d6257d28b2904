// GeoTIFF's tags as GDAL reads them, and their translation to and from the terms of an .aux.xml.
#pragma once

#include <cstdint>

#include "codecs/sidecars/aux_xml.hpp"
#include "codecs/sidecars/rpc.hpp"

namespace pixweld {

inline constexpr std::uint32_t geo_doubles_tag = 34736, geo_text_tag = 34737;
inline constexpr std::size_t tiepoint_size = 6;  // Column, row and level in the raster, then X, Y and Z.

/// The keys that name a coordinate reference system. A key that is missing or malformed has no value.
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

    std::optional<int> code(Key key) const;
    std::optional<double> number(Key key) const;
    std::string text(Key key) const;

    /// Whether raster positions have 0 in the middle of the first pixel, and not at its corner.
    bool pixel_is_point() const { return code(raster_type) == 2; }

    /// GDAL ignores a vertical system in files of GeoTIFF 1.0.
    bool shows_vertical_crs() const { return code(vertical_crs) && directory[2] > 0; }

    auto operator<=>(const GeoKeys&) const = default;

    std::vector<std::uint16_t> directory;
    std::vector<double> doubles;
    std::string texts;

private:
    /// The count and the value or offset of a key whose value lies in tag `location`, or in the key for 0.
    std::optional<std::array<std::size_t, 2>> entry(Key key, std::uint32_t location) const;
};

/// The tags that say where the pixels are. Each is empty if it is missing or malformed.
struct ModelTags {
    explicit ModelTags(const std::vector<Tag>& tags);
    ModelTags() = default;

    /// Replaces those in `tags`.
    void store_in(std::vector<Tag>& tags) const;

    /// Whether the scale and the first tie point make a grid, which then overrides the matrix.
    bool is_grid() const { return !scale.empty() && !tiepoints.empty() && scale[0] != 0 && scale[1] != 0; }

    /// The matrix that says what the grid does. Like GDAL, it takes a negative Y scale for a positive one.
    std::vector<double> matrix_of_grid() const;

    std::vector<double> scale;
    std::vector<double> tiepoints;
    std::vector<double> matrix;  ///< 4 by 4, row by row.
    std::optional<Rpc> rpc;
};

bool is_geotiff_tag(const Tag& tag);

/// The scale and the offset that GDAL keeps in the Z of a grid, where an image has one band and a vertical
/// system.
GdalItems vertical_scaling_in(const std::vector<Tag>& tags, int channels);

/// All that the tags say of the position, but for the coordinate system: see crs.hpp.
AuxXml position_in(const std::vector<Tag>& tags);

/// Replaces the position in `tags` with the transform of `position`, or else with its control points.
void embed_position(const AuxXml& position, std::vector<Tag>& tags);

/// Replaces the keys in `tags`. Returns false, and changes nothing, unless `crs` has an EPSG code.
bool embed_crs(const Crs& crs, std::vector<Tag>& tags);

}  // namespace pixweld
