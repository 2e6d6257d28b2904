#include "cpu/pointwise/plane_program.hpp"

#include <algorithm>
#include <stdexcept>

namespace pixweld::cpu {
namespace {

/// Translates a chain into passes in SSA form: a pass's inputs are the indices of the passes that compute
/// them. compile_planes assigns the planes afterwards.
class PlanePassBuilder {
public:
    std::vector<PlanePass> build(const OpChain& chain) && {
        for (int channel = 0; channel < chain.source_channels; ++channel) {
            channels_.push_back(add({.kind = PlanePass::Kind::decode, .channel = channel}));
        }
        for (std::size_t n = 0; n < chain.operations.size(); ++n) {
            const Primitive& primitive = chain.operations[n].primitive;
            if (n < chain.table_begin || n >= chain.table_end) {
                apply(primitive);
            } else if (n == chain.table_begin) {
                look_up();
            }
        }
        for (int channel = 0; channel < chain.target_channels(); ++channel) {
            if (chain.copied_channels[channel] >= 0) continue;
            encode(chain, channel);
        }
        return std::move(passes_);
    }

private:
    int add(PlanePass pass) {
        passes_.push_back(std::move(pass));
        return static_cast<int>(passes_.size()) - 1;
    }

    /// Adds the pass that stores `channel`. Many chains end with a gain, which is folded into this pass. If
    /// nothing else lies between decoding and encoding, the two are fused as well.
    void encode(const OpChain& chain, int channel) {
        PlanePass pass{.kind = PlanePass::Kind::encode, .inputs = {channels_[channel]}, .channel = channel};
        const PlanePass& last = passes_[channels_[channel]];
        if (last.kind == PlanePass::Kind::tone && last.inputs.size() == 1 &&
            std::get<Tone>(*last.primitive).function.index == tone_function<device::Scale>.index) {
            pass.inputs = last.inputs;
            pass.gain = *last.constants;
        }
        const PlanePass& first = passes_[pass.inputs.front()];
        const bool from_integers =
            chain.source_type == SampleType::u8 || chain.source_type == SampleType::u16;
        const bool just_decodes = chain.target_type == SampleType::f32 && pass.gain == 1;
        const auto direct_pass = [&](PlanePass::Kind kind) {
            return PlanePass{.kind = kind,
                             .channel = channel,
                             .source = first.channel,
                             .table = first.table,
                             .gain = pass.gain};
        };
        if (first.kind == PlanePass::Kind::decode && from_integers &&
            rescaled_index(chain.target_type) >= 0 && !just_decodes) {
            pass = direct_pass(PlanePass::Kind::rescale);
        } else if (first.kind == PlanePass::Kind::look_up && chain.target_type == SampleType::u8) {
            pass = direct_pass(PlanePass::Kind::translate);
        }
        add(std::move(pass));
    }

    /// Only a Select can precede the table, so each channel is still a channel of the source.
    void look_up() {
        int table = 0;
        for (int& value : channels_) {
            value =
                add({.kind = PlanePass::Kind::look_up, .channel = passes_[value].channel, .table = table++});
        }
    }

    void apply(const Primitive& primitive) {
        const auto refuse = [] { throw std::logic_error("the chain is not pointwise"); };
        match(
            primitive, [&](const Tone& tone) { apply(tone, primitive); },
            [&](const Matrix& matrix) { apply(matrix, primitive); },
            [&](const Select& select) { apply(select); },
            [&](const Blend& blend) { apply(blend, primitive); },
            [&](const Stencil& /*stencil*/) { refuse(); }, [&](const Resample& /*resample*/) { refuse(); });
    }

    void apply(const Tone& tone, const Primitive& primitive) {
        for (int channel = 0; channel < tone.count; ++channel) {
            PlanePass pass{
                .kind = PlanePass::Kind::tone,
                .inputs = {channels_[channel]},
                .primitive = &primitive,
                .constants = tone.constants.data() + static_cast<std::ptrdiff_t>(channel) * tone.stride()};
            if (tone.alpha_mode != AlphaMode::none) pass.inputs.push_back(channels_.back());
            channels_[channel] = add(std::move(pass));
        }
    }

