#include "batch/passing_over.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "codecs/extensions.hpp"
#include "codecs/foreign.hpp"
#include "codecs/input.hpp"
#include "codecs/sidecars/names.hpp"
#include "core/text.hpp"

namespace pixweld {
namespace {

std::string count_of_kind(std::size_t count, const std::string& kind) {
    const char* const plural = count == 1 ? "" : "s";
    if (kind == "subfolder" || kind == "sidecar") return fmt::format("{} {}{}", count, kind, plural);
    if (kind == "no extension") return fmt::format("{} file{} with no extension", count, plural);
    return fmt::format("{} {} file{}", count, kind, plural);
}

/// A mask and overviews are TIFFs, but only ever sidecars.
bool is_raster_sidecar(const std::filesystem::path& path) {
    const std::string extension = lower_case(path.extension().native());
    return extension == ".ovr" || extension == ".msk";
}

}  // namespace

bool is_taken_in_folders(const std::filesystem::path& name) {
    const Extension extension = extension_of(name);
    if (extension != Extension::unknown)
        return extension != Extension::txt && extension != Extension::csv && extension != Extension::raw;
    const std::optional<ForeignFormat> foreign = foreign_format_named(name);
    return foreign && foreign->kind == ForeignFormat::Kind::image;
}

void SidecarOwners::add_image(const std::string& path) {
    const std::size_t extension = std::filesystem::path(path).extension().native().size();
    stems_.insert(lower_case(std::string_view(path).substr(0, path.size() - extension)));
}

bool SidecarOwners::own(const std::string& sidecar) const {
    const std::string path = lower_case(sidecar);
    if (path.ends_with("_rpc.txt")) return stems_.contains(path.substr(0, path.rfind('_')));
    for (std::size_t end = path.find('.', path.rfind('/') + 1); end != std::string::npos;
         end = path.find('.', end + 1)) {
        if (stems_.contains(std::string_view(path).substr(0, end))) return true;
    }
    return false;
}

std::string unreadable_format(const std::filesystem::path& file) {
    if (extension_of(file) != Extension::unknown) return "";
    const std::optional<ForeignFormat> foreign = foreign_format_named(file);
    if (!foreign || container_by_signature(file).value_or(Container::text) != Container::text) return "";
    return fmt::format("{} files are not supported: `pixweld formats` lists those that are", foreign->name);
}

std::vector<std::filesystem::path> without_sidecars(std::vector<std::filesystem::path> inputs,
                                                    PassedOver& passed_over) {
    if (std::ranges::none_of(inputs, is_sidecar_name)) return inputs;
    SidecarOwners owners;
    for (const std::filesystem::path& input : inputs) {
        if (is_taken_in_folders(input)) owners.add_image(input);
    }
    std::erase_if(inputs, [&](const std::filesystem::path& input) {
        std::error_code ignored;
        if (!is_sidecar_name(input) || is_directory(input, ignored)) return false;
        if (owners.own(input)) return true;
        if (is_raster_sidecar(input)) ++passed_over["sidecar"];
        return is_raster_sidecar(input);
    });
    return inputs;
}

std::string kind_of_file(const std::filesystem::path& name) {
    if (is_sidecar_name(name)) return "sidecar";
    if (is_camera_raw_name(name)) return "camera raw";
    const std::string extension = lower_case(name.extension().native());
    // What follows the dot in a name such as "Scan 1.5 mm" is no extension.
    const auto is_word = [](char symbol) { return is_letter(symbol) || is_digit(symbol); };
    const bool is_extension =
        extension.size() > 1 && std::all_of(extension.begin() + 1, extension.end(), is_word);
    return is_extension ? extension : "no extension";
}

std::string describe(const PassedOver& passed_over) {
    std::vector<std::pair<std::string, std::size_t>> kinds(passed_over.begin(), passed_over.end());
    std::ranges::stable_sort(kinds, std::greater(), &std::pair<std::string, std::size_t>::second);
    constexpr std::size_t most_named = 10;
    std::vector<std::string> parts;
    std::size_t others = 0;
    for (const auto& [kind, count] : kinds) {
        if (parts.size() < most_named || !kind.starts_with('.')) {
            parts.push_back(count_of_kind(count, kind));
        } else {
            others += count;
        }
    }
    if (others > 0) parts.push_back(count_of_kind(others, "other"));
    return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace pixweld
