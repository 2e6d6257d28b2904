#include "codecs/tiff/lab.hpp"

#include <lcms2.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "core/fork_safety.hpp"

namespace pixweld::tiff {
namespace {

/// For 8 bits Little CMS interpolates in a table, as it does for other programs. That is too coarse for 16.
cmsHTRANSFORM make_lab_transform(bool is_16_bit) {
    using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
    const Profile lab(cmsCreateLab2Profile(nullptr), cmsCloseProfile);
    const Profile srgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
    if (!lab || !srgb) throw std::bad_alloc();
    cmsHTRANSFORM transform = cmsCreateTransform(lab.get(), is_16_bit ? TYPE_LabV2_16 : TYPE_LabV2_8,
                                                 srgb.get(), is_16_bit ? TYPE_RGB_16 : TYPE_RGB_8,
                                                 INTENT_PERCEPTUAL, is_16_bit ? cmsFLAGS_NOOPTIMIZE : 0);
    if (transform == nullptr) throw std::bad_alloc();
    return transform;
}

template <class Sample>
void convert_lab(Sample* pixels, int channels, std::int64_t count, LabEncoding encoding) {
    constexpr bool is_16_bit = sizeof(Sample) == 2;
    cmsHTRANSFORM transform = fork_safe_static([] { return make_lab_transform(is_16_bit); });
    const bool is_cie = encoding == LabEncoding::cie;
    const int sign = !is_cie ? 0 : is_16_bit ? 0x8000 : 0x80;
    std::array<std::array<Sample, 3>, 256> colors;
    for (std::int64_t first = 0; first < count; first += std::ssize(colors)) {
        const auto size = static_cast<cmsUInt32Number>(std::min(std::ssize(colors), count - first));
        Sample* const start = pixels + first * channels;
        for (std::size_t n = 0; n < size; ++n) {
            const Sample* const pixel = start + n * channels;
            // Little CMS is given the ICC encoding, in which a 16-bit white is 65280 rather than 65535.
            const int lightness = is_16_bit && is_cie ? (pixel[0] * 256 + 128) / 257 : pixel[0];
            colors[n] = {static_cast<Sample>(lightness), static_cast<Sample>(pixel[1] ^ sign),
                         static_cast<Sample>(pixel[2] ^ sign)};
        }
        cmsDoTransform(transform, colors.data(), colors.data(), size);
        for (std::size_t n = 0; n < size; ++n) std::ranges::copy(colors[n], start + n * channels);
    }
}

}  // namespace

void lab_to_srgb(std::byte* pixels, SampleType type, int channels, std::int64_t count, LabEncoding encoding) {
    if (type == SampleType::u8)
        return convert_lab(reinterpret_cast<std::uint8_t*>(pixels), channels, count, encoding);
    convert_lab(reinterpret_cast<std::uint16_t*>(pixels), channels, count, encoding);
}

}  // namespace pixweld::tiff
