#include "codecs/tiff/reading/microscopes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <map>

#include "core/text.hpp"

namespace pixweld::tiff {
namespace {

constexpr std::uint32_t metamorph_settings_tag = 33628, metamorph_wavelengths_tag = 33630,
                        metamorph_stage_tag = 33631, micro_manager_tag = 51123;

/// Reads values anywhere in a file, in its byte order. Bytes past its end read as zero.
struct FileValues {
    std::string text(std::uint64_t offset, std::size_t size) const {
        std::string bytes(size, '\0');
        if (offset < file.size()) file.read(offset, std::as_writable_bytes(std::span(bytes)));
        return bytes;
    }

    std::uint64_t number(std::uint64_t offset, std::size_t size = 4) const {
        const std::string bytes = text(offset, size);
        return variant.load(std::as_bytes(std::span(bytes)));
    }

    double fraction(std::uint64_t offset) const {
        const std::uint64_t denominator = number(offset + 4);
        return denominator == 0 ? 0 : static_cast<double>(number(offset)) / static_cast<double>(denominator);
    }

    const platform::File& file;
    exif::TiffVariant variant;
};

/// Sets the resolution from a pixel size in metres. Returns false if the size is implausible.
bool set_pixel_size(std::span<Page> planes, double width, double height) {
    const auto is_plausible = [](double size) { return size > 1e-11 && size < 1; };
    if (!is_plausible(width) || !is_plausible(height)) return false;
    constexpr std::uint16_t centimetres = 3;
    std::array tags = {
        exif::tag_of(Tag::x_resolution, Tag::rationals, std::vector{static_cast<float>(0.01 / width)}),
        exif::tag_of(Tag::y_resolution, Tag::rationals, std::vector{static_cast<float>(0.01 / height)}),
        exif::tag_of<std::uint16_t>(Tag::resolution_unit, Tag::shorts, {centimetres, 0})};
    for (Tag& tag : tags) {
        tag.name = "resolution";
        for (Page& plane : planes) {
            std::erase_if(plane.tags, [&](const Tag& old) { return old.number == tag.number; });
            plane.tags.push_back(tag);
        }
    }
    return true;
}

/// MetaMorph's counts are of records, not of values as in TIFF. Empty unless the tag has `words` LONGs for
/// each record.
std::vector<std::uint32_t> metamorph_records(IfdEntries& entries, std::uint32_t tag, std::uint64_t words) {
    if (!entries.has(tag) || entries.count(tag) > entries.reader().size()) return {};
    IfdEntries::Entry entry = *entries.find(tag);
    entry.type = Tag::longs;
    entry.count *= words;
    const std::optional<Tag> value = entries.reader().value(entry);
    return value ? value->numbers<std::uint32_t>() : std::vector<std::uint32_t>();
}

/// The length of `unit` in metres, or 0 if it is not a known length.
double metres_in(std::string_view unit) {
    const std::string name = lower_case(unit.substr(0, unit.find('\0')));
    if (name == "um" || name == "\xb5m" || name == "\xc2\xb5m" || name.starts_with("micro")) return 1e-6;
    return name == "nm" ? 1e-9 : name == "mm" ? 1e-3 : name == "cm" ? 1e-2 : 0;
}

/// The settings are pairs of a key and either a number or an offset.
void translate_metamorph_calibration(const FileValues& values, IfdEntries& entries, std::span<Page> planes,
                                     Findings& findings) {
    constexpr std::uint32_t is_calibrated = 3, pixel_width = 4, pixel_height = 5, unit = 6;
    constexpr std::uint64_t longest_unit = 32;
    const std::vector<std::uint32_t> pairs = metamorph_records(entries, metamorph_settings_tag, 2);
    std::map<std::uint32_t, std::uint64_t> settings = {{is_calibrated, 1}};
    for (std::size_t n = 0; n < pairs.size(); n += 2) {
        if (pairs[n] <= unit) settings[pairs[n]] = pairs[n + 1];
    }
    if (settings[is_calibrated] == 0 || !settings.contains(pixel_width)) return;
    const double metres =
        metres_in(values.text(settings[unit] + 4, std::min(values.number(settings[unit]), longest_unit)));
    if (!settings.contains(pixel_height) ||
        !set_pixel_size(planes, metres * values.fraction(settings[pixel_width]),
                        metres * values.fraction(settings[pixel_height])))
        findings.drop("MetaMorph calibration", Cause::unsupported);
}

/// MetaMorph's Julian days start at midnight. Empty if there is no such date.
std::string metamorph_time(std::int64_t day, std::uint32_t milliseconds) {
    constexpr std::int64_t unix_epoch = 2440587, max_days = 100'000;
    if (std::abs(day - unix_epoch) > max_days) return "";
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day - unix_epoch))};
    return fmt::format("{}-{:02}-{:02} {:02}:{:02}:{:02}.{:03}", static_cast<int>(date.year()),
                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                       milliseconds / 3'600'000, milliseconds / 60'000 % 60, milliseconds / 1000 % 60,
                       milliseconds % 1000);
}

/// Adds a line in the style of MetaMorph's own.
void add_line(std::string& description, std::string_view key, std::string_view value) {
    if (value.empty()) return;
    if (!description.empty() && !description.ends_with('\n')) description += "\r\n";
    description += fmt::format("{}: {}", key, value);
}

std::string quotient_text(double numerator, std::uint32_t denominator) {
    return denominator == 0 ? "" : fmt::format("{}", numerator / denominator);
}

