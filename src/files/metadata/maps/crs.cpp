#include "files/metadata/maps/crs.hpp"

#include <fmt/format.h>
#include <geo_normalize.h>
#include <geo_simpletags.h>
#include <geo_tiffp.h>
#include <proj.h>

#include <memory>
#include <numbers>
#include <span>

#include "core/fork_safety.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"
#include "platform/system.hpp"

namespace pixweld {
namespace {

/// Looks up a function of libgeotiff, or of PROJ, which libgeotiff links to.
void* geotiff_symbol(const char* name) {
    const platform::Library& library =
        fork_safe_static([] { return platform::Library({platform::library_file_name("geotiff", 5)}); });
    void* const symbol = library ? library.symbol(name) : nullptr;
    if (symbol == nullptr) throw FileError("it needs libgeotiff 1.6 or later, which is not installed");
    return symbol;
}

/// `function` from the library that is loaded at run time, with the type that its header declares.
#define PIXWELD_GEO(function) reinterpret_cast<decltype(&(function))>(geotiff_symbol(#function))

template <class Object, class Result>
std::unique_ptr<Object, Result (*)(Object*)> owned_by(Result (*destroy)(Object*), Object* object) {
    return {object, destroy};
}

/// A projection method, with its GeoTIFF code and its name in WKT 1.
struct ProjectionMethod {
    int code;
    std::string_view name;
    bool has_center = false;  ///< Its parameters are named after a centre instead of an origin.
    bool has_scale = false;
};

constexpr int mercator_method = 7, miller_method = 20;

constexpr auto projection_methods = std::to_array<ProjectionMethod>({
    {1, "Transverse_Mercator", false, true},
    {3, "Hotine_Oblique_Mercator", true, true},
    {4, "Laborde_Oblique_Mercator", true, true},
    {mercator_method, "Mercator_1SP", false, true},
    {8, "Lambert_Conformal_Conic_2SP"},
    {9, "Lambert_Conformal_Conic_1SP", false, true},
    {10, "Lambert_Azimuthal_Equal_Area", true},
    {11, "Albers_Conic_Equal_Area", true},
    {12, "Azimuthal_Equidistant", true},
    {13, "Equidistant_Conic", true},
    {14, "Stereographic", false, true},
    {15, "Polar_Stereographic", false, true},
    {16, "Oblique_Stereographic", false, true},
    {17, "Equirectangular"},
    {18, "Cassini_Soldner"},
    {19, "Gnomonic"},
    {miller_method, "Miller_Cylindrical", true},
    {21, "Orthographic"},
    {22, "Polyconic"},
    {23, "Robinson", true},
    {24, "Sinusoidal", true},
    {25, "VanDerGrinten"},
    {26, "New_Zealand_Map_Grid"},
    {27, "Transverse_Mercator_South_Orientated", false, true},
    {28, "Cylindrical_Equal_Area"},
    {9815, "Hotine_Oblique_Mercator_Azimuth_Center", true, true},
});

/// The WKT name of a projection parameter. Empty if the method does not have that parameter.
std::string_view name_of_parameter(int key, const ProjectionMethod& method) {
    switch (key) {
        case ProjNatOriginLatGeoKey:
        case ProjFalseOriginLatGeoKey:
        case ProjCenterLatGeoKey:
            if (method.code == miller_method) return "";
            return method.has_center ? "latitude_of_center" : "latitude_of_origin";
        case ProjNatOriginLongGeoKey:
        case ProjFalseOriginLongGeoKey:
        case ProjStraightVertPoleLongGeoKey:
        case ProjCenterLongGeoKey: return method.has_center ? "longitude_of_center" : "central_meridian";
        case ProjStdParallel1GeoKey: return "standard_parallel_1";
        case ProjStdParallel2GeoKey: return "standard_parallel_2";
        case ProjAzimuthAngleGeoKey: return "azimuth";
        case ProjRectifiedGridAngleGeoKey: return "rectified_grid_angle";
        case ProjScaleAtNatOriginGeoKey:
        case ProjScaleAtCenterGeoKey: return method.has_scale ? "scale_factor" : "";
        case ProjFalseEastingGeoKey:
        case ProjFalseOriginEastingGeoKey:
        case ProjCenterEastingGeoKey: return "false_easting";
        case ProjFalseNorthingGeoKey:
        case ProjFalseOriginNorthingGeoKey:
        case ProjCenterNorthingGeoKey: return "false_northing";
        default: return "";
    }
}

/// Extracts a quoted WKT name from a GeoTIFF citation, which is either a plain name or a list of fields such
/// as "GCS Name = x|Datum = y".
std::string cited_name(std::string citation, std::string_view field, bool is_whole_name) {
    const std::size_t start = citation.find(std::string(field) + " = ");
    if (start != std::string::npos) {
        citation.erase(0, start + field.size() + 3);
    } else if (!is_whole_name || has_substring(citation, " = ")) {
        citation.clear();
    }
    citation.resize(std::min(citation.find_first_of("|\"\r\n"), citation.size()));
    return '"' + (citation.empty() ? "unknown" : citation) + '"';
}

std::string linear_unit_wkt(double metres) {
    return fmt::format("UNIT[\"{}\",{}]", metres == 1 ? "metre" : "unknown", metres);
}

class CrsTranslator {
public:
    explicit CrsTranslator(const GeoKeys& keys)
        : keys_(keys),
          context_(owned_by(PIXWELD_GEO(proj_context_destroy), PIXWELD_GEO(proj_context_create)())) {
        PIXWELD_GEO(proj_log_level)(context_.get(), PJ_LOG_NONE);
        normalize(keys);
    }

