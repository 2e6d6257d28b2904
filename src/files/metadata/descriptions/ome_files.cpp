// Updates the file names and UUIDs by which the files of an OME set refer to each other.
#include <random>

#include "codecs/descriptions.hpp"
#include "codecs/sidecars/companions.hpp"
#include "codecs/sidecars/finder.hpp"
#include "codecs/tiff/tiff.hpp"
#include "core/text.hpp"
#include "files/metadata/descriptions/ome.hpp"
#include "pixweld/error.hpp"

namespace pixweld::descriptions::ome {
namespace {

namespace fs = std::filesystem;

template <class Visit>
void for_each_tiff_data(pugi::xml_node root, Visit visit) {
    for (const pugi::xml_node image : children_named(root, "Image")) {
        for (const pugi::xml_node data : children_named(child_named(image, "Pixels"), "TiffData"))
            visit(data);
    }
}

/// The file name without its extension, and without an .ome before that.
std::string bare_name(const fs::path& path) {
    const fs::path stem = path.stem();
    return (lower_case(stem.extension().string()) == ".ome" ? stem.stem() : stem).string();
}

}  // namespace

FileSet::FileSet(pugi::xml_node root, const FileReference& own, fs::path folder)
    : folder_(std::move(folder)) {
    bool has_unnamed = false;
    for_each_tiff_data(root, [&](pugi::xml_node data) {
        const pugi::xml_node uuid = child_named(data, "UUID");
        has_unnamed = has_unnamed || uuid.empty();
        if (!uuid.empty()) members_.emplace(key_of(uuid), Member{uuid.text().get()});
    });
    // The input is identified by its name, as in Bio-Formats. A renamed file is found by its UUID instead,
    // and if the XML lists only one file, that must be the input.
    const auto by_uuid = std::ranges::find_if(
        members_, [&](const auto& member) { return !own.uuid.empty() && member.second.uuid == own.uuid; });
    const bool is_alone = members_.size() == 1 && !has_unnamed;
    own_key_ = members_.contains(own.name) ? own.name
               : by_uuid != members_.end() ? by_uuid->first
               : is_alone                  ? members_.begin()->first
                                           : own.name;
    has_old_name_ = own_key_ != own.name;
    members_.emplace(own_key_, Member{own.uuid});
}

/// The key in `members_` for a UUID element: the file's path, or its UUID if it has no name.
std::string FileSet::key_of(pugi::xml_node uuid) const {
    const std::string name = uuid.attribute("FileName").value();
    if (name.empty()) return uuid.text().get();
    return (folder_ / resolve_ome_file_name(name)).lexically_normal().string();
}

bool FileSet::is_own(pugi::xml_node tiff_data) const {
    const pugi::xml_node uuid = child_named(tiff_data, "UUID");
    return uuid.empty() || key_of(uuid) == own_key_;
}

bool FileSet::has_others() const { return members_.size() > 1; }

bool FileSet::find_outputs(const FileContext& context) {
    // A renamed input is a copy. The set's member with the old name is a different file.
    if (context.output.empty() || (has_others() && (has_old_name_ || !context.output_of_sibling)))
        return false;
    for (auto& [key, member] : members_) {
        const std::optional output = key == own_key_ ? context.output : context.output_of_sibling(key);
        if (!output) return false;
        member.output = *output;
        if (!context.replaces_input) member.uuid = derived_uuid(member.uuid, output->filename().string());
    }
    return true;
}

void FileSet::name_outputs(pugi::xml_node root, const fs::path& folder) const {
    for_each_tiff_data(root, [&](pugi::xml_node data) {
        pugi::xml_node uuid = child_named(data, "UUID");
        if (uuid.empty()) return;
        const Member& member = members_.at(key_of(uuid));
        set_text(uuid, "FileName", name_from(folder, member.output));
        uuid.text().set(member.uuid.c_str());
    });
}

std::string FileSet::uuid_of_own_output() const { return members_.at(own_key_).uuid; }

/// The companion is renamed like the first file of the set: it gets the same suffix, or else that file's new
/// name.
fs::path FileSet::output_of_companion(const fs::path& companion) const {
    const auto& [key, first] = *std::ranges::min_element(
        members_, {}, [](const auto& member) { return member.second.output.filename(); });
    const std::string before = bare_name(key);
    const std::string after = bare_name(first.output);
    std::string name = companion.filename().string();
    name = lower_case(name).ends_with(companion_ending)
               ? name.substr(0, name.size() - companion_ending.size())
               : bare_name(name);
    name = after.starts_with(before) ? name + after.substr(before.size()) : after;

    const fs::path path = fs::path(first.output).replace_filename(name.append(companion_ending));
    // The inputs still need their companion, so it must not be overwritten.
    std::error_code ignored;
    return fs::equivalent(path, companion, ignored) ? fs::path(first.output).concat(companion_ending) : path;
}

std::string derived_uuid(std::string_view old, std::string_view purpose) {
    // The C++ standard specifies the algorithm of std::seed_seq, so every platform gives the same words.
    const std::string source = fmt::format("{} {}", old, purpose);
    const std::vector<unsigned char> bytes(source.begin(), source.end());
    std::array<std::uint32_t, 4> words = {};
    std::seed_seq(bytes.begin(), bytes.end()).generate(words.begin(), words.end());
    // Version 8 marks a UUID that is generated by a custom method.
    return fmt::format("urn:uuid:{:08x}-{:04x}-8{:03x}-{:04x}-{:04x}{:08x}", words[0], words[1] >> 16,
                       words[1] & 0xfff, 0x8000 | words[2] >> 18, words[2] & 0xffff, words[3]);
}

std::string name_from(const fs::path& folder, const fs::path& path) {
    if (path.parent_path() == folder) return path.filename().string();
    return fs::absolute(path)
        .lexically_normal()
        .lexically_relative(fs::absolute(folder / ".").lexically_normal())
        .string();
}

std::string read_metadata_file(const fs::path& path) {
    try {
        const auto file = std::make_shared<const platform::File>(path);
        if (const std::string start = start_of_file(*file, 2); start != "II" && start != "MM")
            return read_companion(path);
        const std::unique_ptr<Reader> reader = tiff::open_reader(file);
        if (reader->contents().pages.empty()) return "";
        for (const Tag& tag : reader->contents().pages.front().tags) {
            if (tag.number == Tag::description && is_ome(tag.string())) return std::string(tag.string());
        }
    } catch (const FileError&) {
        // The caller reports the missing description.
    }
    return "";
}

}  // namespace pixweld::descriptions::ome
