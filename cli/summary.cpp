#include "summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <nlohmann/json.hpp>

#include "files/facade/report_file.hpp"
#include "terminal.hpp"

namespace pixweld::cli {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const FileResult& file) {
    Json json;
    json["input"] = file.input.native();
    json["output"] = file.output.native();
    json["status"] = to_string(file.status);
    json["error"] =
        file.error.empty() ? Json() : Json(fmt::format("{}: {}", file.input.native(), file.error));
    json["frames"] = file.frames;
    json["warnings"] = file.warnings;
    return json;
}

/// `total` divided by the number of images written. Each frame of a video counts as one image.
double per_image(double total, const Report& report) {
    std::int64_t images = 0;
    for (const FileResult& file : report.files)
        images += file.status == FileResult::Status::ok ? std::max<std::int64_t>(file.frames, 1) : 0;
    return total / static_cast<double>(std::max<std::int64_t>(images, 1));
}

}  // namespace

std::vector<std::string> warning_lines(const Report& report) {
    std::map<std::string_view, std::vector<const FileResult*>> warned;
    for (const FileResult& file : report.files) {
        for (const std::string& warning : file.warnings) warned[warning].push_back(&file);
    }
    std::vector<std::string> lines;
    for (const auto& [warning, files] : warned) {
        constexpr std::size_t named = 3;
        std::vector<std::string> names;
        for (std::size_t n = 0; n < std::min(files.size(), named); ++n)
            names.push_back(files[n]->input.string());
        const std::string others =
            files.size() > named ? fmt::format(" and {} more", files.size() - named) : "";
        lines.push_back(fmt::format("{}{}: {}", fmt::join(names, ", "), others, warning));
    }
    return lines;
}

void print_problems(const Report& report) {
    for (const std::string& line : warning_lines(report)) print_diagnostic("warning", line);
    for (const FileResult& file : report.files) {
        if (file.status != FileResult::Status::failed) continue;
        print_diagnostic("error", fmt::format("{}: {}", file.input.string(), file.error));
    }
}

std::string summary(const Report& report) {
    std::string text = fmt::format("{} image{} written", report.images, report.images == 1 ? "" : "s");
    if (report.frames > 0) text += fmt::format(" ({} frame{})", report.frames, report.frames == 1 ? "" : "s");
    if (report.failed > 0) text += fmt::format(", {} failed", report.failed);
    if (report.skipped > 0) text += fmt::format(", {} skipped", report.skipped);
    text +=
        fmt::format(": {} pixels in {:.3f} s\ndevice: {}\n", report.pixels, report.seconds, report.device);

    const StageTimes& stages = report.stages;
    text += fmt::format("stages, summed over threads: decode {:.1f} ms", stages.decode);
    if (stages.cpu > 0 || !report.used_gpu) text += fmt::format(", compute {:.1f} ms", stages.cpu);
    if (report.used_gpu) {
        text += fmt::format(", upload {:.1f} ms, kernel {:.1f} ms, download {:.1f} ms", stages.gpu.upload,
                            stages.gpu.compute, stages.gpu.download);
    }
    text += fmt::format(", encode {:.1f} ms\n", stages.encode);
    if (report.used_gpu) {
        text += fmt::format("kernel time: {:.3f} ms in total, {:.3f} ms per image\n", stages.gpu.compute,
                            per_image(stages.gpu.compute, report));
    }
    if (!report.passed_over.empty())
        text += fmt::format("passed over: {}\n", printable(describe_files_passed_over(report)));
    for (const std::string& note : report.notes) text += fmt::format("note: {}\n", printable(note));
    return text;
}

void print_json(const Report& report) {
    const auto on_gpu = [&](double milliseconds) { return report.used_gpu ? Json(milliseconds) : Json(); };
    const StageTimes& stages = report.stages;

    const Json json = {{"images", report.images},
                       {"failed", report.failed},
                       {"skipped", report.skipped},
                       {"passed_over", report.passed_over},
                       {"frames", report.frames},
                       {"pixels", report.pixels},
                       {"seconds", report.seconds},
                       {"device", report.device},
                       {"kernel_ms", on_gpu(stages.gpu.compute)},
                       {"kernel_ms_per_image", on_gpu(per_image(stages.gpu.compute, report))},
                       {"stage_ms",
                        {{"decode", stages.decode},
                         {"compute", stages.cpu},
                         {"upload", on_gpu(stages.gpu.upload)},
                         {"kernel", on_gpu(stages.gpu.compute)},
                         {"download", on_gpu(stages.gpu.download)},
                         {"encode", stages.encode}}},
                       {"notes", report.notes}};
    std::string text = json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
    // Replace the object's closing brace by the start of one more member.
    text.replace(text.rfind('\n'), std::string::npos, ",\n  \"files\": [");
    std::fputs(text.c_str(), stdout);

    // The files are printed one at a time: a JSON tree of them all would take more memory than the batch did.
    for (const FileResult& file : report.files) {
        std::fputs(&file == report.files.data() ? "\n    " : ",\n    ", stdout);
        std::fputs(to_json(file).dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace).c_str(),
                   stdout);
    }
    std::fputs("\n  ]\n}\n", stdout);
}

}  // namespace pixweld::cli