    KeyedCrs translate() const {
        const std::string horizontal_wkt = horizontal();
        const std::string vertical = this->vertical();
        std::string with_vertical_wkt = horizontal_wkt;
        if (vertical.starts_with("VERT_CS") && !horizontal_wkt.empty())
            with_vertical_wkt = fmt::format("COMPD_CS[{},{},{}]", name(GeoKeys::citation, "PCS Name"),
                                            horizontal_wkt, vertical);
        // The code of a three-dimensional geographic system covers both the horizontal and the vertical part.
        if (vertical.starts_with("GEOG") && horizontal_wkt.starts_with("GEOG")) with_vertical_wkt = vertical;
        const std::optional epoch = keys_.number(GeoKeys::epoch);
        return {{keys_.shows_vertical_crs() ? with_vertical_wkt : horizontal_wkt, "",
                 epoch ? fmt::format("{}", *epoch) : ""},
                with_vertical_wkt};
    }

private:
    /// Has libgeotiff fill in what the codes imply, and convert all parameters to degrees and metres.
    void normalize(GeoKeys keys) {
        const auto tags = owned_by(PIXWELD_GEO(ST_Destroy), PIXWELD_GEO(ST_Create)());
        const auto set = [&](std::uint32_t number, int type, auto& values, std::size_t count) {
            if (values.empty()) return;
            PIXWELD_GEO(ST_SetKey)
            (tags.get(), static_cast<int>(number), static_cast<int>(count), type, values.data());
        };
        // libgeotiff trusts the key count in the directory's header, so that is limited to the keys that
        // exist.
        keys.directory[3] = static_cast<std::uint16_t>(
            std::min<std::size_t>(keys.directory[3], keys.directory.size() / 4 - 1));
        set(Tag::geo_keys, STT_SHORT, keys.directory, keys.directory.size());
        set(geo_doubles_tag, STT_DOUBLE, keys.doubles, keys.doubles.size());
        set(geo_text_tag, STT_ASCII, keys.texts, keys.texts.size() + 1);

        TIFFMethod methods{};
        PIXWELD_GEO(GTIFSetSimpleTagsMethods)(&methods);
        const auto file = owned_by(PIXWELD_GEO(GTIFFree), PIXWELD_GEO(GTIFNewWithMethodsEx)(
                                                              tags.get(), &methods, ignore_error, nullptr));
        if (!file) throw FileError("its GeoTIFF keys are damaged");
        PIXWELD_GEO(GTIFAttachPROJContext)(file.get(), context_.get());
        PIXWELD_GEO(GTIFGetDefn)(file.get(), &definition_);
    }

