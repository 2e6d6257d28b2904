#include "codecs/sidecars/finder.hpp"

#include <algorithm>

#include "codecs/extensions.hpp"
#include "codecs/sidecars/companions.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld {

/// The relevant file names of one folder, sorted without regard to letter case.
struct SidecarFinder::Folder {
    static bool precedes(std::string_view a, std::string_view b) {
        const auto lower = [](char symbol) { return symbol >= 'A' && symbol <= 'Z' ? symbol + 32 : symbol; };
        return std::ranges::lexicographical_compare(a, b, {}, lower, lower);
    }

    /// The files in the folder of `path` that have its name in any letter case.
    static std::vector<std::filesystem::path> spellings(const std::vector<std::string>& names,
                                                        const std::filesystem::path& path) {
        std::vector<std::filesystem::path> found;
        for (const std::string& name : std::ranges::equal_range(names, path.filename().native(), precedes))
            found.push_back(std::filesystem::path(path).replace_filename(name));
        return found;
    }

    /// A quick test that saves the many lookups by name for an image without sidecars.
    bool has_sidecar_starting_with(std::string_view stem) const {
        const auto next = std::ranges::lower_bound(sidecars, stem, precedes);
        return next != sidecars.end() && !precedes(stem, std::string_view(*next).substr(0, stem.size()));
    }

    std::vector<std::string> sidecars;  ///< The names that may be those of sidecars.
    std::vector<std::string> owners;    ///< The files of a kind that can have sidecars.
    std::vector<std::string> companions;

    /// Maps each file that a companion names to that companion. It is filled on first use.
    mutable std::multimap<std::string, std::string> companions_by_member;
    mutable std::once_flag companions_read;
};

namespace {

/// Looks for `name` with its ending in lower and in upper case. On a case-insensitive file system the two
/// count once.
std::vector<std::filesystem::path> probe_spellings(const std::filesystem::path& image, SidecarName name) {
    std::vector<std::filesystem::path> found;
    std::optional<platform::FileIdentity> first;
    for (const std::string& ending : {name.ending, upper_case(name.ending)}) {
        name.ending = ending;
        std::filesystem::path path = name.beside(image);
        const std::optional status = platform::status_of(path);
        if (!status || status->identity == first) continue;
        first = status->identity;
        found.push_back(std::move(path));
    }
    return found;
}

/// Whether `owner` has a sidecar called `sidecar`, in any letter case.
bool has_sidecar_named(const std::filesystem::path& owner, const std::filesystem::path& sidecar) {
    const std::string wanted = lower_case(sidecar.filename().native());
    return std::ranges::any_of(sidecar_names_of(owner), [&](const SidecarName& name) {
        return lower_case(name.beside(owner.filename()).native()) == wanted;
    });
}

/// The image's path without its extension, and with its stem in lower case.
std::string folded_stem_path(const std::filesystem::path& image) {
    return image.parent_path() / lower_case(image.stem().native());
}

}  // namespace

std::string start_of_file(const platform::File& file, std::uint64_t bytes) {
    std::string content(std::min(file.size(), bytes), '\0');
    content.resize(file.read(0, std::as_writable_bytes(std::span(content))));
    return content;
}

bool is_real_sidecar(const std::filesystem::path& path, const SidecarName& name) {
    const std::optional status = platform::status_of(path);
    if (!status || status->kind != platform::FileStatus::Kind::file) return false;
    const bool is_erdas = name.kind == SidecarKind::erdas || name.ending == ".rrd";
    if (!is_erdas && name.kind != SidecarKind::mapinfo && name.kind != SidecarKind::catalogue) return true;
    try {
        const std::string start = lower_case(start_of_file(platform::File(path), 1024));
        if (name.kind == SidecarKind::catalogue) return has_substring(start, "<metadata");
        return is_erdas ? start.starts_with("ehfa_header_tag") : has_substring(start, "\"raster\"");
    } catch (const FileError&) {
        return false;
    }
}

// Looking up the names for one image takes about as long as listing 128 entries.
SidecarFinder::SidecarFinder(std::size_t images) : max_entries_(images == 0 ? 128 : 1000 + 128 * images) {}