/// A stack has one description, in which a zero byte ends the part of each plane.
void translate_metamorph_planes(IfdEntries& entries, std::span<Page> planes, Findings& findings) {
    const std::vector<std::uint32_t> records = metamorph_records(entries, metamorph_planes_tag, 6);
    const std::vector<std::uint32_t> wavelengths = metamorph_records(entries, metamorph_wavelengths_tag, 2);
    const auto whole = std::ranges::find(planes.front().tags, Tag::description, &Tag::number);
    const std::string all(whole == planes.front().tags.end() ? "" : whole->string());
    // MetaMorph's newer files have XML here, which states the same facts and would be broken by added lines.
    if (records.size() != 6 * planes.size() || all.starts_with('<'))
        return findings.drop("MetaMorph tags with times, Z distances and wavelengths", Cause::unsupported);
    if (whole != planes.front().tags.end()) planes.front().tags.erase(whole);
    const bool has_wavelengths = wavelengths.size() == 2 * planes.size();
    if (!has_wavelengths && entries.has(metamorph_wavelengths_tag))
        findings.drop("MetaMorph wavelengths", Cause::damaged);

    std::string_view rest = all;
    for (std::size_t plane = 0; plane < planes.size(); ++plane) {
        std::string text(plane + 1 < planes.size() ? rest.substr(0, rest.find('\0')) : rest);
        rest.remove_prefix(std::min(rest.size(), text.size() + 1));
        const std::span record = std::span(records).subspan(6 * plane, 6);
        add_line(text, "Z distance", quotient_text(static_cast<std::int32_t>(record[0]), record[1]));
        add_line(text, "Created", metamorph_time(record[2], record[3]));
        add_line(text, "Modified", metamorph_time(record[4], record[5]));
        if (has_wavelengths)
            add_line(text, "Wavelength", quotient_text(wavelengths[2 * plane], wavelengths[2 * plane + 1]));
        if (text.empty()) continue;
        Tag description{.number = Tag::description, .type = Tag::text};
        description.name = "description with the time, Z distance and wavelength of each plane";
        description.set_string(text);
        planes[plane].tags.push_back(std::move(description));
    }
    findings.warn(
        "the times, Z distances and wavelengths of its planes move from MetaMorph's tags to the descriptions "
        "of the pages");
}

/// Takes the pixel size, two doubles in metres, from CZ_LSMINFO, and reports the rest as dropped.
void translate_lsm_info(const FileValues& values, IfdEntries& entries, std::span<Page> planes,
                        Findings& findings) {
    constexpr std::uint64_t voxel_size_offset = 40;
    const std::uint64_t offset = entries.reader().offset(*entries.find(lsm_info_tag)) + voxel_size_offset;
    if (entries.count(lsm_info_tag) < voxel_size_offset + 16 ||
        !set_pixel_size(planes, std::bit_cast<double>(values.number(offset, 8)),
                        std::bit_cast<double>(values.number(offset + 8, 8))))
        findings.drop("pixel size", Cause::damaged);
    findings.drop(
        "Zeiss LSM information on the order of the planes, Z steps, times, channels and scan settings",
        Cause::unsupported);
}

}  // namespace

bool is_microscope_record(std::uint32_t tag) {
    return (tag >= metamorph_settings_tag && tag <= metamorph_stage_tag) || tag == lsm_info_tag;
}

void translate_microscope_records(const platform::File& file, IfdEntries& entries, std::span<Page> planes,
                                  Findings& findings) {
    if (std::ranges::none_of(entries.directory().entries, is_microscope_record, &IfdEntries::Entry::number))
        return;
    const FileValues values{file, entries.reader().variant()};
    if (entries.has(lsm_info_tag)) return translate_lsm_info(values, entries, planes, findings);
    translate_metamorph_calibration(values, entries, planes, findings);
    translate_metamorph_planes(entries, planes, findings);
    findings.drop("MetaMorph tags with stage positions and settings", Cause::unsupported);
}

// After the TIFF header come pairs of a magic number and an offset or a length. The first pair is for an
// index of the IFDs, which is derived data.
void report_micro_manager_blocks(const platform::File& file, IfdEntries& entries, Findings& findings) {
    if (!entries.has(micro_manager_tag)) return;
    constexpr std::uint64_t display_magic = 483765892, comments_magic = 99384722, summary_magic = 2355492;
    const FileValues values{file, entries.reader().variant()};
    const auto has_text = [&](std::uint64_t offset) {
        constexpr std::array blank = {"", "{}", "[]", "null", R"({"Summary":""})"};
        constexpr std::uint64_t longer_than_blank = 32;
        const std::string text =
            values.text(offset + 8, std::min(values.number(offset + 4), longer_than_blank));
        return offset > 0 && std::ranges::count(blank, text) == 0;
    };
    // NDTiff has only the summary, at a place that depends on its version.
    for (std::uint64_t position = 16; position <= 32; position += 4) {
        const std::uint64_t magic = values.number(position);
        if (magic == summary_magic && has_text(position))
            findings.drop("Micro-Manager summary metadata", Cause::unsupported);
        if (magic == display_magic && has_text(values.number(position + 4)))
            findings.drop("Micro-Manager display settings", Cause::unsupported);
        if (magic == comments_magic && has_text(values.number(position + 4)))
            findings.drop("Micro-Manager comments", Cause::unsupported);
    }
}

}  // namespace pixweld::tiff
