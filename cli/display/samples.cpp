#include "display/samples.hpp"

#include <fmt/format.h>

#include "codecs/raster.hpp"
#include "core/nodata.hpp"
#include "files/policy/format_choice.hpp"
#include "pixweld/device/formats/samples.hpp"

namespace pixweld::cli {
namespace {

double sample_value(const std::byte* sample, SampleType type) {
    using raster::load;
    switch (type) {
        case SampleType::u8: return load<std::uint8_t>(sample);
        case SampleType::i8: return load<std::int8_t>(sample);
        case SampleType::u16: return load<std::uint16_t>(sample);
        case SampleType::i16: return load<std::int16_t>(sample);
        case SampleType::u32: return load<std::uint32_t>(sample);
        case SampleType::i32: return load<std::int32_t>(sample);
        case SampleType::f16: return device::F16::decode(load<std::uint16_t>(sample));
        case SampleType::f32: return load<float>(sample);
        case SampleType::f64: break;
    }
    return load<double>(sample);
}

}  // namespace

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

std::vector<std::string> spell_pixel(const ConstView& image) {
    const SampleType type = image.format.type;
    const std::optional<NodataRange> nodata = nodata_range(image.format);
    std::vector<std::string> samples;
    for (std::size_t at = 0; at < image.format.pixel_size(); at += size_of(type)) {
        const double value = sample_value(bytes_at(image.data) + at, type);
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

}  // namespace pixweld::cli
