// Edits regions of interest in ImageJ's .roi format, which has a 64-byte header, the coordinates, and a
// second header. It is always big-endian.
#include <bit>
#include <cmath>

#include "files/metadata/descriptions/imagej.hpp"

namespace pixweld::descriptions {
namespace {

/// The offsets of the first header's fields.
namespace field {
constexpr std::size_t version = 4, type = 6, top = 8, left = 10, bottom = 12, right = 14, count = 16,
                      floats = 18, path_size = 36, subtype = 48, options = 50, parameter = 52, position = 56,
                      second_header = 60, coordinates = 64;
}

enum class RegionType {
    polygon,
    rectangle,
    oval,
    line,
    freeline,
    polyline,
    none,
    freehand,
    traced,
    angle,
    point
};
enum class RegionSubtype { plain, text, arrow, ellipse, image, rotated_rectangle };

using Point = std::array<double, 2>;

/// Reads and writes the fields of a region. Access beyond its end, or a value that does not fit, marks the
/// region as invalid.
class RegionBytes {
public:
    explicit RegionBytes(std::string& bytes) : bytes_(bytes), is_valid_(bytes.starts_with("Iout")) {}

    bool is_valid() const { return is_valid_; }
    void invalidate() { is_valid_ = false; }

    std::uint32_t load(std::size_t at, std::size_t size) {
        std::uint32_t value = 0;
        if (!has(at, size)) return value;
        for (const char byte : bytes_.substr(at, size)) value = value << 8 | static_cast<unsigned char>(byte);
        return value;
    }

    void store(std::size_t at, std::size_t size, std::uint32_t value) {
        if (!has(at, size)) return;
        for (; size > 0; --size, value >>= 8) bytes_[at + size - 1] = static_cast<char>(value & 0xff);
    }

    double load_float(std::size_t at) { return std::bit_cast<float>(load(at, 4)); }

    void store_float(std::size_t at, double value) {
        if (!(std::abs(value) < 1e30)) return invalidate();
        store(at, 4, std::bit_cast<std::uint32_t>(static_cast<float>(value)));
    }

    /// Integer coordinates have 16 bits, which ImageJ interprets as the range from -5000 to 60535.
    double load_integer(std::size_t at) {
        const double value = load(at, 2);
        return value > highest_integer ? value - 65536 : value;
    }

    void store_integer(std::size_t at, double value) {
        if (!(value >= highest_integer - 65535 && value <= highest_integer)) return invalidate();
        store(at, 2, static_cast<std::uint32_t>(std::lround(value)));
    }

    bool has(std::size_t at, std::size_t size) {
        if (at + size > bytes_.size()) invalidate();
        return is_valid_;
    }

private:
    static constexpr double highest_integer = 60535;

    std::string& bytes_;
    bool is_valid_;
};

/// Converts the coordinates of one region in place.
class RegionMover {
public:
    RegionMover(std::string& region, const PixelTransform& transform)
        : bytes_(region),
          transform_(transform),
          type_(static_cast<RegionType>(bytes_.load(field::type, 1))),
          subtype_(static_cast<RegionSubtype>(bytes_.load(field::subtype, 2))),
          has_floats_((bytes_.load(field::options, 2) & 128) != 0 && bytes_.load(field::version, 2) >= 222) {}

    bool move() {
        if (type_ > RegionType::point) return false;
        if (type_ == RegionType::rectangle || type_ == RegionType::oval) {
            move_box();
        } else if (type_ == RegionType::line) {
            move_bounds();
            move_two_points();
        } else if (type_ != RegionType::none) {
            move_vertices();
        }
        return bytes_.is_valid();
    }

private:
    double scale(std::size_t axis) const { return 1 / std::abs(transform_.axes.at(axis).step); }

    /// The coordinates of areas refer to pixel corners, while those of lines and points refer to pixel
    /// centres.
    Point moved(Point point) const {
        const bool is_centred = type_ == RegionType::line || type_ == RegionType::freeline ||
                                type_ == RegionType::polyline || type_ >= RegionType::angle;
        const double half = is_centred ? 0.5 : 0;
        const auto along = [&](const PixelTransform::Axis& axis) {
            return axis.to_result(point.at(axis.source) + half) - half;
        };
        return {along(transform_.axes[0]), along(transform_.axes[1])};
    }

    void move_floats(std::size_t x_at, std::size_t y_at) {
        const Point point = moved({bytes_.load_float(x_at), bytes_.load_float(y_at)});
        bytes_.store_float(x_at, point[0]);
        bytes_.store_float(y_at, point[1]);
    }

    void move_two_points() {
        for (const std::size_t at : {field::floats, field::floats + 8}) move_floats(at, at + 4);
    }

    /// Transforms the bounding box, keeping it at least one pixel in size. Returns its new left and top.
    Point move_bounds() {
        const Point one = moved({bytes_.load_integer(field::left), bytes_.load_integer(field::top)});
        const Point other = moved({bytes_.load_integer(field::right), bytes_.load_integer(field::bottom)});
        return store_bounds({std::min(one[0], other[0]), std::min(one[1], other[1])},
                            {std::max(one[0], other[0]), std::max(one[1], other[1])});
    }

    Point store_bounds(Point low, Point high) {
        low = {std::round(low[0]), std::round(low[1])};
        bytes_.store_integer(field::left, low[0]);
        bytes_.store_integer(field::top, low[1]);
        bytes_.store_integer(field::right, std::max(high[0], low[0] + 1));
        bytes_.store_integer(field::bottom, std::max(high[1], low[1] + 1));
        return low;
    }