    static void ignore_error(GTIF* /*file*/, int /*level*/, const char* /*format*/, ...) {}

    /// The WKT for an EPSG code, or empty if there is no such code. WKT 1 is used where possible, because
    /// most programs read it.
    std::string wkt_of_epsg_code(int code, PJ_CATEGORY category = PJ_CATEGORY_CRS) const {
        if (code == 0 || code == user_defined) return "";
        const std::string digits = std::to_string(static_cast<std::uint16_t>(code));
        const auto object = owned_by(PIXWELD_GEO(proj_destroy),
                                     PIXWELD_GEO(proj_create_from_database)(
                                         context_.get(), "EPSG", digits.c_str(), category, 0, nullptr));
        constexpr std::array<const char*, 2> options = {"MULTILINE=NO", nullptr};
        for (const PJ_WKT_TYPE version : {PJ_WKT1_GDAL, PJ_WKT2_2019}) {
            const char* const wkt =
                object ? PIXWELD_GEO(proj_as_wkt)(context_.get(), object.get(), version, options.data())
                       : nullptr;
            if (wkt != nullptr) return wkt;
        }
        return "";
    }

    std::string name(GeoKeys::Key key, std::string_view field, bool is_whole_name = true) const {
        return cited_name(keys_.text(key), field, is_whole_name);
    }

    /// This function, `geographic`, `projected` and `vertical` return the WKT of that part of the system.
    std::string horizontal() const {
        constexpr int projected_model = 1, geographic_model = 2, geocentric_model = 3;
        const int model = definition_.Model;
        if (model == geographic_model || model == geocentric_model) return geographic();
        if (std::string wkt = wkt_of_epsg_code(definition_.PCS); !wkt.empty() && !overrides_unit())
            return wkt;

        const auto method =
            std::ranges::find(projection_methods, definition_.CTProjection, &ProjectionMethod::code);
        if (method != projection_methods.end()) return projected(*method);
        // ArcGIS and GDAL store a system that the keys cannot express as WKT in a citation.
        constexpr std::string_view esri = "ESRI PE String = ";
        for (const GeoKeys::Key key : {GeoKeys::projected_citation, GeoKeys::citation}) {
            if (const std::string text = keys_.text(key); text.starts_with(esri))
                return text.substr(esri.size());
        }
        if (model == projected_model &&
            (definition_.PCS != user_defined || definition_.CTProjection != user_defined))
            throw FileError("its projection is unknown");
        if (!keys_.code(GeoKeys::model_type) && keys_.code(GeoKeys::geographic_crs)) return geographic();
        return fmt::format("LOCAL_CS[{},{}]", name(GeoKeys::citation, "PCS Name"), linear_unit_wkt(metres()));
    }

    /// Whether the keys give the projected system another unit of length than its EPSG code implies.
    bool overrides_unit() const {
        short unit = 0;
        return PIXWELD_GEO(GTIFGetPCSInfoEx)(context_.get(), definition_.PCS, nullptr, nullptr, &unit,
                                             nullptr) != 0 &&
               definition_.UOMLength != user_defined && unit != definition_.UOMLength;
    }

    /// The size of the unit of length, and below that of the unit of angle.
    double metres() const { return definition_.UOMLengthInMeters > 0 ? definition_.UOMLengthInMeters : 1; }
    double degrees() const { return definition_.UOMAngleInDegrees > 0 ? definition_.UOMAngleInDegrees : 1; }

