// The cpu/ rows, which run on images in host memory.
#include <cstdlib>

#include "../rows.hpp"
#include "../workloads/conversions.hpp"
#include "../workloads/filters.hpp"
#include "opencv.hpp"
#include "pixweld/pixweld.hpp"

namespace bench {
namespace {

using namespace pixweld;

/// Short work is repeated more often, as its time is more easily disturbed.
double time_of(const std::function<void()>& work) {
    const auto once = [&] { return microseconds_of(work); };
    return median_of(once() < 50e3 ? 15 : 5, once);
}

/// Measures one row. Its floor is the empty pipeline, which is a memmove on the same threads, reading and
/// writing as many bytes as the workload.
Result measure(const std::string& text, const View& input, const View& output, int threads,
               const std::function<void()>& check, const Peer& peer) {
    const RunOptions options{.device = Device::cpu(), .threads = threads};
    const Pipeline pipeline(text);
    pipeline.run(input, output, options);
    check();
    Result result{time_of([&] { pipeline.run(input, output, options); })};

    constexpr std::int64_t row = 8 << 10;
    const auto rows = static_cast<std::int64_t>(input.format.size_in_bytes(input.width, input.height) +
                                                output.format.size_in_bytes(output.width, output.height)) /
                      2 / row;
    std::vector<std::uint8_t> from = random_bytes(row * rows);
    std::vector<std::uint8_t> to(from.size());
    const Pipeline copy;
    result.floor = time_of([&] {
        copy.run(ConstView{from.data(), row, rows}, View{to.data(), row, rows}, options);
    });
    // cpu_peers.py sets this variable, as it times another build of OpenCV itself.
    if (peer.run && std::getenv("PIXWELD_BENCH_NO_OPENCV") == nullptr) {
        result.peer = time_of(peer.run);
        result.peer_name = peer.name;
    }
    return result;
}

template <class Check>
Result measure(const Filter& filter, int threads, const Check& check) {
    std::vector<std::uint8_t> input = filter.make_input();
    std::vector<std::uint8_t> output(input.size());
    return measure(
        filter.pipeline, {input.data(), filter.width, filter.height, filter.format},
        {output.data(), filter.width, filter.height, filter.format}, threads, [&] { check(input, output); },
        opencv_peer(filter, input, output, threads));
}

Result measure(const Conversion& work, int threads) {
    std::vector<std::uint8_t> input =
        random_bytes(work.input.size_in_bytes(work.from.width, work.from.height));
    std::vector<std::uint8_t> output(work.output.size_in_bytes(work.to.width, work.to.height));
    return measure(
        work.pipeline, {input.data(), work.from.width, work.from.height, work.input},
        {output.data(), work.to.width, work.to.height, work.output}, threads,
        [&] { work.check(input, output); }, opencv_peer(work, input, output, threads));
}

Result measure(const std::string& name, int threads) {
    if (name == "exposure")
        return measure({name, "exposure(1.5)", Format::named("rgb24"), {}}, threads, check_exposure);
    const auto conversion = std::ranges::find(conversions(), name, &Conversion::name);
    if (conversion != conversions().end()) return measure(*conversion, threads);
    const Filter& filter = filter_named(name);
    return measure(filter, threads, std::bind_front(&Filter::check, &filter));
}

}  // namespace

std::vector<Row> cpu_rows() {
    std::vector<Row> rows;
    for (const std::string name : {"exposure", "box3", "median3", "median5", "gauss13", "bilateral", "conv15",
                                   "photo", "down", "from-yuv"}) {
        rows.push_back({"cpu/" + name, false, [=] { return measure(name, 1); }});
        rows.push_back(
            {"cpu/" + name + "-all-threads", false, [=] { return measure(name, cpu_info().threads); }});
    }
    return rows;
}

}  // namespace bench
