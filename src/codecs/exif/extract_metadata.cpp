#include "codecs/exif/extract_metadata.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "codecs/descriptions.hpp"
#include "codecs/exif/catalog.hpp"
#include "codecs/exif/maker_note.hpp"

namespace pixweld::exif {
namespace {

using Entry = IfdReader::Entry;

constexpr std::uint32_t orientation_tag = 274, ycbcr_positioning_tag = 531;

/// Whether a Page holds this rational tag as one float. See Tag::fraction.
bool is_one_float(std::uint32_t number) {
    return number == Tag::x_resolution || number == Tag::y_resolution || number == Tag::x_position ||
           number == Tag::y_position;
}

/// IFD offsets point to data that is not copied, and a classic TIFF has no 64-bit integers.
bool is_copyable_type(int type) { return type != ifd_type && (type < long8_type || type > ifd8_type); }

/// The tag's first value, or -1 if its type is not one that is accepted for a number.
double first_number(const Tag& tag) {
    if (tag.type == Tag::floats) return tag.numbers<float>()[0];
    if (tag.type == Tag::doubles) return tag.numbers<double>()[0];
    if (tag.type == Tag::shorts) return tag.numbers<std::uint16_t>()[0];
    if (tag.type == Tag::longs) return tag.numbers<std::uint32_t>()[0];
    if (tag.type != Tag::rationals && tag.type != Tag::signed_rationals) return -1;
    const std::vector pair = tag.numbers<std::uint32_t>();
    return pair[1] == 0 ? 0 : static_cast<double>(pair[0]) / pair[1];
}

/// Converts a tag to the canonical type that a Page uses for it. Returns false if its value is invalid.
bool normalize(Tag& tag) {
    if (is_one_float(tag.number) || tag.number == Tag::resolution_unit) {
        const double value = first_number(tag);
        if (!(value >= 0 && value <= (tag.number == Tag::resolution_unit ? 0xffff : 0x1p32))) return false;
        if (tag.type == Tag::rationals)
            std::copy_n(tag.numbers<std::uint32_t>().begin(), 2, tag.fraction.begin());
        tag.type = is_one_float(tag.number) ? Tag::rationals : Tag::shorts;
        if (tag.type == Tag::rationals) tag.set_numbers(std::vector{static_cast<float>(value)});
        if (tag.type == Tag::shorts) tag.set_numbers<std::uint16_t>({static_cast<std::uint16_t>(value), 0});
    } else if (tag.number == Tag::xmp || tag.number == Tag::photoshop || tag.number == Tag::icc_profile) {
        if (size_of_type(tag.type) != 1) return false;
        tag.data.resize(tag.string().size());
        tag.count = static_cast<std::uint32_t>(tag.data.size());
        tag.type = tag.number == Tag::icc_profile ? Tag::undefined : Tag::bytes;
    } else if (tag.type == Tag::text || tag.number == Tag::description || tag.number == Tag::gdal_metadata) {
        if (size_of_type(tag.type) != 1) return false;
        const std::string_view content = tag.string();
        tag.set_string(std::string(content.substr(0, content.find_last_not_of('\0') + 1)));
        tag.type = Tag::text;
    }
    return true;
}

class MetadataExtractor {
public:
    MetadataExtractor(IfdReader& reader, Findings& findings, Origin origin)
        : reader_(reader), findings_(findings), origin_(origin) {}

    ExtractedMetadata run(const IfdReader::Ifd& directory) && {
        result_.exif.big_endian = reader_.variant().big_endian;
        std::set<std::uint32_t> seen;
        for (const Entry& entry : directory.entries) {
            // tifffile puts its shape in a second description.
            if (seen.insert(entry.number).second || entry.number == Tag::description) visit(entry);
        }
        mark_placeholder_resolution(result_.tags);
        return std::move(result_);
    }

private:
    /// Redeclares the entry as UNDEFINED, so that its bytes are read without being swapped.
    void treat_as_bytes(Entry& entry) const {
        if (entry.count >= reader_.size()) return;
        entry.count *= size_of_type(entry.type);
        entry.type = Tag::undefined;
    }