    std::string geographic() const {
        const GTIFDefn& system = definition_;
        if (std::string wkt = wkt_of_epsg_code(system.GCS); !wkt.empty()) return wkt;
        const auto cited = [&](std::string_view field) {
            return name(GeoKeys::geographic_citation, field, /*is_whole_name=*/false);
        };
        std::string datum = wkt_of_epsg_code(system.Datum, PJ_CATEGORY_DATUM);
        if (datum.empty()) {
            if (!(system.SemiMajor > 0)) throw FileError("its ellipsoid is unknown");
            const double difference = system.SemiMajor - system.SemiMinor;
            datum = fmt::format("DATUM[{},SPHEROID[{},{},{:.13}]]", cited("Datum"), cited("Ellipsoid"),
                                system.SemiMajor, difference > 0 ? system.SemiMajor / difference : 0);
        }
        if (system.TOWGS84Count > 0)
            datum.insert(datum.size() - 1, fmt::format(",TOWGS84[{}]", fmt::join(system.TOWGS84, ",")));
        return fmt::format(
            "GEOGCS[{},{},PRIMEM[{},{}],UNIT[\"{}\",{}],AXIS[\"Latitude\",NORTH],AXIS[\"Longitude\",EAST]]",
            name(GeoKeys::geographic_citation, "GCS Name"), datum,
            system.PMLongToGreenwich == 0 ? "\"Greenwich\"" : cited("Primem"), system.PMLongToGreenwich,
            degrees() == 1 ? "degree" : "unknown", degrees() * std::numbers::pi / 180);
    }

    std::string projected(ProjectionMethod method) const {
        const std::span<const int> keys(definition_.ProjParmId);
        if (method.code == mercator_method && std::ranges::count(keys, ProjStdParallel1GeoKey) > 0)
            method = {mercator_method, "Mercator_2SP"};
        std::string parameters;
        for (std::size_t n = 0; n < keys.size(); ++n) {
            const std::string_view parameter = name_of_parameter(keys[n], method);
            if (parameter.empty()) continue;
            const double unit = parameter.starts_with("false_") ? metres()
                                : parameter == "scale_factor"   ? 1
                                                                : degrees();
            parameters += fmt::format("PARAMETER[\"{}\",{:.15}],", parameter, definition_.ProjParm[n] / unit);
        }
        const bool has_own_name = !keys_.text(GeoKeys::projected_citation).empty();
        return fmt::format("PROJCS[{},{},PROJECTION[\"{}\"],{}{}]",
                           name(has_own_name ? GeoKeys::projected_citation : GeoKeys::citation, "PCS Name"),
                           geographic(), method.name, parameters, linear_unit_wkt(metres()));
    }

    std::string vertical() const {
        const std::optional code = keys_.code(GeoKeys::vertical_crs);
        if (!code) return "";
        if (std::string wkt = wkt_of_epsg_code(*code); !wkt.empty()) return wkt;
        double unit = 1;
        if (const std::optional units = keys_.code(GeoKeys::vertical_units))
            PIXWELD_GEO(GTIFGetUOMLengthInfoEx)(context_.get(), *units, nullptr, &unit);
        return fmt::format("VERT_CS[{},VERT_DATUM[\"unknown\",2005],{}]",
                           name(GeoKeys::vertical_citation, "VCS Name"), linear_unit_wkt(unit));
    }

    static constexpr int user_defined = 32767;

    const GeoKeys& keys_;
    const std::unique_ptr<PJ_CONTEXT, PJ_CONTEXT* (*)(PJ_CONTEXT*)> context_;
    GTIFDefn definition_{};
};

#undef PIXWELD_GEO

}  // namespace

KeyedCrs crs_of_keys(const GeoKeys& keys) {
    constexpr std::size_t header = 4;
    const bool only_says_raster_type = keys.directory.size() == 2 * header && keys.code(GeoKeys::raster_type);
    if (keys.directory.size() < 2 * header || only_says_raster_type) return {};
    // The last result is cached, because the map tiles of a batch share their system and PROJ takes
    // milliseconds to open its database.
    thread_local std::optional<std::pair<GeoKeys, KeyedCrs>> last;
    if (!last || last->first != keys) {
        const ForkDelay delay;  // PROJ and SQLite have global locks.
        last.emplace(keys, CrsTranslator(keys).translate());
    }
    return last->second;
}

}  // namespace pixweld
