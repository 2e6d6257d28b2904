#include "files/discover/skipped_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "codecs/extensions.hpp"
#include "codecs/input.hpp"
#include "codecs/sidecars/companions.hpp"
#include "codecs/sidecars/names.hpp"
#include "codecs/unsupported_formats.hpp"
#include "core/text.hpp"

namespace pixweld {
namespace {

std::string count_of_kind(std::size_t count, const std::string& kind) {
    const char* const plural = count == 1 ? "" : "s";
    if (kind == "subfolder" || kind == "sidecar") return fmt::format("{} {}{}", count, kind, plural);
    if (kind == "no extension") return fmt::format("{} file{} with no extension", count, plural);
    return fmt::format("{} {} file{}", count, kind, plural);
}

bool is_companion(std::string_view path) { return lower_case(path).ends_with(companion_ending); }

/// Masks (.msk) and overviews (.ovr) are TIFF files, but like OME companion files they are always sidecars.
bool is_never_input(const std::filesystem::path& path) {
    const std::string extension = lower_case(path.extension().native());
    return extension == ".ovr" || extension == ".msk" || is_companion(path.native());
}

bool is_sidecar_of(const std::string& sidecar, const std::filesystem::path& image) {
    const std::optional container = container_of(extension_of(image));
    if (container && !has_sidecars(*container)) return false;
    const std::string folded = lower_case(sidecar);
    return std::ranges::any_of(sidecar_names_of(image), [&](const SidecarName& name) {
        if (!folded.ends_with(name.ending)) return false;
        // GDAL finds an .aux.xml only if the case of its name matches exactly.
        const std::string usual = name.beside(image);
        return (name.kind == SidecarKind::aux_xml ? usual == sidecar : lower_case(usual) == folded) &&
               is_real_sidecar(sidecar, name);
    });
}

}  // namespace

bool is_input_name(const std::filesystem::path& name) {
    const Extension extension = extension_of(name);
    if (extension != Extension::unknown)
        return extension != Extension::txt && extension != Extension::csv && extension != Extension::raw;
    const std::optional<UnsupportedFormat> unsupported = unsupported_format_of(name);
    return unsupported && unsupported->kind == UnsupportedFormat::Kind::image;
}

void SidecarOwners::add_image(const std::string& path) {
    const std::size_t extension = std::filesystem::path(path).extension().native().size();
    images_.emplace(lower_case(std::string_view(path).substr(0, path.size() - extension)), path);
}

std::vector<std::filesystem::path> SidecarOwners::images_with_stem_of(const std::string& sidecar) const {
    std::string path = lower_case(sidecar);
    if (path.ends_with("_rpc.txt")) path[path.rfind('_')] = '.';
    std::vector<std::filesystem::path> images;
    for (std::size_t end = path.find('.', path.rfind('/') + 1); end != std::string::npos;
         end = path.find('.', end + 1)) {
        for (auto [image, last] = images_.equal_range(std::string_view(path).substr(0, end)); image != last;
             ++image)
            images.emplace_back(image->second);
    }
    return images;
}

bool SidecarOwners::own(const std::string& sidecar) const {
    if (!is_companion(sidecar)) {
        return std::ranges::any_of(images_with_stem_of(sidecar), [&](const std::filesystem::path& image) {
            return is_sidecar_of(sidecar, image);
        });
    }
    const std::string folder = sidecar.substr(0, sidecar.rfind('/') + 1);
    return std::ranges::any_of(members_of_companion(sidecar), [&](const std::string& name) {
        const std::filesystem::path member = folder + name;
        return !has_substring(name, "/") && std::ranges::count(images_with_stem_of(member), member) > 0;
    });
}

bool may_have_owner(const std::filesystem::path& path) {
    return may_be_sidecar(lower_case(path.filename().native()));
}

std::string unreadable_format(const std::filesystem::path& file) {
    if (extension_of(file) != Extension::unknown) return "";
    const std::optional<UnsupportedFormat> unsupported = unsupported_format_of(file);
    if (!unsupported || container_by_signature(file).value_or(Container::text) != Container::text) return "";
    return fmt::format("{} files are not supported: `pixweld formats` lists those that are",
                       unsupported->name);
}

std::vector<std::filesystem::path> without_sidecars(std::vector<std::filesystem::path> inputs,
                                                    PassedOver& passed_over) {
    if (std::ranges::none_of(inputs, may_have_owner)) return inputs;
    SidecarOwners owners;
    for (const std::filesystem::path& input : inputs) {
        if (is_input_name(input)) owners.add_image(input);
    }
    std::erase_if(inputs, [&](const std::filesystem::path& input) {
        std::error_code ignored;
        if (!may_have_owner(input) || is_directory(input, ignored)) return false;
        if (owners.own(input)) return true;
        const bool is_stray =
            is_never_input(input) || (is_sidecar_name(input) && owners.share_stem_with(input));
        if (is_stray) ++passed_over["sidecar"];
        return is_stray;
    });
    return inputs;
}

std::string kind_of_file(const std::filesystem::path& name) {
    if (is_sidecar_name(name)) return "sidecar";
    if (is_camera_raw_name(name)) return "camera raw";
    const std::string extension = lower_case(name.extension().native());
    // In a name such as "Scan 1.5 mm", the text after the dot is not an extension.
    const auto is_word = [](char symbol) { return is_letter(symbol) || is_digit(symbol); };
    const bool is_extension =
        extension.size() > 1 && std::all_of(extension.begin() + 1, extension.end(), is_word);
    return is_extension ? extension : "no extension";
}

std::string describe(const PassedOver& passed_over) {
    std::vector<std::pair<std::string, std::size_t>> kinds(passed_over.begin(), passed_over.end());
    std::ranges::stable_sort(kinds, std::greater(), &std::pair<std::string, std::size_t>::second);
    constexpr std::size_t max_named_kinds = 10;
    std::vector<std::string> parts;
    std::size_t others = 0;
    for (const auto& [kind, count] : kinds) {
        if (parts.size() < max_named_kinds || !kind.starts_with('.')) {
            parts.push_back(count_of_kind(count, kind));
        } else {
            others += count;
        }
    }
    if (others > 0) parts.push_back(count_of_kind(others, "other"));
    return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace pixweld
