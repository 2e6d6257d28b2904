// What a page's stored samples mean, and how they become those that the reader gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "codecs/findings.hpp"
#include "codecs/page.hpp"
#include "codecs/tiff/lab.hpp"
#include "codecs/tiff/ycbcr.hpp"

namespace pixweld::tiff {

/// A code is a stored sample, unpacked into a type that holds it but otherwise as it was.
struct Coding {
    enum class Model { direct, ycbcr, lab };

    int bits = 8;                      ///< Of a stored sample.
    int channels = 1;                  ///< Of a stored pixel.
    SampleType type = SampleType::u8;  ///< Of a code.
    Model model = Model::direct;
    Ycbcr ycbcr;
    LabEncoding lab = LabEncoding::cie;
    std::optional<double> nodata;  ///< A code.

    bool operator==(const Coding&) const = default;

    /// Whether codes are stored as their type has them.
    bool is_whole() const { return static_cast<std::size_t>(bits) == 8 * size_of(type); }

    /// Whether stored samples are already those that the reader gives.
    bool is_plain() const { return is_whole() && model == Model::direct; }

    /// Turns a row of `count` pixels from codes into what the reader gives, in place.
    void resolve(std::byte* pixels, std::int64_t count) const;

    /// Notes the nodata value that `page` has from its tags, which fills the blocks that a sparse file lacks.
    void follow_nodata(Page& page, Findings& findings);
};

}  // namespace pixweld::tiff
