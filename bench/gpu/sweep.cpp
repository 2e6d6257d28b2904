// Times the surroundings of the GPU rows, each beside its neighbour, NPP, and its steps run apart.
#include <cstring>
#include <map>
#include <memory>

#include "../rows.hpp"
#include "check.hpp"
#include "pixweld/pixweld.hpp"
#include "sweep_cases.hpp"
#include "timing.hpp"

namespace bench {
namespace {

using namespace pixweld;

/// Holds any image of the sweep, or the floats between two of its steps.
constexpr std::int64_t arena_bytes = 176 << 20;

constexpr std::size_t smallest_copy = 32;

/// The memory that all cases share, since making it takes longer than most of them.
struct Arenas {
    static Image arena(Memory memory) { return {arena_bytes, 1, Format{}, memory}; }

    /// Random samples, on the host and in each set.
    struct Source {
        Image host = arena(Memory::pinned);
        std::vector<Image> sets;

        explicit Source(bool floats) {
            std::vector<std::uint8_t> bytes = random_bytes(arena_bytes);
            if (floats) make_fractions(bytes);
            std::memcpy(host.view().data, bytes.data(), bytes.size());
            while (sets.size() < buffer_sets)
                check(cudaMemcpy(sets.emplace_back(arena(Memory::device)).view().data, host.view().data,
                                 bytes.size(), cudaMemcpyDefault));
            check(cudaDeviceSynchronize());
        }
    };

    Source integers{false};
    Source floats{true};
    std::vector<Image> targets;
    std::array<Image, 2> between = {arena(Memory::device), arena(Memory::device)};
    Image expected = arena(Memory::host);
    Image result = arena(Memory::pinned);

    Arenas() {
        while (targets.size() < buffer_sets) targets.push_back(arena(Memory::device));
    }

    static Arenas& get() {
        // Never destroyed, as the GPU may be gone by then.
        static auto* const arenas = new Arenas;
        return *arenas;
    }
};

class Trial {
public:
    explicit Trial(SweepCase example) : case_(std::move(example)), pipeline_(case_.pipeline()) {
        for (const SweepStep& step : case_.steps) steps_.emplace_back(step.text);
    }

    void compile() const {
        fused(0);
        if (is_chain()) {
            apart(0, SampleType::f32);
            apart(0, case_.input.type);
        }
    }

    double time() {
        if (!time_) {
            check_bytes();
            time_ = time_briefly([this](int set) { fused(set); });
        }
        return *time_;
    }

    Result measure(Trial* neighbour) {
        const Size result = pipeline_.output_size(case_.size);
        Result figures{time(), time_of_copy(case_.input.size_in_bytes(case_.size.width, case_.size.height) +
                                            case_.output.size_in_bytes(result.width, result.height))};
        figures.neighbour = figures.time;
        if (neighbour != nullptr) {
            // A launch takes as long for any work, and no work is expected to take less than its copy.
            const double launch = time_of_copy(smallest_copy);
            figures.neighbour = std::max(*figures.floor, launch + (neighbour->time() - launch) *
                                                                      case_.work() / neighbour->case_.work());
        }
        if (is_chain()) {
            figures.apart = time_briefly([this](int set) { apart(set, SampleType::f32); });
            figures.apart_rounded = time_briefly([this](int set) { apart(set, case_.input.type); });
        }
        static const std::optional<Npp> npp = Npp::open(stream());
        if (npp && suits_npp()) {
            try {
                figures.peer = time_briefly([this](int set) { with_npp(*npp, set); });
                figures.peer_name = "NPP";
            } catch (const Npp::Lack&) {
                figures.peer.reset();
            }
        }
        return figures;
    }

private:
    bool is_chain() const { return steps_.size() > 1 && !case_.input.is_yuv(); }

    const Arenas::Source& source() const {
        return case_.input.type == SampleType::f32 ? Arenas::get().floats : Arenas::get().integers;
    }

    View input_in(const Image& arena) const {
        return view_in(arena, case_.size, case_.input, case_.misaligned);
    }

    View output_in(const Image& arena) const {
        return view_in(arena, pipeline_.output_size(case_.size), case_.output, case_.misaligned);
    }

