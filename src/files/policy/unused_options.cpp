#include "files/policy/unused_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "codecs/extensions.hpp"
#include "codecs/input.hpp"

namespace pixweld {
namespace {

/// The files that an option applies to. `requirement` describes them for the error message.
struct OptionScope {
    std::string_view name;
    std::string_view requirement;
    std::function<bool(Container from, Container to)> applies;
};

/// The scopes of those options that the user has given.
std::vector<OptionScope> scopes_of(const FileOptions& options) {
    using enum Container;
    const auto is_jpeg_coded = [&options](Container /*from*/, Container to) {
        return to == jpeg || (to == tiff && options.compression == Compression::jpeg);
    };
    const auto either_has_frames = [](Container from, Container to) {
        return has_frames(from) || has_frames(to);
    };
    const auto output_has_frames = [](Container /*from*/, Container to) { return has_frames(to); };
    constexpr std::string_view frames = "an input or an output that is Y4M or raw frames";
    constexpr std::string_view output_frames = "an output that is Y4M or raw frames";

    std::vector<OptionScope> scopes;
    if (options.compression)
        scopes.push_back({"compress", "a TIFF output", [](Container, Container to) { return to == tiff; }});
    if (options.quality)
        scopes.push_back({"quality", "a JPEG output, or a TIFF with `--compress jpeg`", is_jpeg_coded});
    if (options.progressive) {
        scopes.push_back({"progressive", "a JPEG output, or frames", [=](Container from, Container to) {
                              return to == jpeg || either_has_frames(from, to);
                          }});
    }
    if (options.background) {
        scopes.push_back({"background", "an output that cannot hold alpha, such as JPEG",
                          [=](Container from, Container to) {
                              return is_jpeg_coded(from, to) ||
                                     (to != tiff && to != png && to != pam && to != npy);
                          }});
    }
    if (options.palette) {
        scopes.push_back({"palette", "a TIFF or PNG input",
                          [](Container from, Container) { return from == tiff || from == png; }});
    }
    if (options.rescale && !options.type)
        scopes.push_back({"rescale", "`--type`, or an output that is Y4M or raw frames", output_has_frames});
    if (options.axes) {
        scopes.push_back({"axes", "an input or an output that is .npy",
                          [](Container from, Container to) { return from == npy || to == npy; }});
    }
    if (options.matrix) scopes.push_back({"matrix", frames, either_has_frames});
    if (options.range) scopes.push_back({"range", frames, either_has_frames});
    if (options.chroma) scopes.push_back({"chroma", frames, either_has_frames});
    if (options.out_matrix) scopes.push_back({"out-matrix", output_frames, output_has_frames});
    if (options.out_range) scopes.push_back({"out-range", output_frames, output_has_frames});
    return scopes;
}

/// If the input's container is unknown, it could be any, so several are tried.
bool could_apply(const OptionScope& scope, std::optional<Container> from, std::optional<Container> to) {
    if (from) return scope.applies(*from, to.value_or(*from));
    return std::ranges::any_of(std::array{Container::tiff, Container::jpeg, Container::y4m, Container::npy},
                               [&](Container guess) { return could_apply(scope, guess, to); });
}

}  // namespace

void refuse_unused_options(const std::vector<FilePair>& all, std::optional<Container> output,
                           const FileOptions& options) {
    for (const OptionScope& scope : scopes_of(options)) {
        const auto by_name = [&](const FilePair& each) {
            const auto from = options.raw ? Container::raw : container_of(extension_of(each.input));
            return from && could_apply(scope, from, output);
        };
        // An extension may be wrong, so contents are checked too. That happens only before a refusal, so that
        // a valid command does not pay for opening the files.
        const auto by_content = [&](const FilePair& each) {
            return could_apply(scope, each.piped ? std::nullopt : container_by_signature(each.input), output);
        };
        if (std::ranges::any_of(all, by_name) || (!options.raw && std::ranges::any_of(all, by_content)))
            continue;
        throw UsageError(fmt::format("`--{}` applies to no file of this command: it needs {}", scope.name,
                                     scope.requirement));
    }
}

}  // namespace pixweld
