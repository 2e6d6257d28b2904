// The C functions that run batches of files and read their reports.
#include <fmt/format.h>

#include <vector>

#include "capi/boundary.hpp"

namespace pixweld::capi {
namespace {

std::string as_lines(const std::vector<std::string>& texts) { return fmt::to_string(fmt::join(texts, "\n")); }

/// The object behind a report handle. It owns the strings that the C structs point to.
struct ReportObject {
    explicit ReportObject(Report made) : report(std::move(made)), notes(as_lines(report.notes)) {
        warnings.reserve(report.files.size());
        for (const FileResult& file : report.files) warnings.push_back(as_lines(file.warnings));
        for (const auto& [kind, count] : report.passed_over)
            passed_over += fmt::format("{}{} {}", passed_over.empty() ? "" : "\n", count, kind);
    }

    Report report;
    std::string notes;
    std::string passed_over;
    std::vector<std::string> warnings;
};

HandleTable<pixweld_report, const ReportObject>& reports() {
    return fork_safe_static([] { return HandleTable<pixweld_report, const ReportObject>("report"); });
}

/// Spells an option in messages the way that C and C# callers write it in their list of options.
std::string spell_as_entry(std::string_view name, std::string_view value) {
    return fmt::format(R"("{}{}{}")", name, value.empty() ? "" : "=", value);
}

FileOptions file_options_from(const char* const* list) {
    FileOptions options{.spell_option = spell_as_entry};
    for (; list != nullptr && *list != nullptr; ++list) {
        const std::string_view option = *list;
        if (option.starts_with('-'))
            throw UsageError(fmt::format("write the option {} without its dashes", option));
        const std::size_t equals = option.find('=');
        options.set(option.substr(0, equals), equals == option.npos ? "" : option.substr(equals + 1));
    }
    return options;
}

void throw_first_failure(const Report& report) {
    const auto first = std::ranges::find(report.files, FileResult::Status::failed, &FileResult::status);
    if (first == report.files.end()) return;
    throw FileError(
        fmt::format("{}: {}{}", first->input.string(), first->error,
                    report.failed > 1 ? fmt::format(" (and {} more failed)", report.failed - 1) : ""));
}

}  // namespace
}  // namespace pixweld::capi

pixweld_status pixweld_pipeline_run_files(const pixweld_pipeline* pipeline, const char* const* inputs,
                                          const char* output, const char* const* options,
                                          pixweld_report** report) {
    using namespace pixweld::capi;
    return guarded([&] {
        if (report != nullptr) *report = nullptr;
        const pixweld::Pipeline steps = pipelines().get(pipeline)->pipeline;
        std::vector<std::filesystem::path> paths;
        for (const char* const* next = required(inputs, "inputs"); *next != nullptr; ++next)
            paths.emplace_back(*next);
        const auto made = std::make_shared<ReportObject>(
            run_files(steps, paths, output != nullptr ? output : "", file_options_from(options)));
        if (report != nullptr) *report = reports().add(made);
        throw_first_failure(made->report);
    });
}

pixweld_status pixweld_report_destroy(pixweld_report* report) {
    using namespace pixweld::capi;
    return guarded([&] { reports().remove(report); });
}

pixweld_status pixweld_report_totals(const pixweld_report* report, pixweld_totals* totals) {
    using namespace pixweld::capi;
    return guarded([&] {
        const std::shared_ptr<const ReportObject> object = reports().get(report);
        const pixweld::Report& all = object->report;
        write_struct(totals,
                     {/*struct_size=*/0, all.files.size(), all.images, all.failed, all.skipped, all.pixels,
                      all.seconds, all.device.c_str(), object->notes.c_str(), object->passed_over.c_str()},
                     "totals");
    });
}

pixweld_status pixweld_report_file(const pixweld_report* report, size_t index, pixweld_file_result* file) {
    using namespace pixweld::capi;
    return guarded([&] {
        const std::shared_ptr<const ReportObject> object = reports().get(report);
        const std::vector<pixweld::FileResult>& files = object->report.files;
        if (index >= files.size()) {
            throw pixweld::UsageError(
                fmt::format("there is no file {}: the report has {}, numbered from 0", index, files.size()));
        }
        const pixweld::FileResult& result = files[index];
        write_struct(
            file,
            {/*struct_size=*/0, result.input.c_str(), result.output.c_str(),
             interned(to_string(result.status)), result.error.c_str(), object->warnings[index].c_str()},
            "file");
    });
}
