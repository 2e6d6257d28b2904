// Tests the CPU's nodes, which handle resamples and planar and packed formats.
#include "core/numbers.hpp"
#include "cpu/pointwise/packer.hpp"
#include "cpu/resample/yuv_nodes.hpp"
#include "cpu/schedule/node_pipeline.hpp"
#include "cpu/trial.hpp"
#include "ir/regions/band_tasks.hpp"

namespace {

using namespace pixweld;
using namespace support;

Trial sized_trial(const SizedScenario& scenario, Random& random) {
    return {oracle::text_of(scenario.steps), scenario.input, scenario.output,  scenario.input_size.width,
            scenario.input_size.height,      random,         random() % 4 == 0};
}

Trial named_trial(const std::string& text, const char* from, const char* to, Size size, Random& random) {
    return {
        text,  random_named_format(random, from), random_named_format(random, to), size.width, size.height,
        random};
}

Trial random_node_trial(int seed, Random& random) {
    return sized_trial(
        seed % 2 == 0 ? random_format_scenario(random) : random_geometry_scenario(random, {70, 24}), random);
}

/// Runs the task in random bands. Each gets a copy of only the input rows that it needs, so that a sanitizer
/// detects a read of any other.
void run_in_bands(const Trial& trial, const Task& task, Random& random) {
    const int multiple = trial.chain.target_arrangement.row_multiple();
    for (std::int64_t top = 0, rows = 0; top < task.output.height; top += rows) {
        rows = round_up(from_one_to(static_cast<int>(task.output.height - top), random), multiple);
        Task band = band_of(trial.chain, task, top, rows);
        const Image copy(band.input.width, band.input.height, band.input.format);
        const View own = contiguous_like(band.input, copy.view().data, Memory::host);
        copy_rows(band.input, own);
        band.input = own;
        trial.run(band, 2);
    }
}

TEST(CpuNodes, EveryInstructionSetAndAnyBandsGiveTheBytesOfThePrimitives) {
    for (int seed = 0; seed < rounds(120); ++seed) {
        Random random(seed);
        const Trial trial = random_node_trial(seed, random);
        trial.expect_from_every_instruction_set();
        ASSERT_TRUE(trial.is_matched_by([&](const Task& task) { run_in_bands(trial, task, random); }))
            << seed;
    }
}

TEST(CpuNodes, NodataGivesTheBytesOfThePrimitives) {
    for (int seed = 0; seed < rounds(40); ++seed) {
        Random random(seed);
        const Trial trial = sized_trial(random_nodata_scenario(random, {50, 20}), random);
        trial.expect_from_every_instruction_set();
        ASSERT_TRUE(trial.is_matched_by([&](const Task& task) { run_in_bands(trial, task, random); }))
            << seed;
    }
}

/// Runs all nodes as one pipeline on random tiles, from the bottom right to the top left.
void run_in_tiles(const Trial& trial, const Task& task, Random& random) {
    const OpChain& chain = trial.chain;
    const cpu::Nodes nodes = cpu::nodes_of(chain, best_routines());
    std::vector<cpu::BoundNode> bound;
    for (const auto& node : nodes)
        bound.push_back({node.get(), node->geometry_for(bound.empty() ? size_of(task.input)
                                                                      : bound.back().geometry.output)});
    for (cpu::BoundNode& each : bound) each.node->load_taps(each.geometry);
    const auto packer_for = [](const Arrangement& arrangement) {
        return arrangement.packing == nullptr
                   ? nullptr
                   : std::make_unique<cpu::Packer>(*arrangement.packing, best_routines());
    };
    const auto unpacker = packer_for(chain.source_arrangement);
    const auto packer = packer_for(chain.target_arrangement);
    cpu::StoredInput input({task.input, 0, 0, unpacker.get()}, size_of(task.input));
    cpu::Output output({task.output, 0, 0, packer.get()});
    const auto before = [&](std::int64_t end, int multiple) {
        return static_cast<std::int64_t>(random() % end) / multiple * multiple;
    };
    for (std::int64_t bottom = task.output.height, top = 0; bottom > 0; bottom = top) {
        top = before(bottom, chain.target_arrangement.row_multiple());
        for (std::int64_t right = task.output.width, left = 0; right > 0; right = left) {
            left = before(right, chain.target_arrangement.column_multiple());
            cpu::run_nodes(bound, input, output, {{left, right}, {top, bottom}});
        }
    }
}

TEST(CpuNodes, AnyTilesGiveTheBytesOfTheWholeImage) {
    for (int seed = 0; seed < rounds(80); ++seed) {
        Random random(1000 + seed);
        const Trial trial = random_node_trial(seed, random);
        if (trial.chain.is_interleaved() && !trial.chain.resamples()) continue;
        ASSERT_TRUE(trial.is_matched_by([&](const Task& task) { run_in_tiles(trial, task, random); }))
            << seed;
    }
}

/// An image of zeros that fails the test if anything outside `allowed` is read.
class FencedInput final : public cpu::Input {
public:
    FencedInput(Size size, const cpu::Tile& allowed, const Format& format)
        : Input(size), allowed_(allowed), zeros_((size.width + 2 * cpu::granule) * format.channels) {
        planes_.fill(reinterpret_cast<const std::byte*>(zeros_.data()));
    }

