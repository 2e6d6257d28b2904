#include "files/metadata/tags/xmp_geometry.hpp"

#include <fmt/format.h>

#include "codecs/exif/extract_metadata.hpp"
#include "core/text.hpp"
#include "files/metadata/tags/coordinates.hpp"
#include "files/metadata/tags/text_numbers.hpp"

namespace pixweld {
namespace {

/// Two properties that hold the same quantity for x and for y.
struct XmpPair {
    enum class Kind { side, density, position, offset, panorama_side, panorama_corner };

    Kind kind;
    std::string_view schema;  ///< Empty for names that several makers use, each in its own namespace.
    std::array<std::string_view, 2> names;
};

constexpr auto xmp_pairs = std::to_array<XmpPair>({
    {XmpPair::Kind::side, "tiff", {"ImageWidth", "ImageLength"}},
    {XmpPair::Kind::side, "tiff", {"ImageWidth", "ImageHeight"}},
    {XmpPair::Kind::side, "exif", {"PixelXDimension", "PixelYDimension"}},
    {XmpPair::Kind::side, "GPano", {"CroppedAreaImageWidthPixels", "CroppedAreaImageHeightPixels"}},
    {XmpPair::Kind::density, "tiff", {"XResolution", "YResolution"}},
    {XmpPair::Kind::density, "exif", {"FocalPlaneXResolution", "FocalPlaneYResolution"}},
    {XmpPair::Kind::position, "", {"CalibratedOpticalCenterX", "CalibratedOpticalCenterY"}},
    {XmpPair::Kind::offset, "", {"RelativeOpticalCenterX", "RelativeOpticalCenterY"}},
    {XmpPair::Kind::panorama_side, "GPano", {"FullPanoWidthPixels", "FullPanoHeightPixels"}},
    {XmpPair::Kind::panorama_corner, "GPano", {"CroppedAreaLeftPixels", "CroppedAreaTopPixels"}},
});

std::string decimal_of(double number) { return fmt::format("{:.10g}", number + 0.0); }

std::vector<double> listed_numbers(std::string_view text) {
    std::vector<double> numbers;
    for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
        end = std::min(text.find(',', start), text.size());
        const std::optional number = number_in(text.substr(start, end - start));
        if (!number) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

std::string list_of(const std::vector<double>& numbers, std::string_view separator) {
    std::string text;
    for (const double number : numbers) text.append(text.empty() ? "" : separator).append(decimal_of(number));
    return text;
}

/// Updates one property of `pair`. After a transposition it may take the other's name.
bool update_pair(const XmpPair& pair, xmp::Value value, const PixelTransform& transform) {
    using enum XmpPair::Kind;
    const std::size_t own = value.name() == pair.names[0] ? 0 : 1;
    if (pair.kind == side) {
        value.set_text(std::to_string(own == 0 ? transform.output.width : transform.output.height));
        return true;
    }
    const std::optional number = number_in(value.text());
    if (!number) return false;
    const std::size_t index = transform.axis_from(own);
    const PixelTransform::Axis& axis = transform.axes.at(index);
    value.rename(pair.names.at(index));
    value.set_text(
        pair.kind == density
            ? fmt::format("{}", fmt::join(exif::fraction_of(*number / std::abs(axis.step), 0x1p-32), "/"))
        : pair.kind == position ? decimal_of(axis.to_result(*number))
        : pair.kind == offset
            ? decimal_of(*number / axis.step)
            : fmt::format("{:.0f}",
                          (*number + (pair.kind == panorama_corner ? axis.origin : 0)) / axis.step));
    return true;
}

/// The two coefficients of tangential distortion transform like a vector, with y first and x second.
void update_tangential(double& down, double& across, const PixelTransform& transform) {
    const coordinates::Pair old = {across, down};
    const coordinates::Pair now = coordinates::along_axes(transform, [&](PixelTransform::Axis axis, auto) {
        return axis.step < 0 ? -old.at(axis.source) : old.at(axis.source);
    });
    across = now[0];
    down = now[1];
}

/// DJI's DewarpData holds a date, two focal lengths in pixels, the principal point in pixels from the image's
/// centre, and the distortion coefficients k1, k2, p1, p2 and k3.
bool update_dewarp(xmp::Value value, const PixelTransform& transform) {
    const std::string text(value.text());
    const std::size_t start = text.find(';') + 1;
    std::vector numbers = listed_numbers(text.substr(start));
    if (numbers.size() != 9) return false;
    const coordinates::Pair from = coordinates::sides_of(transform.input);
    const coordinates::Pair to = coordinates::sides_of(transform.output);
    const coordinates::Pair center =
        coordinates::point(transform, {from[0] / 2 + numbers[2], from[1] / 2 + numbers[3]});
    std::ranges::copy(coordinates::lengths(transform, {numbers[0], numbers[1]}), numbers.begin());
    numbers[2] = center[0] - to[0] / 2;
    numbers[3] = center[1] - to[1] / 2;
    update_tangential(numbers[6], numbers[7], transform);
    value.set_text(text.substr(0, start) + list_of(numbers, ","));
    return true;
}

/// The input's pixels per millimetre on the sensor, from EXIF's focal plane resolution.
std::optional<coordinates::Pair> pixels_per_millimeter(const Exif& exif) {
    constexpr std::uint32_t x_resolution = 41486, unit_tag = 41488;
    // Millimetres per unit, indexed by EXIF's unit code: 2 is the inch, followed by the centimetre, the
    // millimetre and the micrometre.
    constexpr std::array millimeters = {0.0, 0.0, 25.4, 10.0, 1.0, 0.001};
    coordinates::Pair density{};
    double unit = millimeters[2];
    for (const Tag& tag : exif.camera) {
        if (tag.count != 1 || tag.number < x_resolution || tag.number > unit_tag) continue;
        if (tag.number == unit_tag && tag.type == Tag::shorts) {
            const std::size_t code = tag.numbers<std::uint16_t>()[0];
            unit = code < millimeters.size() ? millimeters.at(code) : 0;
        } else if (tag.number < unit_tag && tag.type == Tag::rationals) {
            const std::vector pair = tag.numbers<std::uint32_t>();
            density.at(tag.number - x_resolution) = pair[1] > 0 ? 1.0 * pair[0] / pair[1] : 0;
        }
    }
    if (density[0] * density[1] * unit == 0) return std::nullopt;
    return {{density[0] / unit, density[1] / unit}};
}

/// The principal point is in millimetres on the sensor, measured from the image's corner.
bool update_principal_point(std::vector<double>& numbers, const PageChange& change) {
    const std::optional density = pixels_per_millimeter(change.input.exif);
    if (!density || numbers.size() != 2) return false;
    const coordinates::Pair at =
        coordinates::point(change.transform, {numbers[0] * (*density)[0], numbers[1] * (*density)[1]});
    const coordinates::Pair now = coordinates::lengths(change.transform, *density);
    numbers = {at[0] / now[0], at[1] / now[1]};
    return true;
}

/// Updates the `numbers` of a lens calibration property, and returns whether that succeeded. Unset for any
/// other property.
std::optional<bool> update_calibration(std::string_view name, std::vector<double>& numbers,
                                       const PageChange& change) {
    const PixelTransform& transform = change.transform;
    const std::optional step = coordinates::uniform_step(transform);
    if (name == "VignettingCenter") {
        if (numbers.size() != 2) return false;
        std::ranges::copy(coordinates::point(transform, {numbers[0], numbers[1]}), numbers.begin());
        return true;
    }
    // The coefficients belong to the powers of a radius in pixels, starting with the first power.
    if (name == "VignettingPolynomial" || name == "VignettingData") {
        double factor = 1;
        for (double& coefficient : numbers) coefficient *= factor *= step.value_or(1);
        return step && !numbers.empty() && numbers.size() <= 16;
    }
    if (name == "CalibratedFocalLength") {
        if (numbers.size() == 1 && step) numbers[0] /= *step;
        return numbers.size() == 1 && step;
    }
    if (name == "PrincipalPoint" && !transform.only_scales()) return update_principal_point(numbers, change);
    if (name == "PerspectiveDistortion" && !transform.keeps_orientation()) {
        if (numbers.size() == 5) update_tangential(numbers[3], numbers[4], transform);
        return numbers.size() == 5;
    }
    return std::nullopt;
}

/// Whether `property` is a Camera Raw crop or local adjustment that has not yet been applied to the pixels.
/// Once applied, such settings are only a record, and stay valid.
bool is_pending_local_edit(const xmp::Property& property) {
    const std::string_view name = property.name();
    const bool is_crop = name.starts_with("Crop") || name == "HasCrop";
    if (property.schema != "crs" || !(is_crop || name.ends_with("BasedCorrections") ||
                                      name.starts_with("Retouch") || name == "RedEyeInfo"))
        return false;
    const xmp::Value description{property.attribute ? property.element : property.element.parent()};
    return lower_case(description.field("AlreadyApplied").text()) != "true" &&
           !(is_crop && lower_case(description.field("HasCrop").text()) == "false");
}

/// If `property` cannot be updated for this transform, returns the name under which to report it. Otherwise
/// empty.
std::string name_if_outdated(const xmp::Property& property, const PixelTransform& transform) {
    const std::string_view name = property.name();
    if (property.schema == "GPano" && !transform.keeps_orientation()) return "panorama's projection (GPano)";
    // Radiometric calibration has a term that depends on the row number.
    const bool has_row_term =
        name == "RadiometricCalibration" && transform.axes[1] != PixelTransform::Axis{1};
    if (has_row_term || name == "FisheyeAffineMatrix" || name.ends_with("HMatrix"))
        return fmt::format("camera calibration ({:.40})", name);
    if (transform.only_scales()) return "";
    if (name.starts_with("VignettingPolynomial2D")) return "camera calibration (VignettingPolynomial2D)";
    if (property.schema == "GDepth" || property.schema == "GFocus" || property.schema == "Device")
        return "depth map or gain map";
    return is_pending_local_edit(property) ? "Camera Raw crop and local adjustments" : "";
}

}  // namespace

std::vector<double> numbers_of(const xmp::Value& value) {
    const std::vector items = value.items();
    if (items.size() <= 1) return listed_numbers((items.empty() ? value : items.front()).text());
    std::vector<double> numbers;
    for (const xmp::Value& item : items) {
        const std::optional number = number_in(item.text());
        if (!number) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

void set_numbers(xmp::Value value, const std::vector<double>& numbers) {
    std::vector items = value.items();
    if (items.size() > 1) {
        for (std::size_t n = 0; n < items.size(); ++n) items[n].set_text(decimal_of(numbers.at(n)));
        return;
    }
    if (!items.empty()) value = items.front();
    value.set_text(list_of(numbers, has_substring(value.text(), ", ") ? ", " : ","));
}

bool update_xmp_geometry(xmp::Property& property, const PageChange& change) {
    const PixelTransform& transform = change.transform;
    const std::string name(property.name());
    const auto keep_if = [&](bool stays, const std::string& part, Cause cause = Cause::outdated) {
        if (!stays) change.findings.drop(part, cause);
        return stays;
    };
    if (const std::string part = name_if_outdated(property, transform); !part.empty())
        return keep_if(/*stays=*/false, part);
    for (const XmpPair& pair : xmp_pairs) {
        if ((pair.schema.empty() || pair.schema == property.schema) &&
            std::ranges::count(pair.names, name) > 0)
            return keep_if(update_pair(pair, property, transform), name + " in XMP", Cause::damaged);
    }
    if (name == "DewarpData")
        return keep_if(update_dewarp(property, transform), "camera calibration (DewarpData)");

    const std::vector old = numbers_of(property);
    std::vector numbers = old;
    if (property.schema == "exif" && (name == "SubjectArea" || name == "SubjectLocation")) {
        if (!coordinates::update_subject(numbers, transform))
            return keep_if(/*stays=*/false, "position of the subject (SubjectArea)", Cause::requested);
    } else if (property.schema == "exif" && name == "FocalLengthIn35mmFilm" && numbers.size() == 1) {
        numbers[0] = std::round(numbers[0] * coordinates::crop_factor(transform));
    } else if (!update_calibration(name, numbers, change).value_or(true)) {
        return keep_if(/*stays=*/false, "camera calibration (" + name + ")");
    }
    if (numbers != old) set_numbers(property, numbers);
    return update_xmp_regions(property, change);
}

}  // namespace pixweld