    void fused(int set) const {
        pipeline_.run(input_in(source().sets[set]), output_in(Arenas::get().targets[set]),
                      {.stream = stream()});
    }

    /// Calls step(n, input, output) for `count` steps, with between(n, input, arena) as the output of all but
    /// the last.
    template <class Step, class Between>
    void in_turn(int set, std::size_t count, const Step& step, const Between& between) const {
        View input = input_in(source().sets[set]);
        for (std::size_t n = 0; n < count; ++n) {
            const View output = n + 1 < count ? between(n, input, Arenas::get().between.at(n % 2))
                                              : output_in(Arenas::get().targets[set]);
            step(n, input, output);
            input = output;
        }
    }

    View result_of(std::size_t step, const View& input, const Image& arena, SampleType type) const {
        Format format = steps_[step].output_format(input.format);
        format.type = type;
        return view_in(arena, steps_[step].output_size({input.width, input.height}), format);
    }

    void apart(int set, SampleType type) const {
        in_turn(
            set, steps_.size(),
            [&](std::size_t n, const View& input, const View& output) {
                steps_[n].run(input, output, {.stream = stream()});
            },
            [&](std::size_t n, const View& input, const Image& arena) {
                return result_of(n, input, arena, type);
            });
    }

    /// NPP is held to the work that it knows: it has no nodata, no alpha to weigh by, and one border.
    bool suits_npp() const {
        const auto suits = [this](const Format& format) {
            return !format.nodata && format.alpha != Alpha::straight && !format.planar &&
                   (!format.is_yuv() ||
                    (format.type == SampleType::u8 && format.yuv.chroma == ChromaFilter::nearest &&
                     case_.size.width % 2 == 0 && !case_.misaligned));
        };
        return suits(case_.input) && suits(case_.output) &&
               std::ranges::all_of(case_.steps, [](const SweepStep& step) { return step.peer != nullptr; });
    }

    void with_npp(const Npp& npp, int set) const {
        const std::size_t first = case_.input.is_yuv() ? 1 : 0;
        in_turn(
            set, first + steps_.size() + (case_.output.is_yuv() ? 1 : 0),
            [&](std::size_t n, const View& input, const View& output) {
                if (input.format.is_yuv()) return npp.from_nv12(input, output);
                if (output.format.is_yuv()) return npp.to_yuv420p(input, output);
                case_.steps[n - first].peer(npp, input, output);
            },
            [&](std::size_t n, const View& input, const Image& arena) {
                return n < first ? view_in(arena, case_.size, {SampleType::u8, 3})
                                 : result_of(n - first, input, arena, input.format.type);
            });
    }

    /// Against the CPU, which the tests hold to the definition.
    void check_bytes() const {
        const Arenas& arenas = Arenas::get();
        const View output = output_in(arenas.targets[0]);
        // With room for the padding of every row of every plane.
        const std::size_t size = case_.output.size_in_bytes(output.width + 4, output.height + 2);
        check(cudaMemsetAsync(arenas.targets[0].view().data, 0x55, size, stream()));
        fused(0);
        check(cudaMemcpyAsync(arenas.result.view().data, arenas.targets[0].view().data, size,
                              cudaMemcpyDefault, stream()));
        std::memset(arenas.expected.view().data, 0x55, size);
        pipeline_.run(input_in(source().host), output_in(arenas.expected), {.device = Device::cpu()});
        check(cudaStreamSynchronize(stream()));
        if (std::memcmp(arenas.expected.view().data, arenas.result.view().data, size) != 0)
            throw std::runtime_error("the bytes are not the CPU's");
    }

    SweepCase case_;
    Pipeline pipeline_;
    std::vector<Pipeline> steps_;
    std::optional<double> time_;
};

}  // namespace

std::vector<Row> sweep_rows() {
    std::map<std::string, std::shared_ptr<Trial>> trials;
    std::vector<Row> rows;
    for (const SweepCase& example : sweep_cases()) {
        const auto trial = trials[example.name] = std::make_shared<Trial>(example);
        const auto neighbour = example.neighbour.empty() ? nullptr : trials.at(example.neighbour);
        rows.push_back({"sweep/" + example.name, true, [=] { return trial->measure(neighbour.get()); },
                        [=] { trial->compile(); }});
    }
    return rows;
}

}  // namespace bench
