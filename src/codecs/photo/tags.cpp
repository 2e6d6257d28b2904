#include "codecs/photo/tags.hpp"

#include <fmt/format.h>

#include <cmath>

#include "codecs/exif/catalog.hpp"
#include "codecs/exif/exif.hpp"
#include "codecs/exif/extract_metadata.hpp"
#include "codecs/photo/bytes.hpp"
#include "codecs/photo/photoshop.hpp"
#include "codecs/photo/xmp.hpp"

namespace pixweld::photo {
namespace {

using Unit = Resolution::Unit;

void erase_tag(Page& page, std::uint32_t number) {
    std::erase_if(page.tags, [number](const Tag& tag) { return tag.number == number; });
}

void erase_resolution(Page& page) {
    for (const std::uint32_t number : {Tag::x_resolution, Tag::y_resolution, Tag::resolution_unit})
        erase_tag(page, number);
}

template <class Number>
void add_numbers(Page& page, std::uint32_t number, int type, const std::vector<Number>& values) {
    page.tags.push_back({.number = number, .type = type, .name = exif::name_of_tag(number)});
    page.tags.back().set_numbers(values);
}

/// Whether two resolutions differ by no more than rounding either to integers would explain.
bool nearly_equal(const Resolution& a, const Resolution& b) {
    const auto near = [&](double first, double second) {
        return std::abs(first * a.per_meter() - second * b.per_meter()) <=
               std::max(a.per_meter(), b.per_meter());
    };
    return near(a.x, b.x) && near(a.y, b.y);
}

}  // namespace

Tag opaque_tag(std::uint32_t number, std::string name, Tag::Describes describes, std::string_view bytes,
               Role role) {
    const std::span data = bytes_of(bytes);
    return {.number = number,
            .type = Tag::undefined,
            .count = static_cast<std::uint32_t>(data.size()),
            .data = {data.begin(), data.end()},
            .name = std::move(name),
            .describes = describes,
            .role = role};
}

void put_tag(Page& page, std::uint32_t number, std::string_view bytes, std::string name) {
    if (bytes.empty()) return;
    Tag tag = opaque_tag(number, name.empty() ? exif::name_of_tag(number) : std::move(name), {}, bytes);
    if (number == Tag::xmp || number == Tag::photoshop) {
        tag.type = Tag::bytes;
    } else if (number != Tag::icc_profile && number != Tag::iptc) {
        tag.type = Tag::text;
        tag.set_string(std::string(bytes));
    }
    tag.describes = exif::subject_of(tag).value_or(tag.describes);
    tag.role = exif::role_of_tag(number);
    erase_tag(page, number);
    page.tags.push_back(std::move(tag));
}

const Tag* find_tag(const Page& page, std::uint32_t number) {
    const auto found = std::ranges::find(page.tags, number, &Tag::number);
    return found == page.tags.end() ? nullptr : &*found;
}

std::string take_tag(Page& page, std::uint32_t number, std::size_t max_bytes) {
    const Tag* const tag = find_tag(page, number);
    if (tag == nullptr || tag->string().size() > max_bytes) return "";
    std::string bytes(tag->string());
    erase_tag(page, number);
    return bytes;
}

void put_photoshop(Page& page, std::string resources) {
    put_tag(page, Tag::iptc, take_iptc(resources));
    put_tag(page, Tag::photoshop, resources);
}

std::string take_photoshop(Page& page) {
    std::string resources = take_tag(page, Tag::photoshop);
    if (const std::string record = take_tag(page, Tag::iptc); !record.empty()) {
        take_iptc(resources);
        resources.insert(0, iptc_resource(record));
    }
    return resources;
}

void apply_xmp_orientation(Page& page) {
    const Tag* const packet = find_tag(page, Tag::xmp);
    if (packet != nullptr && !page.exif.states_orientation)
        page.orientation = xmp::orientation_in(packet->string());
}

std::optional<Resolution> Resolution::rounded(double factor, Unit new_unit, double max_value) const {
    const Resolution whole{std::round(x * factor), std::round(y * factor), new_unit};
    if (std::min(whole.x, whole.y) < 1 || std::max(whole.x, whole.y) > max_value) return std::nullopt;
    return whole;
}

Resolution Resolution::shape() const {
    constexpr double max_value = 65535;
    if (x == std::round(x) && y == std::round(y) && std::max(x, y) <= max_value) return {x, y};
    const auto [numerator, denominator] = exif::fraction_of(x / y, 1e-4);
    return std::min(numerator, denominator) > 0 && std::max(numerator, denominator) <= max_value
               ? Resolution{1.0 * numerator, 1.0 * denominator}
               : Resolution{};
}

std::optional<Resolution> resolution_of(const Page& page) {
    const Tag* const x = find_tag(page, Tag::x_resolution);
    const Tag* const y = find_tag(page, Tag::y_resolution);
    if (x == nullptr && y == nullptr) return std::nullopt;
    const Tag* const unit = find_tag(page, Tag::resolution_unit);
    const std::uint16_t code = unit != nullptr ? unit->numbers<std::uint16_t>().at(0) : 2;
    const Resolution resolution{(x != nullptr ? x : y)->numbers<float>().at(0),
                                (y != nullptr ? y : x)->numbers<float>().at(0),
                                code == 2 || code == 3 ? Unit{code} : Unit::none};
    const double product = resolution.x * resolution.y;
    return resolution.x > 0 && product > 0 && std::isfinite(product) ? std::optional(resolution)
                                                                     : std::nullopt;
}

void put_resolution(Page& page, Resolution stated, Findings& findings) {
    if (stated.x == 0 || stated.y == 0) return;
    const std::optional<Resolution> known = resolution_of(page);
    if (known && stated.unit == Unit::none) return;
    if (known && known->unit != Unit::none) {
        if (nearly_equal(*known, stated)) return;
        // Many programs write 72 or 96 pixels an inch when they do not know the resolution.
        const auto is_default = [](const Resolution& each) {
            return nearly_equal(each, {72, 72, Unit::inch}) || nearly_equal(each, {96, 96, Unit::inch});
        };
        if (is_default(stated)) return;
        const auto dots_per_inch = [](const Resolution& each) { return each.x * each.per_meter() * 0.0254; };
        if (!is_default(*known)) {
            findings.warn(
                fmt::format("its header says {:.4g} pixels an inch and its EXIF {:.4g}; the first is kept",
                            dots_per_inch(stated), dots_per_inch(*known)));
        }
    }
    erase_resolution(page);
    add_numbers<float>(page, Tag::x_resolution, Tag::rationals, {static_cast<float>(stated.x)});
    add_numbers<float>(page, Tag::y_resolution, Tag::rationals, {static_cast<float>(stated.y)});
    add_numbers<std::uint16_t>(page, Tag::resolution_unit, Tag::shorts,
                               {static_cast<std::uint16_t>(stated.unit), 0});
    exif::mark_placeholder_resolution(page.tags);
}

std::string take_exif(Page& page, bool exactly, std::size_t max_bytes, Findings& findings) {
    // A resolution alone would not produce a block, but an Orientation tag does.
    if (!exactly) page.exif.states_orientation = true;
    const std::vector block = exif::take_block(page, max_bytes, findings);
    erase_resolution(page);
    return std::string(view_of(block));
}

}  // namespace pixweld::photo
