#include "cpu/stencil/ring.hpp"

#include <cstring>

namespace pixweld::cpu {

Ring::Ring(const Stage& stage, std::size_t columns, std::int64_t height, std::int64_t first_result,
           bool may_wrap)
    : stage_(&stage),
      columns_(columns),
      samples_(round_up(columns * stage.column_size() / stage.sample_size(), granule)),
      height_(height),
      margin_bytes_(round_up(stage.margin() * stage.sample_size(), granule)),
      plane_size_(plane_size_for(2 * margin_bytes_ + (samples_ + granule) * stage.sample_size())),
      row_size_(plane_size_ * static_cast<std::size_t>(stage.channels())) {
    const std::int64_t radius = stage.stencil().radius_y;
    const bool wraps = stage.stencil().border == Border::wrap;
    first_row_ = device::extend(wraps ? Border::wrap : Border::replicate, first_result - radius, height);
    retained_rows_ = may_wrap ? 2 * radius : 0;
    slots_ = std::min(retained_rows_ + 2 * radius + batch_rows, height);
}

void Ring::attach(std::byte* memory) {
    origin_ = memory + margin_bytes_;
    // Clear the padding. It never reaches the result, but stale bytes there could be subnormal floats, which
    // are slow.
    const std::size_t end = margin_bytes_ + columns_ * stage_->column_size();
    for (std::byte* plane = memory; plane < memory + size_in_bytes(); plane += plane_size_) {
        std::memset(plane, 0, margin_bytes_);
        std::memset(plane + end, 0, plane_size_ - end);
    }
    for (int channel = 0; stage_->stencil().border == Border::constant && channel < stage_->stencil().count;
         ++channel)
        stage_->fill(channel, memory + channel * plane_size_, plane_size_ / stage_->sample_size());
}

void Ring::accept(bool left, bool right) {
    std::byte* plane = row(arrived_++);
    for (int channel = 0; channel < stage_->stencil().count; ++channel, plane += plane_size_) {
        stage_->to_keys(plane, samples_);
        if (left) extend_side(channel, plane, -stage_->stencil().radius_x);
        if (right) extend_side(channel, plane, static_cast<std::int64_t>(columns_));
    }
}

void Ring::extend_side(int channel, std::byte* plane, std::int64_t first) const {
    const Stencil& stencil = stage_->stencil();
    const auto size = static_cast<std::int64_t>(stage_->column_size());
    if (stencil.border == Border::constant)
        return stage_->fill(channel, plane + first * size, stencil.radius_x * size / stage_->sample_size());
    for (std::int64_t x = first; x < first + stencil.radius_x; ++x) {
        const std::int64_t inside = device::extend(stencil.border, x, static_cast<std::int64_t>(columns_));
        std::memcpy(plane + x * size, plane + inside * size, size);
    }
}

}  // namespace pixweld::cpu
