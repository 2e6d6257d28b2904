#include "sweep_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../workloads/conversions.hpp"
#include "pixweld/pipeline.hpp"

namespace bench {
namespace {

using namespace pixweld;
using namespace std::placeholders;
using enum SampleType;

const SweepStep exposure_step = {"exposure(1.5)", 1, &Npp::exposure};
const SweepStep sharpen_step = {"sharpen(1)", 5, &Npp::sharpen};

SweepStep box_step(int radius) {
    const int side = 2 * radius + 1;
    return {fmt::format("box({})", side), 2.0 * side, std::bind(&Npp::box, _1, _2, _3, side), true};
}

SweepStep gaussian_step(int radius) {
    const int side = 2 * radius + 1;
    return {fmt::format("gaussian({}, radius={})", radius / 3.0, radius), 2.0 * side,
            std::bind(&Npp::gaussian, _1, _2, _3, side), true};
}

SweepStep unsharp_step(int radius) {
    return {fmt::format("unsharp({})", (radius - 0.1) / 3), 2.0 * (2 * radius + 1) + 2};
}

SweepStep median_step(int radius) {
    const int side = 2 * radius + 1;
    return {fmt::format("median({})", side), 1.0 * side * side,
            std::bind(&Npp::median, _1, _2, _3, side, Npp::Median::bordered)};
}

SweepStep erode_step(int radius) {
    const int side = 2 * radius + 1;
    return {fmt::format("erode({})", side), 2.0 * side, std::bind(&Npp::erode, _1, _2, _3, side)};
}

SweepStep disk_step(int radius) {
    const int side = 2 * radius + 1;
    return {fmt::format("dilate({}, disk)", side), 0.8 * side * side};
}

SweepStep bilateral_step(int radius) {
    // A tap takes three operations for each channel, and ten for the weight that the channels share.
    const double cells = std::pow(2 * radius + 1, 2);
    return {fmt::format("bilateral({}, 2, 0.1)", radius), 3 * cells,
            std::bind(&Npp::bilateral, _1, _2, _3, radius, 2.0F, 25.5F), false, 10 * cells};
}

SweepStep step_of(const Filter& filter) {
    return {filter.pipeline, filter.operations,
            [filter, peer = NppPeer()](const Npp& npp, const ConstView& input, const View& output) mutable {
                if (!peer) peer = peer_of(filter, {});
                peer(npp, input, output);
            }};
}

SweepStep correlation_step(int radius) { return step_of(random_correlation(2 * radius + 1, 1)); }

/// `work` does not depend on the ratio, as a reduction has the same number of taps for each input sample at
/// any ratio.
SweepStep resize_step(const std::string& arguments, Npp::Interpolation filter, double work = 9) {
    return {fmt::format("resize({})", arguments), work, std::bind(&Npp::resize, _1, _2, _3, filter), true};
}

class CaseList {
public:
    std::vector<SweepCase> cases;

    /// Adds `centre`, and cases that differ from it in size, alignment, format or border.
    void add_variations(SweepCase centre) {
        const std::string family = centre.name;
        centre.name += "/centre";
        cases.push_back(centre);
        const auto vary = [&](const std::string& name, const std::function<void(SweepCase&)>& change) {
            SweepCase& near = cases.emplace_back(centre);
            near.name = family + "/" + name;
            near.neighbour = centre.name;
            change(near);
        };
        const auto reformat = [&](const std::string& name, const std::function<void(Format&)>& change) {
            vary(name, [&](SweepCase& near) {
                change(near.input);
                near.output = Pipeline(near.pipeline()).output_format(near.input);
            });
        };
        // The sizes are scaled in proportion to the centre's, so that an enlargement has them at its output.
        const std::int64_t share = 3840 / centre.size.width;
        for (const Size size : {Size{3839, 2160}, {1001, 2160}, {1920, 1080}, {512, 512}}) {
            vary(fmt::format("{}x{}", size.width, size.height), [&](SweepCase& near) {
                near.size = {size.width / share, size.height / share};
            });
        }
        vary("misaligned", [](SweepCase& near) { near.misaligned = true; });

        if (centre.input.is_yuv() || centre.output.is_yuv()) {
            vary("linear-chroma", [](SweepCase& near) {
                near.input.yuv.chroma = near.output.yuv.chroma = ChromaFilter::linear;
            });
            return vary("10-bit", [](SweepCase& near) {
                if (near.input.is_yuv()) near.input = with_nearest_chroma("p010");
                if (near.output.is_yuv()) near.output = with_nearest_chroma("yuv420p10");
            });
        }
        for (const int channels : {1, 3, 4, 5}) {
            if (channels == centre.input.channels) continue;
            reformat(fmt::format("channels-{}", channels),
                     [&](Format& format) { format.channels = channels; });
        }
        for (const SampleType type : {u8, u16, f32}) {
            if (type != centre.input.type)
                reformat(to_string(type), [&](Format& format) { format.type = type; });
        }
        for (const Alpha alpha : {Alpha::premultiplied, Alpha::straight}) {
            reformat(to_string(alpha), [&](Format& format) { format = {format.type, 4, alpha}; });
            cases.back().neighbour = family + "/channels-4";
        }
        reformat("nodata", [](Format& format) { format.nodata = 0; });
        for (const char* border : {"reflect", "mirror", "wrap", "constant"}) {
            if (std::ranges::none_of(centre.steps, has_border)) break;
            vary(border, [&](SweepCase& near) {
                for (SweepStep& step : near.steps) {
                    if (has_border(step))
                        step.text.insert(step.text.size() - 1, fmt::format(", border={}", border));
                }
            });
        }
    }

