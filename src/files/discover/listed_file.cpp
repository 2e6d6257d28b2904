// Implements ListedFile::open, which opens a listed input and builds the FileContext for its FilePlan.
#include "codecs/extensions.hpp"
#include "files/discover/listing.hpp"
#include "files/policy/containers.hpp"

namespace pixweld {
namespace {

using platform::FileStatus;

void check_same_as_before(const std::filesystem::path& input, const FileStatus& before) {
    const std::optional<FileStatus> now = platform::status_of(input);
    if (!now) throw FileError("it was removed or renamed during the run, so no output was put in place");
    if (now->identity != before.identity)
        throw FileError("it was replaced during the run, so no output was put in place");
    // A writer can reset the modification time, but not the status change time (ctime). However, ctime also
    // changes when another hard link to the file is made or replaced, so it is compared only if there is a
    // single link.
    const bool has_one_name = before.link_count == 1 && now->link_count == 1;
    if (now->size != before.size || now->modified != before.modified ||
        (has_one_name && now->changed != before.changed))
        throw FileError("it was changed during the run, so no output was put in place");
}

FileContext context_of(const ListedFile& file, const FileOptions& options) {
    FileContext context{file.piped_input ? "" : file.result.input,
                        file.piped_output || file.sink ? "" : file.result.output};
    if (const auto before = file.piped_input ? std::nullopt : platform::status_of(context.input)) {
        context.check_unchanged = [input = context.input, status = *before] {
            check_same_as_before(input, status);
        };
        // Without `in_place`, the listing has already refused any output that is an input.
        const auto existing = options.in_place && !context.output.empty()
                                  ? platform::status_of(file.destination)
                                  : std::nullopt;
        context.replaces_input = existing && existing->identity == before->identity;
    }
    if (context.input.empty() || context.output.empty()) return context;
    context.output_of_sibling = [input = context.input, output = context.output, siblings = file.siblings,
                                 &options](const std::string& name) -> std::optional<std::filesystem::path> {
        if (name == input.filename().native()) return output;
        if (!siblings || !siblings->contains(name)) return std::nullopt;
        return output.parent_path() / name_in_folder(name, options);
    };
    return context;
}

}  // namespace

FilePlan ListedFile::open(const Pipeline& pipeline, const FileOptions& options,
                          const platform::CancelCheck& cancel_check) const {
    FileContext context = context_of(*this, options);
    context.sidecar_finder = sidecar_finder;
    for (const std::string& name : same_stem_outputs)
        sidecar_finder->expect(result.output.parent_path() / name);
    Input input =
        open_input(result.input, piped_input, hints_of(options), cancel_check, sidecar_finder.get());
    std::optional<Container> chosen = container;
    // Text is written with commas if its name ends in .csv.
    const bool is_text = chosen.value_or(input.contents().container) == Container::text;
    if (is_text && extension_of(piped_output && !chosen ? result.input : result.output) == Extension::csv)
        chosen = Container::csv;
    return {pipeline, std::move(input), chosen, options, std::move(context)};
}

}  // namespace pixweld
