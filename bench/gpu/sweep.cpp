// The sweep/ rows, which look for performance cliffs. Each case of sweep_cases.hpp is timed, and compared
// with its neighbouring case, with NPP, and with its own steps run as separate calls.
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

/// Enough for any image of the sweep, or for the floats between two of its steps.
constexpr std::int64_t arena_bytes = 176 << 20;

constexpr std::size_t smallest_copy = 32;

/// The buffers that all cases share, since allocating them takes longer than most cases do.
struct Arenas {
    static Image arena(Memory memory) { return {arena_bytes, 1, Format{}, memory}; }

    /// The same random samples on the host and in each buffer set on the GPU.
    struct Source {
        Image host = arena(Memory::pinned);
        std::vector<Image> sets;

        explicit Source(bool floats) {
            std::vector<std::uint8_t> bytes = random_bytes(arena_bytes);
            if (floats) convert_to_unit_floats(bytes);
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
        // Never destroyed, as the GPU may already be shut down when static destructors run.
        static auto* const arenas = new Arenas;
        return *arenas;
    }
};

/// Checks and times one case.
class CaseRunner {
public:
    explicit CaseRunner(SweepCase example) : case_(std::move(example)), pipeline_(case_.pipeline()) {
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

    Result measure(CaseRunner* neighbour) {
        const Size result = pipeline_.output_size(case_.size);
        Result figures{time(), time_of_copy(case_.input.size_in_bytes(case_.size.width, case_.size.height) +
                                            case_.output.size_in_bytes(result.width, result.height))};
        figures.neighbour = figures.time;
        if (neighbour != nullptr) {
            // Scale the neighbour's time by the work, apart from the fixed cost of a launch. The prediction
            // is never below the time of a copy.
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
            } catch (const Npp::Unsupported&) {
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

    /// Runs `count` steps in sequence by calling step(n, input, output). For all but the last, between(n,
    /// input, arena) supplies the output.
    template <class Step, class Between>
    void run_in_sequence(int set, std::size_t count, const Step& step, const Between& between) const {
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
        run_in_sequence(
            set, steps_.size(),
            [&](std::size_t n, const View& input, const View& output) {
                steps_[n].run(input, output, {.stream = stream()});
            },
            [&](std::size_t n, const View& input, const Image& arena) {
                return result_of(n, input, arena, type);
            });
    }

    /// Whether NPP can do the same work. It has no nodata, no weighting by alpha, and only one border mode.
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
        run_in_sequence(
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

    /// Compares the GPU's bytes with the CPU's, which the tests check against the definition.
    void check_bytes() const {
        const Arenas& arenas = Arenas::get();
        const View output = output_in(arenas.targets[0]);
        // Leave room for the padding of every row of every plane.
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
    std::map<std::string, std::shared_ptr<CaseRunner>> runners;
    std::vector<Row> rows;
    for (const SweepCase& example : sweep_cases()) {
        const auto runner = runners[example.name] = std::make_shared<CaseRunner>(example);
        const auto neighbour = example.neighbour.empty() ? nullptr : runners.at(example.neighbour);
        rows.push_back({"sweep/" + example.name, true, [=] { return runner->measure(neighbour.get()); },
                        [=] { runner->compile(); }});
    }
    return rows;
}

}  // namespace bench
