#include "files/facade/plain_images.hpp"

#include <fmt/format.h>

#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "core/samples.hpp"
#include "files/policy/format_choice.hpp"
#include "pixweld/pipeline.hpp"

namespace pixweld {

Format plain_format(const Format& format) {
    Format plain = without_padding(format);
    plain.planar = false;
    plain.order = ChannelOrder::rgb;
    if (alpha_index(format) == 0) plain.alpha_channel = -1;
    if (format.packing == nullptr) return plain;
    const int bits = format.packing->bits;
    return {.type = format.type, .channels = format.channels, .bits = bits > 8 && bits < 16 ? bits : 0};
}

Image plain_copy(const ConstView& frame, int threads) {
    Image plain(frame.width, frame.height, plain_format(frame.format));
    Pipeline().run(frame, plain.view(), {.device = Device::cpu(), .threads = threads});
    return plain;
}

std::vector<std::string> pixel_as_text(const ConstView& image) {
    const SampleType type = image.format.type;
    const std::optional<NodataRange> nodata = nodata_range(image.format);
    std::vector<std::string> samples;
    for (std::size_t at = 0; at < image.format.pixel_size(); at += size_of(type)) {
        double value = 0;
        load_samples(type, bytes_at(image.data) + at, {&value, 1});
        if (nodata && nodata->contains(value)) {
            samples.emplace_back("nodata");
        } else {
            samples.push_back(is_wide(type) ? fmt::format("{}", value)
                                            : fmt::format("{}", static_cast<float>(value)));
        }
    }
    return samples;
}

std::string describe_samples(const Format& format) {
    if (format.packing != nullptr) return std::string(format.packing->name);
    return fmt::format("{} × {}{}{}", format.channels, type_name(format), format.cmyk ? " CMYK" : "",
                       format.alpha == Alpha::none ? "" : " with alpha");
}

}  // namespace pixweld