    /// Adds cases of which each has the previous one as its neighbour.
    void add_series(const std::string& family,
                    const std::vector<std::pair<std::string, std::vector<SweepStep>>>& series,
                    const Format& format) {
        std::string neighbour;
        for (const auto& [name, steps] : series) {
            cases.push_back({family + "/" + name, steps, format, format, neighbour});
            cases.back().output = Pipeline(cases.back().pipeline()).output_format(format);
            neighbour = cases.back().name;
        }
    }

    void add_radii(const std::string& family, SweepStep (*step)(int), const std::vector<int>& radii,
                   const Format& format) {
        std::vector<std::pair<std::string, std::vector<SweepStep>>> series;
        series.reserve(radii.size());
        for (const int radius : radii) series.push_back({std::to_string(radius), {step(radius)}});
        add_series("radius/" + family, series, format);
    }

    void add_chain(const std::string& family, const std::vector<SweepStep>& steps, const Format& format) {
        std::vector<std::pair<std::string, std::vector<SweepStep>>> series;
        for (auto end = steps.begin(); end++ != steps.end();)
            series.push_back({std::to_string(end - steps.begin()), {steps.begin(), end}});
        add_series("chain/" + family, series, format);
    }

private:
    static bool has_border(const SweepStep& step) {
        return step.work > 1 && !step.text.starts_with("resize");
    }
};

}  // namespace

std::string SweepCase::pipeline() const {
    std::string text;
    for (const SweepStep& step : steps) text += (text.empty() ? "" : " | ") + step.text;
    return text;
}

double SweepCase::work() const {
    double taps = 0;
    for (const SweepStep& step : steps)
        taps += step.work * (step.averages && input.nodata ? 2 : 1) + step.shared_work / input.channels;
    return std::max(taps, 1.0) * static_cast<double>(size.width * size.height) * input.channels;
}

View view_in(const Image& arena, Size size, const Format& format, bool misaligned) {
    View view{arena.view().data, size.width, size.height, format, 0, arena.view().memory};
    const auto sample = static_cast<std::ptrdiff_t>(size_of(format.type));
    // The pitch of YUV stays even, because a chroma plane may have half of it.
    const std::ptrdiff_t padding = !misaligned ? 0 : format.is_yuv() ? 2 : 1;
    if (!format.is_yuv() || misaligned)
        view.pitch =
            sample * (size.width * (format.planar || format.is_yuv() ? 1 : format.channels) + padding);
    if (misaligned) view.data = static_cast<std::byte*>(view.data) + sample;
    return view;
}

std::vector<SweepCase> sweep_cases() {
    using enum Npp::Interpolation;
    const Format rgb{u8, 3};
    const Format floats{f32};
    const SweepStep halve = resize_step("scale=0.5", lanczos);
    CaseList list;
    for (const auto& [name, step] : {std::pair{"exposure", exposure_step},
                                     {"box3", box_step(1)},
                                     {"sharpen", sharpen_step},
                                     {"median3", median_step(1)},
                                     {"median5", median_step(2)},
                                     {"gauss5", gaussian_step(2)},
                                     {"gauss13", gaussian_step(6)},
                                     {"erode7", erode_step(3)},
                                     {"bilateral", bilateral_step(3)},
                                     {"down", halve}}) {
        list.add_variations({name, {step}, rgb, rgb});
    }
    list.add_variations({"gray", {{"gray()", 1, &Npp::gray}}, rgb, {u8}});
    list.add_variations({"conv15", {correlation_step(7)}, floats, floats});
    // Taps with a weight of zero are skipped, which takes a different code path.
    const SweepStep with_zeros = step_of(random_correlation(15));
    const Format marked{.type = f32, .nodata = 0};
    list.cases.push_back({"conv15/zeros", {with_zeros}, floats, floats, "conv15/centre"});
    list.cases.push_back({"conv15/zeros-nodata", {with_zeros}, marked, marked, "conv15/zeros"});
    list.add_variations({"photo", {median_step(1), exposure_step, sharpen_step}, rgb, rgb});
    list.add_variations({"up", {resize_step("scale=2, filter=cubic", cubic)}, rgb, rgb, {}, {1920, 1080}});
    list.add_variations({"to-yuv", {}, rgb, with_nearest_chroma("yuv420p")});
    list.add_variations({"from-yuv", {}, with_nearest_chroma("nv12"), rgb});
    list.add_variations({"video",
                         {gaussian_step(2), exposure_step, sharpen_step},
                         with_nearest_chroma("nv12"),
                         with_nearest_chroma("yuv420p")});
    list.add_variations({"tensor",
                         {resize_step("scale=0.3333, filter=area", area), {"normalize(0.5, 0.25)", 1}},
                         with_nearest_chroma("nv12"),
                         Format::named("rgbpf32")});

    std::vector<int> all(31);
    std::iota(all.begin(), all.end(), 1);
    const std::vector some = {1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 24, 31};
    const std::vector ranks = {1, 2, 3, 4, 5, 7, 10, 15};  // 15 is the largest radius of a rank filter.
    list.add_radii("gaussian", gaussian_step, all, rgb);
    list.add_radii("gaussian-f32", gaussian_step, some, floats);
    list.add_radii("box", box_step, some, rgb);
    list.add_radii("unsharp", unsharp_step, some, rgb);
    list.add_radii("correlate", correlation_step, some, floats);
    list.add_radii("bilateral", bilateral_step, some, rgb);
    list.add_radii("median", median_step, ranks, rgb);
    list.add_radii("median-u16", median_step, ranks, {u16});
    list.add_radii("median-f32", median_step, ranks, floats);
    list.add_radii("erode", erode_step, ranks, rgb);
    list.add_radii("disk", disk_step, ranks, rgb);

    std::vector<std::pair<std::string, std::vector<SweepStep>>> ratios;
    for (const int width : {3456, 2880, 1920, 1280, 960, 640, 448, 224, 112, 64, 32})
        ratios.push_back({std::to_string(width), {resize_step(fmt::format("width={}", width), lanczos)}});
    list.add_series("width", ratios, rgb);
    list.add_series("move",
                    {{"none", {{"exposure(1.5)", 1}}},
                     {"flip", {{"flip(horizontal)", 1, &Npp::flip}}},
                     {"rotate", {{"rotate(90)", 1, &Npp::transpose}}}},
                    rgb);

    const SweepStep gamma = {"gamma(1.2)", 40};
    list.add_chain("tones",
                   {exposure_step,
                    gamma,
                    {"invert()", 1},
                    {"linear([1, 0.9, 1.1])", 1},
                    {"clamp()", 1},
                    {"transfer(srgb, linear)", 40},
                    {"gray()", 1},
                    {"threshold(0.5)", 1}},
                   rgb);
    list.add_chain("small",
                   {median_step(1), exposure_step, sharpen_step, box_step(1), erode_step(1), gaussian_step(2),
                    median_step(1), sharpen_step},
                   rgb);
    list.add_chain("sharpen", std::vector(8, sharpen_step), rgb);
    list.add_chain("wide",
                   {exposure_step, gaussian_step(6), sharpen_step, median_step(2), unsharp_step(4),
                    erode_step(3), bilateral_step(2), box_step(3)},
                   rgb);
    list.add_chain("sized",
                   {median_step(1),
                    exposure_step,
                    halve,
                    sharpen_step,
                    gamma,
                    gaussian_step(3),
                    {"flip(horizontal)", 1, &Npp::flip},
                    {"gray()", 1, &Npp::gray}},
                   rgb);
    return std::move(list.cases);
}

}  // namespace bench