    void visit(Entry entry) {
        Exif& exif = result_.exif;
        if (entry.number == exif_ifd_tag) return read_child_ifd(entry, "EXIF", exif.camera);
        if (entry.number == gps_ifd_tag) return read_child_ifd(entry, "GPS", exif.gps);
        if (entry.number == orientation_tag) result_.orientation = reader_.number(entry);
        exif.states_orientation |= entry.number == orientation_tag;
        exif.has_ycbcr_positioning |= entry.number == ycbcr_positioning_tag;
        if (is_storage_tag(entry.number) || entry.count == 0) return;

        // Photoshop declares the IPTC record as LONG, but does not swap its bytes.
        if (entry.number == Tag::iptc) treat_as_bytes(entry);
        const auto drop = [&](Cause cause) {
            findings_.drop(name_of_tag(entry.number), cause, role_of_tag(entry.number));
        };
        if (!is_copyable_type(entry.type) || is_bound_to_file(entry.number) || has_uncopyable_layers(entry))
            return drop(Cause::unsupported);
        std::optional<Tag> tag = reader_.value(entry);
        if (!tag || !normalize(*tag)) return drop(Cause::damaged);
        const std::optional subject =
            origin_ == Origin::exif_block ? subject_in_block(*tag) : subject_of(*tag);
        if (!subject) return drop(Cause::unsupported);
        tag->name = name_of_tag(entry.number);
        tag->describes = *subject;
        tag->role = role_of_tag(entry.number);
        result_.tags.push_back(std::move(*tag));
    }

    /// Photoshop's layers are in their file's byte order, while the output is little-endian. Their size is
    /// limited because they are held in memory.
    bool has_uncopyable_layers(const Entry& entry) const {
        constexpr std::uint64_t max_bytes = 64 << 20;
        return entry.number == photoshop_layers && (reader_.variant().big_endian || entry.count > max_bytes);
    }

    /// Extends a maker note with the values that it points to, unless it is short enough to lie in its entry.
    void complete_note(const Entry& entry, Tag& note) {
        if (entry.count <= TiffVariant{.is_bigtiff = true}.offset_size()) return;
        // If the note was declared as text, the reader has added a final zero that the file may lack.
        note.data.resize(entry.count);
        const auto make = std::ranges::find(result_.tags, camera_make, &Tag::number);
        read_maker_note(reader_, reader_.offset(entry), make == result_.tags.end() ? "" : make->string(),
                        note, result_.exif);
    }

    /// Reads the Exif, GPS or Interoperability IFD that `pointer` points to into `tags`. `name` is for
    /// messages.
    void read_child_ifd(const Entry& pointer, const std::string& name, std::vector<Tag>& tags) {
        Exif& exif = result_.exif;
        const std::uint64_t offset = reader_.number(pointer);
        if (offset == 0) return;
        const IfdReader::Ifd directory = reader_.directory(offset);
        bool damaged = !directory.is_complete;
        std::set<std::uint32_t> seen;
        for (Entry entry : directory.entries) {
            const std::uint32_t number = entry.number;
            if (!seen.insert(number).second || is_storage_tag(number)) continue;
            if (number == interoperability_ifd_tag && &tags == &exif.camera) {
                read_child_ifd(entry, "EXIF interoperability", exif.interoperability);
                continue;
            }
            // A maker note is copied byte for byte, whatever type it declares.
            if (number == maker_note && size_of_type(entry.type) > 1 && is_copyable_type(entry.type))
                treat_as_bytes(entry);
            const bool is_pointer =
                number == exif_ifd_tag || number == gps_ifd_tag || number == interoperability_ifd_tag;
            std::optional<Tag> tag =
                is_pointer || !is_copyable_type(entry.type) ? std::nullopt : reader_.value(entry);
            // Some cameras pad an IFD with empty entries.
            damaged |= !tag && entry.count > 0;
            if (!tag) continue;
            if (number == maker_note && &tags == &exif.camera) complete_note(entry, *tag);
            tag->name = number == maker_note || number == user_comment
                            ? name_of_tag(number)
                            : name + " tag " + std::to_string(number);
            tags.push_back(std::move(*tag));
        }
        if (!damaged) return;
        findings_.drop("damaged part of its " + name, Cause::damaged,
                       &tags == &exif.interoperability ? Role::derived : Role::content);
    }

