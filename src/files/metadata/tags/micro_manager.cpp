// Updates Micro-Manager's JSON for one plane. Times, stage positions and device settings are kept, and the
// few keys that describe the stored image are updated.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/formats.hpp"
#include "core/text.hpp"
#include "files/metadata/tags/coordinates.hpp"
#include "files/metadata/tags/tag_rules.hpp"

namespace pixweld {
namespace {

/// The JSON object of one plane. Micro-Manager writes some numbers as strings, so each value keeps its JSON
/// type when it is changed.
class PlaneRecord {
public:
    explicit PlaneRecord(std::string_view text) {
        // Writing JSON is recursive, so deep nesting could overflow the stack.
        constexpr int deepest = 32;
        bool is_too_deep = false;
        const auto watch = [&](int depth, nlohmann::json::parse_event_t /*event*/,
                               nlohmann::json& /*value*/) {
            is_too_deep |= depth > deepest;
            return !is_too_deep;
        };
        json_ = nlohmann::json::parse(text, watch, /*allow_exceptions=*/false);
        if (is_too_deep) json_ = nullptr;
    }

    explicit operator bool() const { return json_.is_object(); }

    /// The value of `key` as text. Empty if the key is missing, or holds neither a string nor a number.
    std::string get(const char* key) const {
        const auto found = json_.find(key);
        if (found == json_.end()) return "";
        return found->is_string() ? found->get<std::string>() : found->is_number() ? found->dump() : "";
    }

    /// Changes the value of `key`. A missing key is not added.
    void set(const char* key, const std::string& value) {
        const auto found = json_.find(key);
        if (found == json_.end()) return;
        nlohmann::json number = nlohmann::json::parse(value, nullptr, /*allow_exceptions=*/false);
        *found = found->is_number() && number.is_number() ? std::move(number) : nlohmann::json(value);
    }

    void erase(const char* key) { json_.erase(key); }
    std::string text() const { return json_.dump(); }

private:
    nlohmann::json json_;
};

/// Parses a list of exactly `count` numbers. Empty if `text` is anything else.
std::vector<double> separated_numbers(std::string_view text, char separator, std::size_t count) {
    std::vector<double> numbers;
    for (std::size_t start = 0, end = 0; start <= text.size() && numbers.size() <= count; start = end + 1) {
        end = std::min(text.find(separator, start), text.size());
        const std::optional number = parse_exactly<double>(text.substr(start, end - start));
        if (!number) return {};
        numbers.push_back(*number);
    }
    return numbers.size() == count ? numbers : std::vector<double>();
}

/// The ROI is the part of the sensor that the image shows, as "x-y-width-height".
void update_sensor_area(PlaneRecord& record, const PixelTransform& transform) {
    const std::vector area = separated_numbers(record.get("ROI"), '-', 4);
    if (area.empty()) return record.erase("ROI");
    const coordinates::VisibleArea visible(transform);
    const double across = area[2] / static_cast<double>(transform.input.width);
    const double down = area[3] / static_cast<double>(transform.input.height);
    record.set("ROI", fmt::format("{:.0f}-{:.0f}-{:.0f}-{:.0f}", area[0] + visible.corner[0] * across,
                                  area[1] + visible.corner[1] * down, visible.sides[0] * across,
                                  visible.sides[1] * down));
}

/// PixelSizeAffine is a matrix of two rows and three columns, which converts a displacement in pixels to one
/// of the stage.
void update_pixel_size(PlaneRecord& record, const PageChange& change) {
    const PixelTransform& transform = change.transform;
    if (const double size = parse_exactly<double>(record.get("PixelSizeUm")).value_or(0); size > 0) {
        // Micro-Manager supports only square pixels, and uses 0 for an unknown size.
        const std::optional step = coordinates::uniform_step(transform);
        record.set("PixelSizeUm", fmt::format("{:#.12g}", size * step.value_or(0)));
        if (!step)
            change.findings.drop("size of a pixel (Micro-Manager knows only square ones)", Cause::outdated);
    }
    const std::vector old = separated_numbers(record.get("PixelSizeAffine"), ';', 6);
    if (old.empty()) return record.erase("PixelSizeAffine");
    std::vector now = old;
    for (const std::size_t n : {0, 1, 3, 4}) {
        const PixelTransform::Axis& axis = transform.axes.at(n % 3);
        now[n] = old[n - n % 3 + axis.source] * axis.step + 0.0;
    }
    record.set("PixelSizeAffine", fmt::format("{}", fmt::join(now, ";")));
}

void update_pixel_type(PlaneRecord& record, const Page& output) {
    const Format& format = output.format;
    const std::size_t bits = 8 * size_of(format.type);
    const bool is_unsigned = format.type == SampleType::u8 || format.type == SampleType::u16;
    if (format.channels == 1 && (is_unsigned || format.type == SampleType::f32)) {
        record.set("PixelType", fmt::format("GRAY{}", bits));
    } else if (output.rgb && is_unsigned) {
        record.set("PixelType", fmt::format("RGB{}", 4 * bits));
    } else {
        record.erase("PixelType");
    }
    record.erase("IJType");
}

}  // namespace

bool update_micro_manager(Tag& tag, const PageChange& change) {
    const bool same_channels = change.keeps_type() && change.keeps_channels;
    if (!change.moves() && same_channels && change.keeps_levels()) return true;
    const std::string_view text = tag.string();
    PlaneRecord record(text.substr(0, text.find('\0')));
    if (!record) return !change.moves() && same_channels;
    if (change.moves()) {
        record.set("Width", std::to_string(change.output.width));
        record.set("Height", std::to_string(change.output.height));
        update_sensor_area(record, change.transform);
        update_pixel_size(record, change);
    }
    if (!same_channels) update_pixel_type(record, change.output);
    // Viewers display values from 0 to 2^BitDepth, so a stale BitDepth would clip the display.
    if (!change.keeps_levels() || !change.keeps_type()) {
        const Format& format = change.output.format;
        record.set("BitDepth", std::to_string(format.bits > 0 ? format.bits
                                                              : 8 * static_cast<int>(size_of(format.type))));
    }
    tag.type = Tag::text;
    tag.set_string(record.text());
    return true;
}

}  // namespace pixweld
