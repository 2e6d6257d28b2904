// GDAL's list of items, such as <Item name="SCALE" sample="0" role="scale">0.1</Item>. One that has a
// `sample` belongs to that band, and the others to the whole dataset.
#include <fmt/format.h>

#include "batch/tags/change.hpp"
#include "batch/tags/markup.hpp"
#include "core/formats.hpp"
#include "core/text.hpp"

namespace pixweld {
namespace {

class GdalFollower {
public:
    GdalFollower(const PageChange& change, bool converted)
        : change_(change), converted_(converted), keeps_units_(!converted && change.gain == 1) {}

    bool follow(XmlElement& item) {
        if (item.name != "Item") return true;
        const std::string_view name = item.attribute("name");
        const bool same_samples = change_.keeps_values() && keeps_units_ && !change_.moves() &&
                                  change_.input.nodata == change_.output.nodata;
        if (name.starts_with("STATISTICS_") && !same_samples) return false;
        const std::optional band = number_in(item.attribute("sample"));
        return band ? follow_band(item, *band) : follow_dataset(item);
    }

    /// For the bands that come from the same one as an earlier band.
    const std::string& repeated() const { return repeated_; }

private:
    bool drop(std::string_view what) {
        change_.findings.drop(fmt::format("{} in GDAL_METADATA", what), Cause::outdated);
        return false;
    }

    bool follow_dataset(XmlElement& item) {
        const std::string_view name = item.attribute("name");
        const std::string_view domain = item.attribute("domain");
        // The settings of the input's codec.
        if (domain == "IMAGE_STRUCTURE") return false;
        if (name == "NODATA_VALUES" && !(change_.keeps_values() && change_.keeps_channels && keeps_units_))
            return drop(name);
        if (!change_.moves()) return true;
        if (domain == "GEOLOCATION" || domain == "RPC" || domain == "TILING_SCHEME") return drop(domain);
        if (item.text && name == "EXIF_PixelXDimension") item.text = std::to_string(change_.output.width);
        if (item.text && name == "EXIF_PixelYDimension") item.text = std::to_string(change_.output.height);
        return true;
    }

    bool follow_band(XmlElement& item, double band) {
        const std::string role(item.attribute("role"));
        const std::string name = lower_case(item.attribute("name"));
        const bool gives_units = role == "scale" || role == "offset" || role == "unittype" || role == "rat" ||
                                 name == "scale_factor" || name == "add_offset";
        if (gives_units && !keeps_units_) return drop("the scales, offsets and units of bands");
        // The band was a palette's index.
        if (converted_ && change_.input.rgb && role != "description" && role != "colorinterp")
            return drop("the items of bands");
        if (item.attribute("domain") == "IMAGE_STRUCTURE") return false;

        std::vector<int> targets;
        for (int channel = 0; channel < std::ssize(change_.sources); ++channel) {
            const bool is_alpha = channel == alpha_index(change_.output.format);
            const bool was_alpha = band == alpha_index(change_.input.format);
            if (change_.sources[channel] == band && (role != "colorinterp" || is_alpha == was_alpha))
                targets.push_back(channel);
        }
        if (targets.empty()) {
            // A band that is left out takes its items along, but one that is mixed into another loses them.
            const bool mixes = std::ranges::count(change_.sources, -1) > 0;
            return mixes && role != "colorinterp" && !name.starts_with("statistics_") &&
                   drop("the items of mixed bands");
        }
        std::string& sample = std::ranges::find(item.attributes, "sample", &XmlAttribute::name)->value;
        for (; targets.size() > 1; targets.pop_back()) {
            sample = std::to_string(targets.back());
            if (item.text) repeated_ += markup_of(item, ">");
        }
        sample = std::to_string(targets.front());
        return true;
    }

    const PageChange& change_;
    bool converted_;
    bool keeps_units_;
    std::string repeated_;
};

}  // namespace

bool follow_gdal_metadata(Tag& tag, const PageChange& change) {
    GdalFollower follower(change, tag.describes == Tag::Describes::stored_samples);
    std::optional result = edit_xml(tag.string(), [&](XmlElement& item) { return follower.follow(item); });
    if (!result) return change.keeps_samples();
    if (const std::size_t end = result->rfind("</"); end != std::string::npos)
        result->insert(end, follower.repeated());
    tag.set_string(*result);
    return true;
}

}  // namespace pixweld
