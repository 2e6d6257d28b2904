#include "codecs/pnm/header.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <optional>

#include "codecs/raster.hpp"
#include "core/text.hpp"

namespace pixweld::pnm {
namespace {

constexpr std::size_t max_word = 256;
constexpr std::uint64_t max_maxval = 65535;

class HeaderParser {
public:
    HeaderParser(Cursor& cursor, AdjacentComment adjacent_comment)
        : cursor_(cursor), adjacent_comment_(adjacent_comment) {}

    Header parse() {
        cursor_.take();
        header_.kind = static_cast<char>(cursor_.take());
        if (cursor_.peek() == '\r') {
            cursor_.take();
            header_.starts_with_crlf = cursor_.peek() == '\n';
        }
        if (header_.kind == '7') {
            parse_pam();
        } else {
            header_.width = positive_integer("width");
            header_.height = positive_integer("height");
            header_.rgb = has_substring("36F", {&header_.kind, 1});
            header_.format.channels = header_.rgb ? 3 : 1;
            if (header_.is_float()) parse_scale();
            if (!header_.is_float() && !header_.is_bitmap()) parse_maxval();
        }
        raster::check_limits(header_.width, header_.height, header_.format.pixel_size());
        return std::move(header_);
    }

private:
    [[noreturn]] static void refuse(std::string_view problem) {
        throw FileError(fmt::format("damaged PNM header: {}", problem));
    }

    /// Reads the header's next token. `field_name` is for messages.
    std::string word(std::string_view field_name) {
        cursor_.skip_separators(header_.comments);
        std::string text;
        for (int symbol = cursor_.peek(); !is_space(symbol); symbol = cursor_.peek()) {
            if (symbol == Cursor::end)
                throw FileError(fmt::format("truncated PNM: it ends in its header, at the {}", field_name));
            if (symbol == '#' && adjacent_comment_ == AdjacentComment::ends_number) break;
            if (text.size() == max_word) refuse(fmt::format("the {} is too long", field_name));
            symbol == '#' ? cursor_.take_comment(header_.comments)
                          : text.push_back(static_cast<char>(cursor_.take()));
        }
        return text;
    }

    template <class Number>
    static std::optional<Number> number_in(std::string_view text) {
        if (text.starts_with('+')) text.remove_prefix(1);
        return parse_exactly<Number>(text);
    }

    std::uint64_t positive_integer(std::string_view field_name,
                                   std::uint64_t max_value = std::numeric_limits<std::uint64_t>::max()) {
        const std::string text = word(field_name);
        const std::uint64_t number = number_in<std::uint64_t>(text).value_or(0);
        if (number == 0)
            refuse(fmt::format("the {} is '{}', not a whole number above 0", field_name,
                               raster::printable_prefix(text)));
        if (number > max_value)
            throw FileError(
                fmt::format("its {}, {}, is past the limit of {}", field_name, number, max_value));
        return number;
    }

    void parse_maxval() {
        header_.maxval = static_cast<unsigned>(positive_integer("maxval", max_maxval));
        header_.format.type = header_.maxval > 255 ? SampleType::u16 : SampleType::u8;
    }

    void parse_scale() {
        const std::string text = word("scale");
        // Programs that print in their user's locale write -1,000000.
        std::string with_point = text;
        std::ranges::replace(with_point, ',', '.');
        const double scale = number_in<double>(with_point).value_or(0);
        if (scale == 0 || !std::isfinite(scale))
            refuse(fmt::format("the scale is '{}', not a finite number other than 0",
                               raster::printable_prefix(text)));
        header_.format.type = SampleType::f32;
        header_.scale = std::abs(scale);
        header_.order = scale < 0 ? std::endian::little : std::endian::big;
    }

    void parse_pam() {
        Format& format = header_.format;
        format.channels = 0;
        header_.maxval = 0;
        for (std::string key = word("ENDHDR"); key != "ENDHDR"; key = word("ENDHDR")) {
            if (key == "WIDTH") {
                header_.width = positive_integer("width");
            } else if (key == "HEIGHT") {
                header_.height = positive_integer("height");
            } else if (key == "DEPTH") {
                format.channels = static_cast<int>(positive_integer("depth", max_channels));
            } else if (key == "MAXVAL") {
                parse_maxval();
            } else if (key == "TUPLTYPE") {
                parse_tuple_type();
            } else if (key == "332") {
                throw FileError("XV thumbnails are not supported");
            } else {
                refuse(fmt::format("PAM has no field '{}'", raster::printable_prefix(key)));
            }
        }
        if (header_.width == 0 || header_.height == 0 || format.channels == 0 || header_.maxval == 0)
            refuse("PAM needs all of WIDTH, HEIGHT, DEPTH and MAXVAL");
        interpret_tuple_type();
    }

    /// The tuple type is the rest of the line. Several TUPLTYPE lines are concatenated.
    void parse_tuple_type() {
        std::string& type = header_.tuple_type;
        for (bool gap = true; cursor_.peek() != '\n' && cursor_.peek() != Cursor::end;) {
            const int symbol = cursor_.take();
            if (!is_space(symbol)) type.append(gap && !type.empty() ? " " : "") += static_cast<char>(symbol);
            if (type.size() > max_word) refuse("the tuple type is too long");
            gap = is_space(symbol);
        }
    }

    void interpret_tuple_type() {
        Format& format = header_.format;
        std::string& type = header_.tuple_type;
        if (type.starts_with("BLACKANDWHITE")) type.replace(0, 13, "GRAYSCALE");
        const int colors = type.starts_with("CMYK") ? 4 : type.starts_with("RGB") ? 3 : 1;
        if (format.channels >= colors) {
            format.cmyk = colors == 4;
            header_.rgb = colors == 3;
        }
        if (type.ends_with("_ALPHA") && format.channels > colors) {
            format.alpha = Alpha::straight;
            // Planes past those that a known type names have no stated meaning.
            const bool known = colors > 1 || type.starts_with("GRAYSCALE");
            if (known && format.channels > colors + 1) format.alpha_channel = colors;
        }
        if (type == tuple_type_of(format, header_.rgb)) type.clear();
    }

    Cursor& cursor_;
    const AdjacentComment adjacent_comment_;
    Header header_;
};

}  // namespace

Header read_header(Cursor& cursor, AdjacentComment adjacent_comment) {
    return HeaderParser(cursor, adjacent_comment).parse();
}

std::string tuple_type_of(const Format& format, bool rgb) {
    const int colors = format.cmyk ? 4 : rgb ? 3 : 1;
    const std::string name = format.cmyk ? "CMYK" : rgb ? "RGB" : "GRAYSCALE";
    if (alpha_index(format) == colors) return name + "_ALPHA";
    if (format.alpha != Alpha::none) return "BANDS_ALPHA";
    return colors > 1 || format.channels == 1 ? name : "";
}

}  // namespace pixweld::pnm
