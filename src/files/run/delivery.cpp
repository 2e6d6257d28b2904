#include "files/run/delivery.hpp"

#include <utility>

#include "codecs/sidecars/mask_file.hpp"
#include "files/policy/loss_policy.hpp"

namespace pixweld {

void arrange_commit(Output& output, FilePlan& conversion, const FileOptions& options) {
    for (const auto& [path, content] : conversion.sidecars.written)
        output.add_sidecar(path).append(std::as_bytes(std::span(content)));
    for (const std::filesystem::path& path : conversion.sidecars.removed) output.remove_sidecar(path);
    output.check_before_commit([&conversion, &options] {
        // The commit itself may modify the input, so a later failure must not be blamed on a changed input.
        // The check is therefore removed as it runs.
        if (const auto check_unchanged = std::exchange(conversion.context.check_unchanged, nullptr))
            check_unchanged();
        if (conversion.input.pages) conversion.findings.add(conversion.input.pages->late_findings());
        check_losses(conversion, options);
    });
}

void check_losses(const FilePlan& conversion, const FileOptions& options) {
    if (conversion.context.replaces_input && !options.allow_loss)
        refuse_losses(conversion.findings, conversion.container);
}

std::unique_ptr<Writer> open_page_writer(Output& output, FilePlan& conversion) {
    std::unique_ptr<Writer> writer =
        open_writer(output, conversion.container, conversion.outputs, conversion.findings);
    const Page& first = conversion.outputs.front();
    if (!first.has_mask || conversion.container == Container::tiff) return writer;
    return with_mask_file(std::move(writer), first,
                          output.add_sidecar(absolute(conversion.context.output) += ".msk"));
}

}  // namespace pixweld
