// Updates ImageJ's metadata. Its description consists of `key=value` lines. The pixel size is not among them,
// but in the TIFF resolution tags.
#include "files/metadata/descriptions/imagej.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <set>

#include "core/formats.hpp"
#include "core/text.hpp"
#include "files/metadata/descriptions/rules.hpp"
#include "files/metadata/tags/text_numbers.hpp"

namespace pixweld::descriptions {
namespace {

/// The `key=value` lines of the description, in their original order.
class DescriptionLines {
public:
    explicit DescriptionLines(std::string_view text) {
        while (!text.empty()) {
            lines_.emplace_back(text.substr(0, text.find('\n')));
            text.remove_prefix(std::min(lines_.back().size() + 1, text.size()));
        }
    }

    std::optional<std::string> text(std::string_view key) const {
        const auto line = std::ranges::find(lines_, key, key_of_line);
        if (line == lines_.end() || !has_substring(*line, "=")) return std::nullopt;
        return std::string(without_blanks(std::string_view(*line).substr(line->find('=') + 1)));
    }

    std::optional<double> number(std::string_view key) const { return number_in(text(key).value_or("")); }

    /// The length of the stack axis that `key` names, which is 1 by default.
    std::int64_t count(std::string_view key) const {
        return static_cast<std::int64_t>(std::clamp(number(key).value_or(1), 1.0, 1e9));
    }

    void set_text(std::string_view key, std::string_view value) {
        const auto line = std::ranges::find(lines_, key, key_of_line);
        (line == lines_.end() ? lines_.emplace_back() : *line) = fmt::format("{}={}", key, value);
    }

    void set(std::string_view key, double value) {
        if (number(key) != value) set_text(key, fmt::format("{}", value + 0.0));
    }

    /// Removes the lines with these keys. Returns whether there were any.
    bool remove(std::initializer_list<std::string_view> keys) {
        const auto is_named = [&](const std::string& line) {
            return std::ranges::count(keys, key_of_line(line)) > 0;
        };
        return std::erase_if(lines_, is_named) > 0;
    }

    std::string joined() const { return fmt::format("{}\n", fmt::join(lines_, "\n")); }

private:
    static std::string_view key_of_line(std::string_view line) {
        return without_blanks(line.substr(0, line.find('=')));
    }

    std::vector<std::string> lines_;
};

/// Updates the description and the binary entries together, because both hold display ranges and positions.
class ImagejUpdater {
public:
    ImagejUpdater(DescriptionLines& lines, std::vector<ImagejEntry>& entries, const PageStack& stack,
                  bool values_were_converted)
        : lines_(lines),
          entries_(entries),
          stack_(stack),
          change_(stack.changes.front()),
          values_were_converted_(values_were_converted) {}

    void update() {
        // Some programs save a single image of a stack with the description of the whole stack.
        if (stack_.stored.size() == 1 && lines_.count("images") > change_.input.format.channels)
            remove_stack_keys();
        if (!stack_.is_whole()) keep_one_page();
        update_channels();
        update_display_ranges();
        update_calibration();
        update_geometry();
        // ImageJ would redraw a plot from its data, overwriting the result of the steps.
        if (!all_pages([](const PageChange& change) { return change.keeps_samples(); }) && remove("plot"))
            stack_.findings().drop("data of its plot (ImageJ)", Cause::outdated);
        std::erase_if(entries_, [](const ImagejEntry& entry) { return entry.blocks.empty(); });
    }

private:
    template <class Predicate>
    bool all_pages(Predicate holds) const {
        return std::ranges::all_of(stack_.changes, holds);
    }

    bool remove(std::string_view kind) {
        return std::erase_if(entries_, [&](const ImagejEntry& entry) { return entry.kind == kind; }) > 0;
    }

    void remove_stack_keys() {
        lines_.remove({"images", "channels", "slices", "frames", "hyperstack", "mode", "loop", "order"});
    }

