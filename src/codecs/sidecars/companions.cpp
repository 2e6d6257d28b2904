#include "codecs/sidecars/companions.hpp"

#include "codecs/sidecars/finder.hpp"
#include "codecs/xml.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld {

std::string read_companion(const std::filesystem::path& path) {
    constexpr std::uint64_t max_bytes = 256 << 20;
    try {
        const platform::File file(path);
        return file.size() <= max_bytes ? start_of_file(file, max_bytes) : "";
    } catch (const FileError&) {
        return "";
    }
}

std::filesystem::path resolve_ome_file_name(const std::string& file_name) {
    const bool is_absolute = file_name.starts_with('/') || has_substring(file_name, "\\");
    return is_absolute ? file_name.substr(file_name.find_last_of("/\\") + 1) : file_name;
}

std::set<std::string> members_of_companion(const std::filesystem::path& path) {
    struct Collector : pugi::xml_tree_walker {
        bool for_each(pugi::xml_node& node) override {
            if (local_name(node.name()) == "UUID" && local_name(node.parent().name()) == "TiffData")
                names.insert(resolve_ome_file_name(node.attribute("FileName").value()).lexically_normal());
            return true;
        }
        std::set<std::string> names;
    } collector;
    pugi::xml_document document;
    if (parse_xml(read_companion(path), document)) document.traverse(collector);
    return std::move(collector.names);
}

}  // namespace pixweld
