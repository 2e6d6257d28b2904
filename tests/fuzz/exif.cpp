// The fuzz target for EXIF blocks: whatever is read must survive being written and read again.
#include "codecs/exif/exif.hpp"

#include <algorithm>

#include "codecs/exif/ifd.hpp"
#include "fuzz/targets.hpp"

namespace fuzz {
namespace {

/// Maker notes' bytes are not compared: each reading gathers a note anew, with whatever bytes then surround
/// it.
bool same_directory(const std::vector<pixweld::Tag>& a, const std::vector<pixweld::Tag>& b) {
    return std::ranges::is_permutation(a, b, [](const pixweld::Tag& one, const pixweld::Tag& other) {
        return one.number == other.number && one.type == other.type &&
               (one.number == pixweld::exif::maker_note || one.data == other.data);
    });
}

}  // namespace

bool exif(std::string_view input) {
    constexpr std::size_t jpeg_room = 65527;  // The most EXIF data that fits in one JPEG segment.
    pixweld::Page page;
    pixweld::Findings findings;
    pixweld::exif::read_block(std::as_bytes(std::span(input)), page, findings);
    const bool accepted = findings.empty();
    require(page.orientation >= 1 && page.orientation <= 8, "the orientation is one of the eight");
    page.orientation = 1;

    pixweld::Page truncated = page;
    const std::size_t room = input.size() / 2;
    require(pixweld::exif::take_block(truncated, room, findings).size() <= room, "a block keeps to its room");

    findings = {};
    const pixweld::Exif before = page.exif;
    const std::vector<std::byte> block = pixweld::exif::take_block(page, jpeg_room, findings);
    if (block.empty() || !findings.empty()) return accepted;
    pixweld::Page again;
    pixweld::exif::read_block(block, again, findings);
    require(again.orientation == 1, "the orientation is reset");
    require(same_directory(before.camera, again.exif.camera) && same_directory(before.gps, again.exif.gps) &&
                same_directory(before.interoperability, again.exif.interoperability),
            "the directories come back");
    require(!findings.empty() || before.maker_note_layout ||
                pixweld::exif::take_block(again, jpeg_room, findings) == block,
            "the block comes back");
    return accepted;
}

}  // namespace fuzz