    /// Whether the key "channels" counts the samples of a pixel, as in files from Bio-Formats, instead of
    /// pages.
    bool channels_are_samples() const {
        const int samples = change_.input.format.channels;
        return samples > 1 && lines_.count("channels") == samples &&
               std::ssize(stack_.stored) == lines_.count("slices") * lines_.count("frames");
    }

    /// Keeps only the lookup tables and display ranges of `channels`. If one of these channels has none, all
    /// are removed.
    void select_channels(const std::vector<std::int64_t>& channels) {
        constexpr std::size_t range_size = 2 * sizeof(double);
        for (ImagejEntry& entry : entries_) {
            const bool is_ranges = entry.kind == "rang" && !entry.blocks.empty();
            if (!is_ranges && entry.kind != "luts") continue;
            const std::size_t known = is_ranges ? entry.blocks[0].size() / range_size : entry.blocks.size();
            std::vector<std::string> blocks;
            for (const std::int64_t channel : channels) {
                const auto n = static_cast<std::size_t>(channel);
                if (n >= known) break;
                blocks.push_back(is_ranges ? entry.blocks[0].substr(n * range_size, range_size)
                                           : entry.blocks[n]);
            }
            if (blocks.size() < channels.size()) blocks.clear();
            if (is_ranges && !blocks.empty()) blocks = {fmt::format("{}", fmt::join(blocks, ""))};
            entry.blocks = std::move(blocks);
        }
        // The description's "min" and "max" repeat the display range of the first channel.
        if (channels.front() == 0) return;
        lines_.remove({"min", "max"});
        const auto ranges = std::ranges::find(entries_, "rang", &ImagejEntry::kind);
        if (ranges == entries_.end() || ranges->blocks.empty()) return;
        std::array<double, 2> range = {};
        std::memcpy(range.data(), ranges->blocks[0].data(), range_size);
        lines_.set("min", range[0]);
        lines_.set("max", range[1]);
    }

    /// Reduces the stack's metadata to what applies to the one page that is written.
    void keep_one_page() {
        const auto page = static_cast<std::int64_t>(stack_.first_written);
        const std::int64_t channels = channels_are_samples() ? 1 : lines_.count("channels");
        const std::int64_t slices = lines_.count("slices");
        const ImagejPosition position{page + 1, page % channels + 1, page / channels % slices + 1,
                                      page / channels / slices + 1};
        if (channels > 1) select_channels({position.channel - 1});
        if (const std::optional origin = lines_.number("zorigin"))
            lines_.set("zorigin", *origin - static_cast<double>(position.slice - 1));
        remove_stack_keys();
        for (ImagejEntry& entry : entries_) {
            const bool is_region = entry.kind == "roi " || entry.kind == "over";
            if (!is_region && entry.kind != "labl") continue;
            std::vector<std::string> kept;
            for (std::size_t n = 0; n < entry.blocks.size(); ++n) {
                if (is_region ? detach_imagej_region(entry.blocks[n], position) : n == stack_.first_written)
                    kept.push_back(std::move(entry.blocks[n]));
            }
            entry.blocks = std::move(kept);
        }
    }

    void update_channels() {
        const int samples = change_.output.format.channels;
        if (change_.keeps_channels && samples == change_.input.format.channels) return;
        if (channels_are_samples() && !change_.sources.empty()) {
            select_channels({change_.sources.begin(), change_.sources.end()});
            lines_.set("channels", samples);
            if (lines_.text("images") && lines_.count("images") != std::ssize(stack_.stored))
                lines_.set("images", static_cast<double>(std::ssize(stack_.stored) * samples));
        } else if (samples > 1 && change_.input.format.channels == 1) {
            // ImageJ displays colour pages without lookup tables.
            lines_.remove({"mode"});
            remove("rang");
            if (remove("luts")) stack_.findings().drop("lookup tables (ImageJ)", Cause::requested);
        }
    }

