// The differences between camera makers' maker notes: how each is recognised, and which of its tags point to
// nested IFDs or to previews. Only maker_note.cpp uses it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "core/text.hpp"

namespace pixweld::exif {

/// Makers that share a layout share a value.
enum class Maker { other, canon, nikon, olympus, pentax, ricoh, sigma, sony };

/// Recognises the maker by the note's signature, or else by `make`, the value of the Make tag.
inline Maker maker_of(std::string_view note, std::string_view make) {
    using enum Maker;
    constexpr auto signatures = std::to_array<std::pair<std::string_view, Maker>>({
        {"canon", canon},   {"nikon", nikon},     {"olymp", olympus},  {"om system", olympus},
        {"epson", olympus}, {"minol", olympus},   {"konica", olympus}, {"camer", olympus},
        {"premi", olympus}, {"sony pi", olympus}, {"sony", sony},      {"aoc", pentax},
        {"pentax", pentax}, {"asahi", pentax},    {"qvc", pentax},     {"dci", pentax},
        {"ricoh", ricoh},   {"sigma", sigma},     {"foveon", sigma},
    });
    if (note.starts_with({"RICOH\0II", 8}) || note.starts_with({"RICOH\0MM", 8})) return pentax;
    for (const std::string& text : {lower_case(note.substr(0, 16)), lower_case(make)}) {
        for (const auto& [signature, maker] : signatures) {
            if (text.starts_with(signature)) return maker;
        }
    }
    return other;
}

/// Whether the note's signature implies that offsets count from the start of the note.
inline bool counts_from_note(std::string_view note) {
    using namespace std::string_view_literals;
    constexpr std::array signatures = {"OLYMPUS\0"sv, "OM SYSTEM"sv, "FUJIFILM"sv,
                                       "GENERALE"sv,  "Apple iOS"sv, "PENTAX \0"sv,
                                       "RICOH\0II"sv, "RICOH\0MM"sv, "MOT\0"sv};
    return std::ranges::any_of(signatures,
                               [note](std::string_view signature) { return note.starts_with(signature); });
}

/// Whether a tag of the note's first IFD points to a nested IFD.
inline bool points_to_ifd(Maker maker, std::uint32_t number) {
    constexpr std::array<std::uint32_t, 8> olympus = {0x2010, 0x2020, 0x2030, 0x2031,
                                                      0x2040, 0x2050, 0x3000, 0x4000};
    return (maker == Maker::nikon && (number == 0x11 || number == 0xe10)) ||
           (maker == Maker::olympus && std::ranges::count(olympus, number) > 0) ||
           (maker == Maker::sony && number == 0xb028);
}

/// The tags that give a preview's offset and length.
struct PreviewTags {
    Maker maker;
    std::uint32_t directory;  ///< The tag that points to their IFD, or 0 for the first IFD.
    std::uint32_t start;
    std::uint32_t length;
    std::uint32_t valid = 0;  ///< The tag that flags the preview as present, if the maker has one.
};

inline constexpr auto preview_tags = std::to_array<PreviewTags>({
    {Maker::nikon, 0x11, 0x201, 0x202},
    {Maker::olympus, 0, 0x88, 0x89},
    {Maker::olympus, 0, 0xf04, 0xf05},
    {Maker::olympus, 0, 0x1036, 0x1037, 0x1035},
    {Maker::olympus, 0x2020, 0x101, 0x102, 0x100},
    {Maker::pentax, 0, 0x4, 0x3},
    {Maker::sigma, 0, 0x1a, 0x1b},
    {Maker::sigma, 0, 0x1c, 0x1d},
    {Maker::sony, 0xb028, 0x88, 0x89},
});

/// Whether the tag's own value is a preview, even if it lies beyond the EXIF block and cannot be examined.
inline bool holds_preview(Maker maker, std::uint32_t number) {
    return (maker == Maker::sony && number == 0x2001) || (maker == Maker::pentax && number == 0x2000) ||
           (maker == Maker::olympus && (number == 0x81 || number == 0x100 || number == 0x280));
}

}  // namespace pixweld::exif