    IfdReader& reader_;
    Findings& findings_;
    const Origin origin_;
    ExtractedMetadata result_;
};

}  // namespace

ExtractedMetadata extract_metadata(IfdReader& reader, const IfdReader::Ifd& directory, Findings& findings,
                                   Origin origin) {
    return MetadataExtractor(reader, findings, origin).run(directory);
}

bool is_resolution(const Tag& tag) {
    return tag.number == Tag::x_resolution || tag.number == Tag::y_resolution ||
           tag.number == Tag::resolution_unit;
}

void mark_placeholder_resolution(std::vector<Tag>& tags) {
    constexpr std::uint16_t inch = 2, centimeter = 3;
    float x = 0, y = 0;
    std::optional<bool> has_unit;
    bool describes_unit = false;
    for (const Tag& tag : tags) {
        if (tag.number == Tag::x_resolution) x = tag.numbers<float>()[0];
        if (tag.number == Tag::y_resolution) y = tag.numbers<float>()[0];
        if (tag.number == Tag::resolution_unit) {
            const std::uint16_t unit = tag.numbers<std::uint16_t>()[0];
            has_unit = unit == inch || unit == centimeter;
        }
        // ImageJ names units that TIFF lacks, such as the micrometre, in its description.
        if (tag.number == Tag::description)
            describes_unit |= is_imagej(tag.string()) && has_substring(tag.string(), "\nunit=");
    }
    // The inch is TIFF's default unit, but no writer means 1 pixel an inch.
    if (x != y || (x > 0 && (describes_unit || has_unit.value_or(x != 1)))) return;
    for (Tag& tag : tags) {
        if (is_resolution(tag)) tag.role = Role::derived;
    }
}

std::vector<Tag> stored_tags(std::vector<Tag> tags, const Exif& exif) {
    for (Tag& tag : tags) {
        if (tag.number == Tag::resolution_unit) tag.set_numbers(std::vector{tag.numbers<std::uint16_t>()[0]});
        if (!is_one_float(tag.number)) continue;
        const float value = tag.numbers<float>()[0];
        auto [numerator, denominator] = tag.fraction;
        const bool exact =
            denominator != 0 && static_cast<float>(static_cast<double>(numerator) / denominator) == value;
        const std::array fraction = exact ? tag.fraction : fraction_of(value, 0x1p-24);
        tag.set_numbers(std::vector{fraction});
    }
    if (exif.states_orientation) tags.push_back(tag_of<std::uint16_t>(orientation_tag, Tag::shorts, {1}));
    if (exif.has_ycbcr_positioning)
        tags.push_back(tag_of<std::uint16_t>(ycbcr_positioning_tag, Tag::shorts, {1}));
    return tags;
}

std::array<std::uint32_t, 2> fraction_of(double value, double tolerance) {
    constexpr double largest = std::numeric_limits<std::uint32_t>::max();
    if (!(value > 0)) return {0, 1};
    value = std::min(value, largest);
    // Walks the convergents of the value's continued fraction.
    std::array<double, 2> before = {1, 0};
    std::array<double, 2> best = {std::floor(value), 1};
    for (double rest = value;
         std::abs(best[0] / best[1] - value) > value * tolerance && rest != std::floor(rest);) {
        rest = 1 / (rest - std::floor(rest));
        const std::array next = {std::floor(rest) * best[0] + before[0],
                                 std::floor(rest) * best[1] + before[1]};
        if (!(next[0] <= largest && next[1] <= largest)) break;
        before = std::exchange(best, next);
    }
    return {static_cast<std::uint32_t>(best[0]), static_cast<std::uint32_t>(best[1])};
}

}  // namespace pixweld::exif