    /// Whether the steps affect the values of every page by at most `effect`, and all pages have the same
    /// gain.
    bool affects_values_at_most(ValueEffect effect) const {
        return !values_were_converted_ && all_pages([&](const PageChange& change) {
            return change.values <= effect && change.gain == change_.gain;
        });
    }

    /// If pages are channels and the levels of only some channels change, returns these channels. Otherwise
    /// empty.
    std::set<std::size_t> channels_changed_alone() const {
        const auto channels = static_cast<std::size_t>(lines_.count("channels"));
        if (values_were_converted_ || channels_are_samples()) return {};
        std::set<std::size_t> changed;
        for (std::size_t page = 0; page < stack_.changes.size(); ++page) {
            if (!stack_.changes[page].keeps_levels()) changed.insert(page % channels);
        }
        return changed.size() < std::min(channels, stack_.changes.size()) ? changed : std::set<std::size_t>();
    }

    /// The list must have a range for every channel, so one cannot simply be removed. Integers get the range
    /// of their type, and floats get 0 to 0, which ImageJ treats as unset.
    void reset_display_range(std::size_t channel) {
        if (channel == 0) lines_.remove({"min", "max"});
        const SampleType type = change_.output.format.type;
        const std::array<double, 2> range = {0, size_of(type) == 1                      ? 255.0
                                                : size_of(type) == 2 && !is_float(type) ? 65535.0
                                                                                        : 0.0};
        for (ImagejEntry& entry : entries_) {
            if (entry.kind != "rang" || entry.blocks.empty()) continue;
            std::string& levels = entry.blocks.front();
            if (channel < levels.size() / sizeof(range))
                std::memcpy(&levels[channel * sizeof(range)], range.data(), sizeof(range));
        }
    }

    /// ImageJ computes a missing display range from the samples, so dropping one is not reported.
    void update_display_ranges() {
        if (const std::set changed = channels_changed_alone(); !changed.empty()) {
            for (const std::size_t channel : changed) reset_display_range(channel);
            return;
        }
        if (!affects_values_at_most(ValueEffect::keeps)) {
            lines_.remove({"min", "max"});
            remove("rang");
        }
        if (change_.gain == 1) return;
        for (const std::string_view key : {"min", "max"}) {
            if (const std::optional level = lines_.number(key)) lines_.set(key, *level * change_.gain);
        }
        for (ImagejEntry& entry : entries_) {
            if (entry.kind != "rang" || entry.blocks.empty()) continue;
            std::string& levels = entry.blocks.front();
            for (std::size_t at = 0; at + sizeof(double) <= levels.size(); at += sizeof(double)) {
                double level = 0;
                std::memcpy(&level, &levels[at], sizeof(level));
                level *= change_.gain;
                std::memcpy(&levels[at], &level, sizeof(level));
            }
        }
    }

    /// The key "cf" selects the function that converts stored values to the unit "vunit". Functions 0 to 3
    /// are polynomials with the coefficients c0 to c4.
    void update_calibration() {
        const bool keeps_unit = affects_values_at_most(ValueEffect::shifts);
        if (keeps_unit && change_.gain == 1) return;
        const double function = lines_.number("cf").value_or(-1);
        // ImageJ applies a calibration function only to 8-bit and 16-bit integers.
        if (keeps_unit && function >= 0 && function <= 3 && change_.output.format.pixel_size() <= 2) {
            for (int power = 1; power <= 4; ++power) {
                const std::string key = fmt::format("c{}", power);
                if (const std::optional factor = lines_.number(key))
                    lines_.set(key, *factor / std::pow(change_.gain, power));
            }
            return;
        }
        const bool is_default_unit =
            !lines_.text("cf") && lower_case(lines_.text("vunit").value_or("")) == "gray value";
        if (!lines_.remove({"cf", "c0", "c1", "c2", "c3", "c4", "c5", "vunit", "zeroclip"}) ||
            is_default_unit)
            return;
        // If some pages keep their units, they lose a calibration that was still valid, which the user did
        // not request.
        const bool changes_only_some_pages =
            !all_pages([](const PageChange& change) { return !change.keeps_units(); });
        stack_.findings().drop("calibration of values (ImageJ)",
                               changes_only_some_pages ? Cause::outdated : Cause::requested);
    }

