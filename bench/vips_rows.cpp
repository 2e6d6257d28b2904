// Compressed files and a huge one, as whole processes beside libvips.
#include <fmt/format.h>

#include <future>
#include <map>

#include "aerial_set.hpp"
#include "pixweld/pixweld.hpp"
#include "process.hpp"
#include "reference.hpp"
#include "rows.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr Tolerance exact = {0.51, 0.51};
/// libvips rounds its weights, and its samples after each pass.
constexpr Tolerance rounded = {16, 2.5};
constexpr Tolerance lossy = {80, 12};

struct Contest {
    fs::path output;
    Command own;
    Command peer;  ///< Its arguments.
    /// Throws unless the output is right, given whether the peer wrote it.
    std::function<void(bool)> check;
    int rounds;
};

Result hold(Contest contest) {
    const auto empty_output = [&] {
        fs::remove_all(contest.output);
        fs::create_directory(contest.output);
    };
    struct Figures {
        std::uint64_t peak_memory = 0;
        std::uint64_t written = 0;
        std::vector<double> times;
    };
    const auto first_run = [&](const Command& command, bool is_peer) {
        empty_output();
        Figures figures{peak_memory_of(command)};
        for (const fs::directory_entry& file : fs::directory_iterator(contest.output))
            figures.written += file.file_size();
        try {
            contest.check(is_peer);
        } catch (const std::exception& error) {
            throw std::runtime_error(
                fmt::format("from {}, {}", is_peer ? "libvips" : "pixweld", error.what()));
        }
        return figures;
    };
    contest.own.insert(contest.own.begin(), {this_program().replace_filename("pixweld"), "run", "--quiet"});
    contest.peer.insert(contest.peer.begin(), this_program().replace_filename("pixweld-vips-peer"));
    const bool has_peer = fs::exists(contest.peer[0]);
    Figures own = first_run(contest.own, false);
    Figures peer = has_peer ? first_run(contest.peer, true) : Figures();

    // By turns, so that whatever else the machine does slows both alike.
    const auto time = [&](const Command& command, Figures& figures) {
        empty_output();
        figures.times.push_back(microseconds_of([&] { run_together({command}); }));
        std::ranges::sort(figures.times);
    };
    for (int round = 0; round < contest.rounds; ++round) {
        time(contest.own, own);
        if (has_peer) time(contest.peer, peer);
    }
    const int middle = contest.rounds / 2;
    if (!has_peer)
        return {.time = own.times[middle], .written = {{own.written}}, .peak_memory = {{own.peak_memory}}};
    return {.time = own.times[middle],
            .peer = peer.times[middle],
            .peer_name = "libvips",
            .written = {{own.written, peer.written}},
            .peak_memory = {{own.peak_memory, peer.peak_memory}}};
}

Picture repeated_picture(const Raster& raster, int side) {
    return [&raster, side](int x, int y, int channel) {
        const auto wrap = [&](int place) { return std::clamp(place, 0, side - 1) % raster.side; };
        return raster.row(wrap(y))[wrap(x) * raster.channels + channel];
    };
}

fs::path decoded(const fs::path& file, const fs::path& scratch) {
    const pixweld::Report report =
        pixweld::run_files(pixweld::Pipeline(""), {file}, scratch,
                           {.device = pixweld::Device::cpu(), .compression = pixweld::Compression::none});
    if (report.failed > 0) throw std::runtime_error(report.files[0].error);
    return scratch;
}

/// Calls `work` with each number below `count`, on all cores.
void share_out(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> workers(pixweld::cpu_info().threads);
    for (std::future<void>& worker : workers) {
        worker = std::async(std::launch::async, [&] {
            for (std::size_t n = next++; n < count; n = next++) work(n);
        });
    }
    for (std::future<void>& worker : workers) worker.get();
}

Result measure_compressed(const std::string& extension) {
    const ScratchFolder scratch;
    const fs::path input = scratch.path / "input";
    const fs::path output = scratch.path / "output";
    fs::create_directory(input);
    // Largest first, which is the best order for the peer's threads.
    std::vector<Aerial> set = aerial_set();
    std::ranges::reverse(set);
    const auto name = [&](std::size_t n) { return fmt::format("{:02}.{}", n, extension); };
    const auto scratch_for = [&](std::size_t n) { return scratch.path / fmt::format("{}.tif", n); };
    const bool is_jpeg = extension == "jpg";
    const auto write = is_jpeg ? write_jpeg : extension == "png" ? write_png : write_deflate_tiff;
    std::vector<Raster> rasters(set.size());
    share_out(set.size(), [&](std::size_t n) {
        rasters[n] = paint(set[n], n);
        write(input / name(n), rasters[n]);
        if (is_jpeg) rasters[n].samples = read_samples(decoded(input / name(n), scratch_for(n)));
    });

    const auto check = [&](bool is_peer) {
        share_out(set.size(), [&](std::size_t n) {
            const auto [side, channels] = set[n];
            const pixweld::Size halved = {side / 2, side / 2};
            const Picture expected =
                apply_steps(repeated_picture(rasters[n], side),
                            {resize({side, side}, halved, ResizeFilter::lanczos), sharpen()}, halved);
            const fs::path result =
                extension == "tif" ? output / name(n) : decoded(output / name(n), scratch_for(n));
            check_within(is_jpeg   ? lossy
                         : is_peer ? rounded
                                   : exact,
                         expected, picture_in(result, side / 2, channels), halved, channels);
        });
    };
    Command peer = {"halve", std::to_string(pixweld::cpu_info().threads), output};
    for (std::size_t n = 0; n < set.size(); ++n) peer.push_back(input / name(n));
    return hold({output, {"resize(scale=0.5) | sharpen()", input, "-o", output}, peer, check, 5});
}

/// Measured once, for its own row and for the sum.
Result compressed(const std::string& extension) {
    static std::map<std::string, Result> results;
    if (!results.contains(extension)) results.emplace(extension, measure_compressed(extension));
    return results.at(extension);
}

Result all_compressed() {
    Result sum = compressed("tif");
    sum.peak_memory.reset();
    for (const char* extension : {"png", "jpg"}) {
        const Result part = compressed(extension);
        sum.time += part.time;
        sum.written->own += part.written->own;
        if (!sum.peer) continue;
        *sum.peer += *part.peer;
        *sum.written->peer += *part.written->peer;
    }
    return sum;
}

Result huge() {
    constexpr int side = 20'000;
    const ScratchFolder scratch(std::uintmax_t{3} << 30);
    const fs::path input = scratch.path / "huge.tif";
    const fs::path output = scratch.path / "output";
    const Raster raster = paint({1000, 3}, 0);
    write_repeated_tiff(input, raster, side / raster.side);

    const auto check = [&](bool is_peer) {
        const Picture expected = apply_steps(repeated_picture(raster, side), {gaussian(2, 6)}, {side, side});
        check_within(is_peer ? rounded : exact, expected, picture_in(output / "huge.tif", side, 3),
                     {side, side}, 3);
    };
    return hold({output,
                 {"gaussian(2)", input, "-o", output, "--device", "cpu", "--threads", "2"},
                 {"blur", "2", output, input},
                 check,
                 3});
}

}  // namespace

std::vector<Row> vips_rows() {
    return {{"file/compressed-tiff", false, [] { return compressed("tif"); }},
            {"file/compressed-png", false, [] { return compressed("png"); }},
            {"file/compressed-jpeg", false, [] { return compressed("jpg"); }},
            {"file/compressed", false, all_compressed},
            {"file/huge", false, huge}};
}

}  // namespace bench