    cpu::PointwiseEngine::Source read(std::int64_t y, Interval columns, int /*run*/) override {
        EXPECT_TRUE(y >= allowed_.rows.begin && y < allowed_.rows.end) << "row " << y;
        EXPECT_TRUE(columns.begin >= allowed_.columns.begin && columns.end <= allowed_.columns.end)
            << "columns " << columns.begin << " to " << columns.end;
        return {.planes = planes_.data()};
    }

private:
    cpu::Tile allowed_;
    std::vector<double> zeros_;
    std::array<const std::byte*, cpu::max_planes> planes_;
};

/// Runs `node` on a random tile, with an input that is fenced to the tile's required input.
void run_fenced(const cpu::Node& node, const cpu::NodeGeometry& geometry, Random& random) {
    const auto interval = [&](std::int64_t length, std::int64_t multiple) {
        const std::int64_t begin = static_cast<std::int64_t>(random() % length) / multiple * multiple;
        const auto size =
            round_up<std::int64_t>(from_one_to(static_cast<int>(length - begin), random), multiple);
        return Interval{begin, std::min(begin + size, length)};
    };
    const Arrangement& target = node.chain().target_arrangement;
    const cpu::Tile tile{interval(geometry.output.width, target.column_multiple()),
                         interval(geometry.output.height, target.row_multiple())};
    std::optional<cpu::Packer> packer;
    if (target.packing != nullptr) packer.emplace(*target.packing, best_routines());
    std::vector<std::byte> memory(node.target.size_in_bytes(geometry.output.width, geometry.output.height));
    cpu::Output output(
        {contiguous_view(memory.data(), geometry.output, node.target), 0, 0, packer ? &*packer : nullptr});
    FencedInput input(geometry.input, node.required_input(geometry, tile), node.chain().source_format());
    node.run(geometry, input, output, tile);
}

TEST(CpuNodes, NoNodeReadsBeyondItsRequiredInput) {
    for (int seed = 0; seed < rounds(200) && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        const SizedScenario scenario =
            seed % 2 == 0 ? random_format_scenario(random) : random_geometry_scenario(random, {70, 24});
        const Pipeline pipeline(oracle::text_of(scenario.steps));
        const OpChain& chain = PipelineAccess::plan(pipeline, scenario.input, scenario.output).chain;
        if (chain.is_interleaved() && !chain.resamples()) continue;
        Size size = scenario.input_size;
        for (const auto& node : cpu::nodes_of(chain, best_routines())) {
            cpu::NodeGeometry geometry = node->geometry_for(size);
            node->load_taps(geometry);
            // The YUV reading node takes its input from memory, and not through Input::read.
            if (cpu::yuv_reading_operations(node->chain()) == 0) run_fenced(*node, geometry, random);
            size = geometry.output;
        }
    }
}

TEST(CpuNodes, EveryPackingIsReadAndWrittenInWholeVectorsAndRemainders) {
    Random random(1);
    for (const Packing& packing : packings()) {
        const std::string name(packing.name);
        const int width = random() % 2 == 0 ? 192 : 128 + from_one_to(63, random);
        const Format format = random_named_format(random, name);
        for (const Format& other : {Format::named(random() % 2 == 0 ? "bgr24" : "gbrp"), format}) {
            Trial("", format, other, width, 3, random, /*random_bits=*/true)
                .expect_from_every_instruction_set();
        }
        Trial("", Format::named(random() % 2 == 0 ? "rgb24" : "rgbpf32"), format, width, 3, random,
              /*random_bits=*/true)
            .expect_from_every_instruction_set();
    }
}

TEST(CpuNodes, APackingNeedsNothingButItsTable) {
    // 4:1:1 in three planes, with samples that straddle three bytes.
    const Packing packing{
        .name = "new",
        .help = "",
        .yuv = true,
        .bits = 13,
        .across = 4,
        .down = 1,
        .row_alignment = 4,
        .big_endian = false,
        .planes = 3,
        .group = 4,
        .group_size = [](int plane) { return plane == 0 ? 8 : 3; },
        .field =
            [](int channel, int n) {
                return channel == device::luma ? device::Field{0, 16 * n + 2} : device::Field{1 + channel, 7};
            }};
    const Format packed{.type = SampleType::u16, .channels = 3, .packing = &packing};
    const Format plain{SampleType::u16, 3};
    std::vector<std::uint16_t> samples = {0x1001, 0xffff, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4};
    std::vector<std::uint8_t> bytes(16, 0xee);
    const View pixels = contiguous_view(samples.data(), {4, 1}, plain);
    const View stored = contiguous_view(bytes.data(), {4, 1}, packed);
    const auto run = [&](const View& from, const View& to) {
        cpu::backend()
            .prepare(make_chain(plain.type, 3, {}, plain.type, arrangement_of(from.format),
                                arrangement_of(to.format)))
            ->run(std::array{Task{from, to}}, {});
    };
    run(pixels, stored);
    EXPECT_THAT(bytes, testing::ElementsAre(4, 0, 8, 0, 12, 0, 16, 0, 0x80, 0, 0x08, 0, 0x80, 0xff, 0x0f, 0));
    run(stored, pixels);
    EXPECT_THAT(samples, testing::ElementsAre(0x1001, 0x1fff, 1, 0x1001, 0x1fff, 2, 0x1001, 0x1fff, 3, 0x1001,
                                              0x1fff, 4));
}

TEST(CpuNodes, AResizeTakesItsSourcesInPieces) {
    Random random(2);
    for (const auto& [text, width, height] : {std::tuple{"resize(1, 2)", 30000, 1},
                                              {"resize(2, 1, area)", 1, 30000},
                                              {"resize(100, 2, cubic)", 1500, 3},
                                              {"resize(3, 70)", 2, 1400},
                                              {"resize(3, 70)", 2, 1600},
                                              {"resize(30000, 1)", 1, 2},
                                              {"resize(1, 3000, linear)", 2, 1}}) {
        const Trial trial(text, gray, gray, width, height, random);
        EXPECT_TRUE(trial.is_matched_by([&](const Task& task) { trial.run(task, 3); }));
    }
    const Format many{.type = SampleType::i16, .channels = 256, .planar = true};
    const Trial trial("resize(20, 1) | rotate(90)", many, many, 140, 1, random);
    EXPECT_TRUE(trial.is_matched_by([&](const Task& task) { trial.run(task, 1); }));
}

TEST(CpuNodes, AResizeLeavesOutZeroWeightsAndGivesNoNegativeZero) {
    Random random(3);
    for (const char* text : {"resize(scale=3)", "resize(8, 3)", "resize(24, 5, cubic)"}) {
        Trial trial(text, gray, gray, 24, 9, random);
        std::vector<double> samples(trial.input.pixels());
        for (double& sample : samples) sample = random() % 2 == 0 ? -0x1p-149 : -0.0;
        samples[4 * 24 + 7] = INFINITY;
        trial.input.set_samples(samples);
        run_literally(trial.chain, trial.input, trial.expected);
        trial.expect_from_every_instruction_set();
    }
}

TEST(CpuNodes, LongChainsAreSplitByBuffers) {
    Random random(4);
    const std::array steps = {"resize(9, 6)", "rotate(90)", "box(3, border=wrap)", "flip(vertical)",
                              "resize(5, 11, area)"};
    std::string text = "crop(1, 1, 7, 7)";
    for (std::size_t step = 1; step < 1000; ++step) text += fmt::format(" | {}", steps[step % steps.size()]);
    const Trial trial = named_trial(text, "gray16", "grayf32", {9, 8}, random);
    EXPECT_TRUE(trial.is_matched_by([&](const Task& task) { trial.run(task, 2); }));
}

TEST(CpuNodes, ThreadsAndBatchesChangeNothing) {
    Random random(5);
    for (const auto& [text, from, to] :
         {std::tuple{"median(3) | resize(scale=0.7) | gaussian(1, border=wrap)", "nv12", "v210"},
          {"gaussian(12) | resize(scale=1.3, filter=cubic) | rotate(270)", "yuyv422", "gbrp"}}) {
        const Pipeline pipeline(text);
        std::vector<TestImage> inputs;
        std::vector<TestImage> alone;
        for (const Size size : {Size{1301, 75}, {9, 5}, {70, 301}}) {
            TestImage& input = inputs.emplace_back(size.width, size.height, Format::named(from));
            std::ranges::generate(input.bytes, [&] { return static_cast<std::byte>(random()); });
            const Size result = pipeline.output_size(size);
            pipeline.run(input.view(),
                         alone.emplace_back(result.width, result.height, Format::named(to)).view(),
                         {.device = Device::cpu(), .threads = 1});
        }
        std::vector<TestImage> together;
        together.reserve(alone.size());
        for (const TestImage& like : alone)
            together.emplace_back(like.size().width, like.size().height, like.format());
        pipeline.run(std::array<ConstView, 3>{inputs[0].view(), inputs[1].view(), inputs[2].view()},
                     std::array{together[0].view(), together[1].view(), together[2].view()},
                     {.device = Device::cpu(), .threads = 13});
        for (std::size_t n = 0; n < alone.size(); ++n)
            EXPECT_TRUE(together[n].bytes == alone[n].bytes) << text << n;
    }
}

TEST(CpuNodes, TheOutputMayBeTheInput) {
    Random random(6);
    for (const auto& [text, from, to] : {std::tuple{"flip(horizontal)", "rgb24", "bgr24"},
                                         {"flip(horizontal) | invert()", "gbrp", "rgbp"},
                                         {"flip(vertical)", "gray16", "gray16"},
                                         {"rotate(180)", "yuv420p", "yuv420p"},
                                         {"box(3, border=wrap)", "rgbpf32", "rgbpf32"},
                                         {"channels([1, 2, 0])", "rgbpf32", "rgbpf32"},
                                         {"exposure(2)", "p010", "p010"},
                                         {"", "nv12", "nv21"},
                                         {"", "yuyv422", "uyvy422"},
                                         {"", "rgbp", "yuv444p"},
                                         {"", "x2rgb10", "bgra"}}) {
        const Trial trial(text, Format::named(from), Format::named(to), 128, 6, random);
        TestImage both = trial.input;
        View output = both.view();
        output.format = trial.blank.format();
        trial.run(checked_task(both.view(), output, both.size()), 3);
        EXPECT_TRUE(trial.is_matched_by([&](const Task& task) { copy_rows(output, task.output); }));
        EXPECT_TRUE(both.has_untouched_padding());
    }
}

TEST(CpuNodes, NoIntermediateImageIsHeldWhole) {
    const Pipeline pipeline(
        "resize(1500, 1500, linear) | flip(vertical) | box(3, border=wrap) | resize(1, 1, area)");
    TestImage pixel = TestImage::of(Format::named("grayf32"), {0.5});
    const auto run = [&] {
        pipeline.run(pixel.view(), pixel.view(), {.device = Device::cpu(), .threads = 1});
    };
    // The intermediate image would take 2,200 pages.
    EXPECT_LT(new_pages_of(run), 1000);
    EXPECT_NEAR(pixel.samples()[0], 0.5, 1e-6);
}

}  // namespace