    void update_geometry() {
        const PixelTransform& transform = change_.transform;
        const bool pages_move_alike =
            all_pages([&](const PageChange& change) { return change.transform.axes == transform.axes; });
        if (pages_move_alike && !change_.moves()) return;
        if (!pages_move_alike) {
            if (lines_.remove({"xorigin", "yorigin"}))
                stack_.findings().drop("origin (ImageJ)", Cause::outdated);
        } else if (lines_.text("xorigin") || lines_.text("yorigin")) {
            const std::array origin = {lines_.number("xorigin").value_or(0),
                                       lines_.number("yorigin").value_or(0)};
            lines_.set("xorigin", transform.axes[0].to_result(origin.at(transform.axes[0].source)));
            lines_.set("yorigin", transform.axes[1].to_result(origin.at(transform.axes[1].source)));
        }
        const std::optional across = lines_.text("unit");
        const std::optional down = lines_.text("yunit");
        if (transform.is_transposed() && across && down) {
            lines_.set_text("unit", *down);
            lines_.set_text("yunit", *across);
            if (!lines_.text("zunit")) lines_.set_text("zunit", *across);
        }
        for (ImagejEntry& entry : entries_) {
            if (entry.kind != "roi " && entry.kind != "over") continue;
            std::vector<std::string> kept;
            for (std::string& region : entry.blocks) {
                if (pages_move_alike && move_imagej_region(region, transform)) {
                    kept.push_back(std::move(region));
                } else {
                    stack_.findings().drop(
                        entry.kind == "over" ? "complete overlay (ImageJ)" : "selection (ImageJ)",
                        Cause::outdated);
                }
            }
            entry.blocks = std::move(kept);
        }
    }

    DescriptionLines& lines_;
    std::vector<ImagejEntry>& entries_;
    const PageStack& stack_;
    const PageChange& change_;  ///< The change to the first page that is written.
    /// A palette was expanded or the polarity inverted, so the values differ from ImageJ's whatever the steps
    /// do.
    const bool values_were_converted_;
};

}  // namespace

void update_imagej(std::vector<Tag>& tags, const PageStack& stack) {
    // Readers treat all pages of a file that has an ImageJ description as one uniform stack.
    if (stack.has_mixed_pages()) {
        stack.findings().drop("ImageJ description (its pages would differ in size or type)", Cause::outdated);
        return tags.clear();
    }
    const auto description = std::ranges::find(tags, Tag::description, &Tag::number);
    const auto sizes = std::ranges::find(tags, Tag::imagej_sizes, &Tag::number);
    const auto metadata = std::ranges::find(tags, Tag::imagej_metadata, &Tag::number);
    const bool has_description = description != tags.end();

    std::vector<ImagejEntry> entries;
    if (metadata != tags.end()) {
        std::optional found = sizes != tags.end() ? read_imagej_entries(*sizes, *metadata) : std::nullopt;
        if (!found) stack.findings().drop("labels, lookup tables or overlays (ImageJ)", Cause::damaged);
        if (found) entries = std::move(*found);
    }
    DescriptionLines lines(has_description ? description->string() : "");
    const PageChange& change = stack.changes.front();
    const bool values_were_converted =
        (change.input.palette && change.output.format.channels != change.input.format.channels) ||
        change.input.storage.white_is_zero != change.output.storage.white_is_zero;
    ImagejUpdater(lines, entries, stack, values_were_converted).update();

    if (has_description) description->set_string(lines.joined());
    if (entries.empty()) {
        std::erase_if(tags, [](const Tag& tag) { return tag.number != Tag::description; });
    } else {
        write_imagej_entries(entries, *sizes, *metadata);
    }
}

}  // namespace pixweld::descriptions