    void apply(const Matrix& matrix, const Primitive& primitive) {
        std::vector<int> inputs(channels_.begin(), channels_.begin() + matrix.columns);
        if (matrix.premultiplied) inputs.push_back(channels_.back());
        channels_.erase(channels_.begin(), channels_.begin() + matrix.columns);
        for (std::ptrdiff_t row = 0; row < matrix.rows; ++row) {
            channels_.insert(channels_.begin() + row,
                             add({.kind = PlanePass::Kind::mix,
                                  .inputs = inputs,
                                  .primitive = &primitive,
                                  .constants = matrix.constants.data() + row * (matrix.columns + 1)}));
        }
    }

    void apply(const Select& select) {
        std::vector<int> picked_passes = select.picks;
        for (int& pick : picked_passes) {
            pick =
                pick < 0 ? add({.kind = PlanePass::Kind::fill, .constants = &select.fill}) : channels_[pick];
        }
        channels_ = std::move(picked_passes);
    }

    void apply(const Blend& blend, const Primitive& primitive) {
        for (int channel = 0; channel < blend.count; ++channel) {
            PlanePass pass{
                .kind = PlanePass::Kind::blend, .primitive = &primitive, .constants = blend.constants.data()};
            for (int n = 0; n < blend.function.inputs; ++n)
                pass.inputs.push_back(channels_[n * blend.count + channel]);
            channels_[blend.dropped_channels() + channel] = add(std::move(pass));
        }
        channels_.erase(channels_.begin(), channels_.begin() + blend.dropped_channels());
    }

    std::vector<PlanePass> passes_;
    std::vector<int> channels_;  ///< For each channel of the image so far, the pass that computes it.
};

}  // namespace

PlaneProgram compile_planes(const OpChain& chain) {
    std::vector<PlanePass> passes = PlanePassBuilder().build(chain);

    std::vector<int> readers(passes.size());
    const auto is_needed = [&](std::size_t n) { return readers[n] > 0 || passes[n].stores(); };
    for (std::size_t n = passes.size(); n-- > 0;) {
        if (!is_needed(n)) continue;
        for (const int input : passes[n].inputs) ++readers[input];
    }

    // Float32 samples need no conversion, so passes read and write the source's and the target's planes
    // directly.
    std::vector<int> plane_of(passes.size(), -1);
    std::vector<bool> dropped(passes.size());
    for (std::size_t n = 0; n < passes.size(); ++n) {
        const PlanePass& pass = passes[n];
        if (pass.kind == PlanePass::Kind::decode && chain.source_type == SampleType::f32) {
            plane_of[n] = pass.channel;
            dropped[n] = true;
        } else if (pass.kind == PlanePass::Kind::encode && chain.target_type == SampleType::f32 &&
                   pass.gain == 1 && plane_of[pass.inputs[0]] < 0) {
            plane_of[pass.inputs[0]] = chain.source_channels + pass.channel;
            dropped[n] = true;
        }
    }

    PlaneProgram program;
    const int first_scratch = chain.source_channels + chain.target_channels();
    std::vector<int> free_planes;
    for (std::size_t n = 0; n < passes.size(); ++n) {
        if (!is_needed(n) || dropped[n]) continue;
        PlanePass& pass = passes[n];
        for (int& input : pass.inputs) {
            if (--readers[input] == 0 && plane_of[input] >= first_scratch)
                free_planes.push_back(plane_of[input]);
            input = plane_of[input];
        }
        if (!pass.stores() && plane_of[n] < 0) {
            if (free_planes.empty()) free_planes.push_back(first_scratch + program.scratch_planes++);
            plane_of[n] = free_planes.back();
            free_planes.pop_back();
        }
        pass.result = plane_of[n];
        program.passes.push_back(std::move(pass));
    }
    return program;
}

}  // namespace pixweld::cpu
