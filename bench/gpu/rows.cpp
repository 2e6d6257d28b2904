// The rows for images that are already in GPU memory.
#include "../rows.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <fstream>

#include "../process.hpp"
#include "../workloads/aerial_set.hpp"
#include "check.hpp"
#include "floors.hpp"
#include "library.hpp"
#include "npp_peers.hpp"
#include "pixweld/pixweld.hpp"
#include "timing.hpp"

namespace bench {
namespace {

using namespace pixweld;
using Bytes = std::span<const std::uint8_t>;

const Format rgb = Format::named("rgb24");

std::size_t size_of(const ConstView& view) { return view.format.size_in_bytes(view.width, view.height); }

Image upload(Bytes bytes, std::int64_t width, std::int64_t height, const Format& format) {
    Image image(width, height, format, Memory::device);
    check(cudaMemcpy(image.view().data, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    check(cudaDeviceSynchronize());
    return image;
}

Image random_image(std::int64_t width, std::int64_t height, const Format& format) {
    return upload(random_bytes(format.size_in_bytes(width, height)), width, height, format);
}

std::vector<std::uint8_t> download(const ConstView& view) {
    std::vector<std::uint8_t> bytes(size_of(view));
    check(cudaDeviceSynchronize());
    check(cudaMemcpy(bytes.data(), view.data, bytes.size(), cudaMemcpyDeviceToHost));
    return bytes;
}

void check_gray(Bytes input, Bytes output) {
    for (std::size_t n = 0; n < output.size(); ++n) {
        const double exact = 0.114 * input[4 * n] + 0.587 * input[4 * n + 1] + 0.299 * input[4 * n + 2];
        if (std::abs(output[n] - exact) > 0.51) throw std::runtime_error("the result is wrong");
    }
}

struct Workload {
    std::string pipeline;
    Format input;
    Format output;
    std::vector<Size> sizes;
    std::function<void(Bytes, Bytes)> check;
    NppPeer peer;
    double operations;  ///< The operations that the definition needs for each output pixel.
    std::vector<std::uint8_t> pixels = {};  ///< The content of every input; empty if random bytes will do.
    /// The same work with the kernel library. If set, this is timed, and the pipeline is its peer.
    LibraryCall library = nullptr;
};

Result measure(const Workload& work) {
    const Pipeline pipeline(work.pipeline);
    std::vector<Image> images;
    std::array<std::vector<ConstView>, buffer_sets> inputs;
    std::array<std::vector<View>, buffer_sets> outputs;
    std::size_t bytes = 0;
    double pixels = 0;
    for (const auto& [width, height] : work.sizes) {
        const Size result = pipeline.output_size({width, height});
        for (int set = 0; set < buffer_sets; ++set) {
            images.push_back(work.pixels.empty() ? random_image(width, height, work.input)
                                                 : upload(work.pixels, width, height, work.input));
            inputs[set].push_back(images.back().view());
            outputs[set].push_back(
                images.emplace_back(result.width, result.height, work.output, Memory::device).view());
        }
        bytes += size_of(inputs[0].back()) + size_of(outputs[0].back());
        pixels += static_cast<double>(result.width * result.height);
    }

    const auto ours = [&](int set) { pipeline.run(inputs[set], outputs[set], {.stream = stream()}); };
    for (const View& output : outputs[0])
        check(cudaMemsetAsync(output.data, 0x55, size_of(output), stream()));
    ours(0);
    for (std::size_t n = 0; n < work.sizes.size(); ++n)
        work.check(download(inputs[0][n]), download(outputs[0][n]));

    if (work.library != nullptr) {
        const auto welded = [&](int set) { work.library(inputs[set][0], outputs[set][0], stream()); };
        const std::vector<std::uint8_t> expected = download(outputs[0][0]);
        check(cudaMemsetAsync(outputs[0][0].data, 0x55, expected.size(), stream()));
        welded(0);
        if (download(outputs[0][0]) != expected) throw std::runtime_error("the bytes are not the pipeline's");
        return {time_on_gpu(welded), time_of_copy(bytes), time_on_gpu(ours), "the pipeline"};
    }

    Result result{time_on_gpu(ours), time_of_copy(bytes)};
    result.arithmetic = time_of_arithmetic(work.operations * pixels);
    if (const std::optional<Npp> npp = Npp::open(stream())) {
        result.peer_name = "NPP";
        result.peer = time_on_gpu([&](int set) {
            for (std::size_t n = 0; n < work.sizes.size(); ++n)
                work.peer(*npp, inputs[set][n], outputs[set][n]);
        });
    }
    return result;
}

Result measure_exposure(LibraryCall library = nullptr) {
    return measure(
        {"exposure(1.5)", rgb, rgb, {{3840, 2160}}, check_exposure, &Npp::exposure, 3, {}, library});
}

Result measure_mixed_sizes() {
    Workload work{"exposure(1.5)", rgb, rgb, {}, check_exposure, &Npp::exposure, 3};
    for (const Aerial& aerial : aerial_set()) work.sizes.push_back({aerial.side, aerial.side});
    return measure(work);
}

Result measure_filter(const Filter& filter, Npp::Median median, LibraryCall library = nullptr) {
    return measure({filter.pipeline,
                    filter.format,
                    filter.format,
                    {{filter.width, filter.height}},
                    [&](Bytes input, Bytes output) { filter.check(input, output); },
                    peer_of(filter, median),
                    filter.operations * filter.format.channels,
                    filter.make_input(),
                    library});
}

Result measure_conversion(const Conversion& work, LibraryCall library = nullptr) {
    return measure({work.pipeline, work.input, work.output, std::vector(work.frames, work.from),
                    std::bind_front(&Conversion::check, &work), peer_of(work), work.operations,
                    random_bytes(work.input.size_in_bytes(work.from.width, work.from.height)), library});
}

/// Times `run_branches`. The peer is the same pipelines, run one after the other.
Result measure_branches(const std::vector<Conversion>& works) {
    const Conversion& first = works.front();
    std::vector<Image> inputs;
    std::vector<Image> outputs;
    std::array<std::vector<Branch>, buffer_sets> sets;
    for (const Conversion& work : works) {
        const Pipeline pipeline(work.pipeline);
        for (std::vector<Branch>& set : sets) {
            set.push_back(
                {pipeline,
                 outputs.emplace_back(work.to.width, work.to.height, work.output, Memory::device).view()});
        }
    }
    inputs.reserve(buffer_sets);
    for (int set = 0; set < buffer_sets; ++set)
        inputs.push_back(random_image(first.from.width, first.from.height, first.input));

    const RunOptions options{.stream = stream()};
    const auto together = [&](int set) { run_branches(inputs[set].view(), sets[set], options); };
    together(0);
    std::size_t bytes = inputs[0].size_in_bytes();
    for (std::size_t n = 0; n < works.size(); ++n) {
        works[n].check(download(inputs[0].view()), download(sets[0][n].output));
        bytes += size_of(sets[0][n].output);
    }
    const auto apart = [&](int set) {
        for (const Branch& branch : sets[set])
            branch.pipeline.run(inputs[set].view(), branch.output, options);
    };
    return {time_on_gpu(together), time_of_copy(bytes), time_on_gpu(apart), "a call for each"};
}

/// The time that the host spends in a call, without waiting for the GPU.
double time_on_host(const std::function<void()>& call) {
    constexpr int calls = 200;
    return median_of(21, [&] {
        check(cudaStreamSynchronize(stream()));
        return microseconds_of([&] {
                   for (int n = 0; n < calls; ++n) call();
               }) /
               calls;
    });
}

Result measure_call_overhead() {
    const Image input = random_image(64, 64, rgb);
    const Image output(64, 64, rgb, Memory::device);
    const Pipeline pipeline("exposure(1.5)");
    const auto ours = [&] { pipeline.run(input.view(), output.view(), {.stream = stream()}); };
    ours();
    check_exposure(download(input.view()), download(output.view()));
    Result result{time_on_host(ours), time_on_host([&] {
                      copy_on_gpu(input.view().data, output.view().data, input.size_in_bytes(), stream());
                  })};
    if (const std::optional<Npp> npp = Npp::open(stream())) {
        result.peer_name = "NPP";
        result.peer = time_on_host([&] { npp->exposure(input.view(), output.view()); });
    }
    check(cudaStreamSynchronize(stream()));
    return result;
}

Result measure_first_call(bool cached) {
    const ScratchFolder scratch;
    return {median_of(3, [&] {
        if (!cached) std::filesystem::remove_all(scratch.path / "cache");
        // CUDA_CACHE_DISABLE turns off the driver's cache, in which NVRTC keeps results of its own.
        run_together(
            {{"env", "CUDA_CACHE_DISABLE=1", "PIXWELD_CACHE_DIR=" + (scratch.path / "cache").string(),
              this_program(), "--first-call"}},
            scratch.path / "time");
        double time = 0;
        if (!(std::ifstream(scratch.path / "time") >> time))
            throw std::runtime_error("the first call gave no time");
        return time;
    })};
}

}  // namespace

void print_first_call() {
    const Image input = random_image(3840, 2160, rgb);
    const Image output(3840, 2160, rgb, Memory::device);
    const RunOptions options{.stream = stream()};
    const Filter& photo = filter_named("photo");
    const double time = microseconds_of([&] {
        Pipeline(photo.pipeline).run(input.view(), output.view(), options);
        check(cudaStreamSynchronize(stream()));
    });

    photo.check(download(input.view()), download(output.view()));
    fmt::print("{}\n", time);
}

std::vector<Row> kernel_rows() {
    Format bgra = Format::named("bgra");
    bgra.alpha = Alpha::premultiplied;
    std::vector<Row> rows = {
        {"exposure", true, [] { return measure_exposure(); }},
        {"gray", true,
         [=] {
             return measure(
                 {"gray()", bgra, Format::named("gray"), {{3840, 2160}}, check_gray, &Npp::gray, 3});
         }},
        {"mixed", true, measure_mixed_sizes},
    };
    for (const Filter& filter : filters()) {
        rows.push_back({filter.name, true, [&filter] { return measure_filter(filter, Npp::Median::plain); }});
        if (!filter.pipeline.starts_with("median")) continue;
        rows.push_back({filter.name + "-bordered", true,
                        [&filter] { return measure_filter(filter, Npp::Median::bordered); }});
    }
    for (const Conversion& work : conversions())
        rows.push_back({work.name, true, [&work] { return measure_conversion(work); }});
    rows.push_back({"branches", true, [] { return measure_branches(branches()); }});
    rows.push_back({"first-call", true, [] { return measure_first_call(false); }});
    rows.push_back({"first-call-cached", true, [] { return measure_first_call(true); }});
    rows.push_back({"call", true, measure_call_overhead});
    for (const LibraryRow& row : library_rows()) {
        const auto measure_row = [row] {
            if (row.workload == "exposure") return measure_exposure(row.call);
            const auto work = std::ranges::find(conversions(), row.workload, &Conversion::name);
            return work != conversions().end()
                       ? measure_conversion(*work, row.call)
                       : measure_filter(filter_named(row.workload), Npp::Median::plain, row.call);
        };
        rows.push_back({"library/" + row.workload + row.form, true, measure_row});
    }
    return rows;
}

}  // namespace bench