const SidecarFinder::Folder* SidecarFinder::folder_of(const std::filesystem::path& image) {
    const std::string folder_path = image.has_parent_path() ? image.parent_path().native() : ".";
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = folders_.try_emplace(folder_path);
    if (!is_new) return known->second.get();

    constexpr std::size_t bytes_per_entry = 64;
    const std::optional status = platform::status_of(folder_path);
    if (status && status->size / bytes_per_entry > max_entries_) return nullptr;
    auto folder = std::make_shared<Folder>();
    std::error_code error;
    std::size_t entries = 0;
    for (std::filesystem::directory_iterator entry(folder_path, error), end; entry != end;
         entry.increment(error)) {
        if (++entries > max_entries_) return nullptr;
        std::string name = entry->path().filename().native();
        const std::string lower = lower_case(name);
        const auto ends_name = [&](std::string_view extension) { return lower.ends_with(extension); };
        if (lower.ends_with(companion_ending)) folder->companions.push_back(name);
        if (may_be_sidecar(lower)) folder->sidecars.push_back(name);
        if (std::ranges::any_of(extensions_with_sidecars(), ends_name))
            folder->owners.push_back(std::move(name));
    }
    if (status && error) return nullptr;
    std::ranges::sort(folder->sidecars, Folder::precedes);
    std::ranges::sort(folder->owners, Folder::precedes);
    std::ranges::sort(folder->companions);
    return (known->second = std::move(folder)).get();
}

std::vector<FoundSidecar> SidecarFinder::sidecars_of(const std::filesystem::path& image) {
    const Folder* const folder = folder_of(image);
    if (folder != nullptr && !folder->has_sidecar_starting_with(image.stem().native())) return {};

    std::vector<FoundSidecar> found;
    for (const SidecarName& name : sidecar_names_of(image)) {
        const std::filesystem::path usual = name.beside(image);
        std::vector paths =
            folder != nullptr ? Folder::spellings(folder->sidecars, usual) : probe_spellings(image, name);
        // Spellings with the image's exact stem come first, and among them the one in lower case.
        const std::size_t start = usual.native().size() - name.ending.size();
        std::ranges::sort(paths, std::greater{}, [&](const std::filesystem::path& path) {
            return std::pair(path.native().compare(0, start, usual.native(), 0, start) == 0, path.native());
        });
        for (const std::filesystem::path& path : paths) {
            // GDAL opens an .aux.xml only under its exact name.
            if ((name.kind == SidecarKind::aux_xml && path != usual) || !is_real_sidecar(path, name))
                continue;
            if (std::ranges::count(found, path, &FoundSidecar::path) > 0) continue;
            const std::string ending = path.native().substr(path.native().size() - name.ending.size());
            const bool is_shared = name.kind != SidecarKind::aux_xml && !other_owners(image, name).empty();
            found.push_back({{name.kind, ending, name.replaces_extension}, path, is_shared});
        }
    }
    return found;
}

std::vector<std::filesystem::path> SidecarFinder::companions_of(const std::filesystem::path& image) {
    const Folder* const folder = folder_of(image);
    if (folder == nullptr) {
        const std::filesystem::path path =
            image.parent_path() / split_name(image).stem.append(companion_ending);
        if (platform::status_of(path) && members_of_companion(path).contains(image.filename())) return {path};
        return {};
    }
    if (folder->companions.empty()) return {};
    std::call_once(folder->companions_read, [&] {
        for (const std::string& name : folder->companions) {
            for (const std::string& member : members_of_companion(image.parent_path() / name))
                folder->companions_by_member.emplace(member, name);
        }
    });
    std::vector<std::filesystem::path> found;
    for (auto [entry, end] = folder->companions_by_member.equal_range(image.filename()); entry != end;
         ++entry)
        found.push_back(image.parent_path() / entry->second);
    return found;
}

std::vector<std::filesystem::path> SidecarFinder::other_owners(const std::filesystem::path& image,
                                                               const SidecarName& name) {
    const Folder* const folder = folder_of(image);
    std::vector<std::filesystem::path> owners = expected_beside(image);
    std::erase_if(owners, [&](const std::filesystem::path& path) {
        return !has_sidecar_named(path, name.beside(image));
    });
    if (folder == nullptr && !name.replaces_extension) return owners;
    const std::optional own = platform::status_of(image);
    for (const std::string_view extension : extensions_with_sidecars()) {
        const SidecarName sibling{name.kind, std::string(extension), /*replaces_extension=*/true};
        for (const std::filesystem::path& path :
             folder != nullptr ? Folder::spellings(folder->owners, sibling.beside(image))
                               : probe_spellings(image, sibling)) {
            if (path.filename() == image.filename() || !has_sidecar_named(path, name.beside(image))) continue;
            // On a file system that ignores case, another spelling is the image itself.
            const std::optional status = platform::status_of(path);
            if (status && !(own && own->identity == status->identity)) owners.push_back(path);
        }
    }
    return owners;
}

void SidecarFinder::expect(const std::filesystem::path& output) {
    const std::lock_guard lock(mutex_);
    expected_[folded_stem_path(output)].insert(output);
}

std::vector<std::filesystem::path> SidecarFinder::expected_beside(const std::filesystem::path& image) {
    const std::lock_guard lock(mutex_);
    const auto same_stem = expected_.find(folded_stem_path(image));
    if (same_stem == expected_.end()) return {};
    std::vector<std::filesystem::path> others(same_stem->second.begin(), same_stem->second.end());
    std::erase(others, image);
    return others;
}

}  // namespace pixweld
