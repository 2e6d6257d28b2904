#include "files/run/output_commit.hpp"

#include <utility>

#include "codecs/sidecars/mask_file.hpp"
#include "files/policy/loss_policy.hpp"

namespace pixweld {

void prepare_commit(Output& output, FilePlan& file_plan, const FileOptions& options) {
    for (const auto& [path, content] : file_plan.sidecars.written)
        output.add_sidecar(path).append(std::as_bytes(std::span(content)));
    for (const std::filesystem::path& path : file_plan.sidecars.removed) output.remove_sidecar(path);
    output.check_before_commit([&file_plan, &options] {
        // The commit itself may modify the input, so a later failure must not be blamed on a changed input.
        // The check is therefore removed as it runs.
        if (const auto check_unchanged = std::exchange(file_plan.context.check_unchanged, nullptr))
            check_unchanged();
        if (file_plan.input.pages) file_plan.findings.add(file_plan.input.pages->decoding_findings());
        check_losses(file_plan, options);
    });
}

void check_losses(const FilePlan& file_plan, const FileOptions& options) {
    if (file_plan.context.replaces_input && !options.allow_loss)
        refuse_losses(file_plan.findings, file_plan.container);
}

std::unique_ptr<Writer> open_page_writer(Output& output, FilePlan& file_plan) {
    std::unique_ptr<Writer> writer =
        open_writer(output, file_plan.container, file_plan.outputs, file_plan.findings);
    const Page& first = file_plan.outputs.front();
    if (!first.has_mask || file_plan.container == Container::tiff) return writer;
    return with_mask_file(std::move(writer), first,
                          output.add_sidecar(absolute(file_plan.context.output) += ".msk"));
}

}  // namespace pixweld
