#include "cpu/pointwise/packer.hpp"

#include <algorithm>
#include <cstring>

#include "core/numbers.hpp"
#include "cpu/pointwise/pointwise_engine.hpp"

namespace pixweld::cpu {
namespace {

constexpr std::size_t shuffle_size = sizeof(Shuffle::Indices);
constexpr std::uint8_t no_byte = 128;  ///< The shuffle index that gives a zero byte.

/// The number of shuffle steps that stay within `size` bytes. Each step touches all 16 bytes of a shuffle,
/// even if it advances by fewer.
std::size_t steps_within(std::size_t size, const Shuffle& shuffle) {
    if (shuffle.stored_step == 0 || size < shuffle_size) return 0;
    return (size - shuffle_size) / static_cast<std::size_t>(shuffle.stored_step) + 1;
}

}  // namespace

Packer::Packer(const Packing& packing, const Routines& routines)
    : packing_(packing), routines_(routines), sample_size_(device::container_size(packing.bits)) {
    for (int index = 0; index < 3; ++index) {
        Channel& channel = channels_[index];
        const int count = packing.group / pixels_per_sample(index);
        const int bits = packing.bits;
        channel.plane = packing.field(index, 0).plane;
        channel.is_plain =
            bits % 8 == 0 && 8 * packing.group_size(channel.plane) == count * bits && !packing.big_endian;
        for (int n = 0; n < count; ++n) {
            const int bit = packing.field(index, n).bit;
            const int bytes = divide_up(bit % 8 + bits, 8);
            channel.fields.push_back(
                packing.big_endian ? ByteField{bit / 8 + bytes - 1, -1, bytes, 8 * bytes - bit % 8 - bits}
                                   : ByteField{bit / 8, 1, bytes, bit % 8});
            channel.is_plain &= bit == n * bits;
        }
    }
    if (routines.nodes->unpack[0] == nullptr || packing.bits < 8) return;
    for (int plane = 0; plane < packing.planes; ++plane) plan_shuffles(plane);
}

void Packer::plan_shuffles(int plane) {
    const auto group_size = static_cast<std::size_t>(packing_.group_size(plane));
    std::size_t groups = shuffle_size / group_size;
    for (const Channel& channel : channels_) {
        if (channel.plane != plane) continue;
        groups = std::min(groups, shuffle_size / (channel.fields.size() * sample_size_));
        for (const ByteField& place : channel.fields) {
            if (static_cast<std::size_t>(place.count) != sample_size_) return;
        }
    }
    for (Channel& channel : channels_) {
        if (channel.plane != plane) continue;
        const std::size_t count = channel.fields.size();
        Shuffle& shuffle = channel.shuffle;
        shuffle = {static_cast<std::ptrdiff_t>(groups * group_size), groups * count * sample_size_,
                   packing_.bits};
        for (Shuffle::Indices& indices : shuffle.scatter) indices.fill(no_byte);
        for (std::size_t n = 0; n < groups * count; ++n) {
            const ByteField& place = channel.fields[n % count];
            for (int byte = 0; byte < place.count; ++byte) {
                const std::size_t stored = n / count * group_size + (place.lowest + byte * place.direction);
                shuffle.gather[n * sample_size_ + byte] = static_cast<std::uint8_t>(stored);
                shuffle.scatter[byte][stored] = static_cast<std::uint8_t>(n * sample_size_ + byte);
            }
            if (sample_size_ == 1) continue;
            shuffle.to_top[n] = static_cast<std::uint16_t>(1 << (16 - packing_.bits - place.shift));
            shuffle.to_place[n] = static_cast<std::uint16_t>(1 << place.shift);
        }
    }
}

const std::byte* Packer::unpack(const ConstView& view, int index, std::int64_t y, Interval columns,
                                std::byte* buffer) const {
    const Channel& channel = channels_[index];
    const ConstView plane = plane_of(view, channel.plane);
    const std::int64_t group_size = packing_.group_size(channel.plane);
    const std::int64_t offset = columns.begin / packing_.group * group_size;
    const std::byte* stored = row_of(plane, channel.plane == 0 ? y : y / packing_.down) + offset;
    const auto rest = static_cast<std::size_t>(plane.width - offset);
    const auto count = static_cast<std::size_t>(divide_up(columns.size(), pixels_per_sample(index)));
    if (channel.is_plain) {
        if (is_aligned(stored, sample_size_) && round_up(count, granule) * sample_size_ <= rest)
            return stored;
        std::memcpy(buffer, stored, count * sample_size_);
        return buffer;
    }

    const Shuffle& shuffle = channel.shuffle;
    std::size_t steps = steps_within(rest, shuffle);
    if (steps > 0) {
        steps = std::min(steps, divide_up(count * sample_size_, shuffle.sample_step));
        routines_.nodes->unpack[sample_size_ - 1](shuffle, stored, buffer, steps);
    }
    stored += steps * shuffle.stored_step;
    for (std::size_t n = steps * shuffle.sample_step / sample_size_; n < count; stored += group_size) {
        for (auto place = channel.fields.begin(); place != channel.fields.end() && n < count; ++place, ++n) {
            unsigned word = 0;
            for (int byte = 0; byte < place->count; ++byte)
                word |= std::to_integer<unsigned>(stored[place->lowest + byte * place->direction])
                        << 8 * byte;
            word = word >> place->shift & ((1U << packing_.bits) - 1);
            if (sample_size_ == 1) {
                buffer[n] = static_cast<std::byte>(word);
            } else {
                reinterpret_cast<std::uint16_t*>(buffer)[n] = static_cast<std::uint16_t>(word);
            }
        }
    }
    return buffer;
}

void Packer::pack(const View& view, int index, std::int64_t y, Interval columns,
                  const std::array<const std::byte*, 3>& samples) const {
    const View plane = plane_of(view, index);
    const std::int64_t group_size = packing_.group_size(index);
    const std::int64_t offset = columns.begin / packing_.group * group_size;
    std::byte* stored = row_of(plane, index == 0 ? y : y / packing_.down) + offset;
    const auto whole_size = static_cast<std::size_t>(columns.size() / packing_.group * group_size);
    const auto size = columns.end == view.width ? static_cast<std::size_t>(plane.width - offset) : whole_size;

    std::array<Shuffle, 3> shuffles;
    std::array<const std::byte*, 3> sources{};
    int present = 0;
    for (int n = 0; n < 3; ++n) {
        if (channels_[n].plane != index) continue;
        if (channels_[n].is_plain) {
            const std::size_t used = divide_up(columns.size(), pixels_per_sample(n)) * sample_size_;
            std::memcpy(stored, samples[n], used);
            std::memset(stored + used, 0, size - used);
            return;
        }
        shuffles[present] = channels_[n].shuffle;
        sources[present++] = samples[n];
    }
    const std::size_t steps = steps_within(whole_size, shuffles[0]);
    if (steps > 0)
        routines_.nodes->pack[sample_size_ - 1](shuffles.data(), sources.data(), present, stored, steps);

    const std::size_t done = steps * shuffles[0].stored_step;
    std::memset(stored + done, 0, size - done);
    for (int which = 0; which < 3; ++which) {
        const Channel& channel = channels_[which];
        if (channel.plane != index) continue;
        const auto count = static_cast<std::size_t>(divide_up(columns.size(), pixels_per_sample(which)));
        std::size_t n = steps * channel.shuffle.sample_step / sample_size_;
        for (std::byte* group = stored + done; n < count; group += group_size) {
            for (auto place = channel.fields.begin(); place != channel.fields.end() && n < count;
                 ++place, ++n) {
                const unsigned sample = sample_size_ == 1
                                            ? std::to_integer<unsigned>(samples[which][n])
                                            : reinterpret_cast<const std::uint16_t*>(samples[which])[n];
                const unsigned word = std::min(sample, (1U << packing_.bits) - 1) << place->shift;
                for (int byte = 0; byte < place->count; ++byte)
                    group[place->lowest + byte * place->direction] |=
                        static_cast<std::byte>(word >> 8 * byte);
            }
        }
    }
}

std::array<RowAhead, 2> Packer::rows_ahead(const ConstView& view, std::int64_t y, std::int64_t x) const {
    const auto ahead = [&](int plane, const void* data, std::int64_t offset) {
        const int size = packing_.group_size(plane);
        return RowAhead{reinterpret_cast<std::uintptr_t>(data) + offset + x / packing_.group * size,
                        static_cast<std::size_t>(divide_up(2 * size, packing_.group))};
    };
    const RowAhead first = ahead(0, view.data, (y + 1) * view.pitch);
    if (packing_.planes == 1) return {first, first};
    const int plane = packing_.planes > 2 && y % 2 != 0 ? 2 : 1;
    const auto [data, pitch] = view.planes[plane - 1];
    return {first, ahead(plane, data, (y / packing_.down + 2) * pitch)};
}

void Packer::repeat(const std::byte* shared, std::byte* samples, std::size_t count) const {
    std::array<const std::byte*, max_channels> repeated;
    std::fill_n(repeated.begin(), packing_.across, shared);
    routines_.merge[sample_size_ - 1](repeated.data(), packing_.across, samples,
                                      round_up(divide_up(count, packing_.across), granule));
}

void Packer::pick(const std::byte* samples, std::byte* shared, std::size_t count) const {
    std::array<std::byte*, max_channels> planes;
    std::fill_n(planes.begin(), packing_.across, nullptr);
    planes[0] = shared;
    routines_.split[sample_size_ - 1](samples, packing_.across, planes.data(),
                                      round_up(divide_up(count, packing_.across), granule));
}

}  // namespace pixweld::cpu