    void move_box() {
        move_bounds();
        if (const std::size_t size = bytes_.load(field::path_size, 4); size > 0) return move_path(size);
        // An image within an overlay can only be shifted, as anything else would mean resampling its own
        // pixels.
        if (subtype_ == RegionSubtype::image &&
            !(transform_.keeps_orientation() && scale(0) == 1 && scale(1) == 1))
            bytes_.invalidate();
        if (subtype_ == RegionSubtype::text) {
            const double font_size = bytes_.load(field::coordinates, 4) * std::min(scale(0), scale(1));
            bytes_.store(field::coordinates, 4, static_cast<std::uint32_t>(std::clamp(font_size, 1.0, 1e6)));
        }
        if (!has_floats_) return;
        const Point corner = {bytes_.load_float(field::floats), bytes_.load_float(field::floats + 4)};
        const Point one = moved(corner);
        const Point other = moved({corner[0] + bytes_.load_float(field::floats + 8),
                                   corner[1] + bytes_.load_float(field::floats + 12)});
        for (const std::size_t axis : {0, 1}) {
            bytes_.store_float(field::floats + 4 * axis, std::min(one.at(axis), other.at(axis)));
            bytes_.store_float(field::floats + 8 + 4 * axis, std::abs(one.at(axis) - other.at(axis)));
        }
    }

    /// A composite region is a sequence of `size` floats: the kind of each segment, followed by its points.
    void move_path(std::size_t size) {
        // For the kinds move, line, quadratic curve, cubic curve and close.
        constexpr std::array points_of_segment = {1, 1, 2, 3, 0};
        for (std::size_t at = field::coordinates; at < field::coordinates + 4 * size && bytes_.is_valid();) {
            const double kind = bytes_.load_float(at);
            if (!(kind >= 0 && kind < points_of_segment.size())) return bytes_.invalidate();
            at += 4;
            for (int n = points_of_segment.at(static_cast<std::size_t>(kind)); n > 0; --n, at += 8)
                move_floats(at, at + 4);
        }
    }

    /// All x coordinates precede all y coordinates. The integer ones are relative to the bounding box, and
    /// may be followed by absolute ones as floats.
    void move_vertices() {
        const std::size_t short_count = bytes_.load(field::count, 2);
        const std::size_t count = short_count > 0 ? short_count : bytes_.load(field::floats, 4);
        if (count == 0 || !bytes_.has(field::coordinates, 4 * count)) return;
        const auto integer_at = [&](std::size_t n, std::size_t axis) {
            return field::coordinates + 2 * (axis * count + n);
        };
        const Point old_corner = {bytes_.load_integer(field::left), bytes_.load_integer(field::top)};
        std::vector<Point> points(count);
        Point low = {HUGE_VAL, HUGE_VAL};
        Point high = {-HUGE_VAL, -HUGE_VAL};
        for (std::size_t n = 0; n < count; ++n) {
            points[n] = moved({old_corner[0] + bytes_.load_integer(integer_at(n, 0)),
                               old_corner[1] + bytes_.load_integer(integer_at(n, 1))});
            low = {std::min(low[0], points[n][0]), std::min(low[1], points[n][1])};
            high = {std::max(high[0], points[n][0]), std::max(high[1], points[n][1])};
            if (has_floats_)
                move_floats(field::coordinates + 4 * (count + n), field::coordinates + 4 * (2 * count + n));
        }
        const Point corner = store_bounds(low, high);
        for (std::size_t n = 0; n < count; ++n) {
            for (const std::size_t axis : {0, 1})
                bytes_.store_integer(integer_at(n, axis), std::round(points[n].at(axis)) - corner.at(axis));
        }
        move_parameters();
    }

    /// An ellipse or a rotated rectangle is defined by an axis and one parameter. After non-uniform scaling
    /// these no longer describe it, so only its vertices are kept.
    void move_parameters() {
        if (subtype_ != RegionSubtype::ellipse && subtype_ != RegionSubtype::rotated_rectangle) return;
        if (scale(0) != scale(1)) return bytes_.store(field::subtype, 2, 0);
        move_two_points();
        if (subtype_ == RegionSubtype::rotated_rectangle)
            bytes_.store_float(field::parameter, bytes_.load_float(field::parameter) * scale(0));
    }

    RegionBytes bytes_;
    const PixelTransform& transform_;
    const RegionType type_;
    const RegionSubtype subtype_;
    const bool has_floats_;  ///< The region has sub-pixel coordinates: option bit 128, from version 222 on.
};

}  // namespace

bool detach_imagej_region(std::string& region, const ImagejPosition& position) {
    RegionBytes bytes(region);
    // A position of 0 means that the region applies to every page, channel, slice or frame.
    const auto take = [&](std::size_t at, std::int64_t wanted) {
        const auto found = static_cast<std::int32_t>(bytes.load(at, 4));
        bytes.store(at, 4, 0);
        return found <= 0 || found == wanted;
    };
    const std::size_t second = bytes.load(field::second_header, 4);
    return take(field::position, position.page) &&
           (second == 0 || (take(second + 4, position.channel) && take(second + 8, position.slice) &&
                            take(second + 12, position.frame)));
}

bool move_imagej_region(std::string& region, const PixelTransform& transform) {
    return RegionMover(region, transform).move();
}

}  // namespace pixweld::descriptions
