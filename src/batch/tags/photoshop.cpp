// Photoshop's resources: each is "8BIM", a number, a name and data, big-endian and padded to even lengths.
#include "batch/tags/photographs.hpp"
#include "codecs/exif/directories.hpp"
#include "core/numbers.hpp"

namespace pixweld {

bool follow_photoshop(Tag& tag, const PageChange& change) {
    if (change.keeps_samples() && tag.describes != Tag::Describes::stored_samples) return true;
    // The caption, IPTC, the copyright flag, the address and IPTC's digest. The others include thumbnails,
    // paths, guides and a copy of the resolution.
    constexpr std::array<std::uint64_t, 5> lasting = {0x3f0, 0x404, 0x40a, 0x40b, 0x425};
    constexpr exif::Dialect order{.big_endian = true};
    constexpr std::size_t least_size = 12;
    std::vector<std::byte> kept;
    for (std::span<const std::byte> rest(tag.data); rest.size() >= least_size;) {
        const std::size_t head = 6 + round_up(1 + std::to_integer<std::size_t>(rest[6]), 2) + 4;
        if (head > rest.size() || order.load(rest.first(4)) != 0x3842494d) break;
        const std::size_t size = head + order.load(rest.subspan(head - 4, 4));
        if (size > rest.size()) break;
        if (std::ranges::count(lasting, order.load(rest.subspan(4, 2))) > 0) {
            kept.insert(kept.end(), rest.data(), rest.data() + size);
            kept.resize(round_up(kept.size(), 2));
        }
        rest = rest.subspan(std::min(round_up(size, 2), rest.size()));
    }
    if (kept.empty()) return false;
    if (kept.size() < tag.data.size())
        change.findings.drop("Photoshop's resources other than captions and rights", Cause::outdated);
    tag.set_numbers(kept);
    return true;
}

}  // namespace pixweld
