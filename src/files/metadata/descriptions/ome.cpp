// Decides whether a result's OME-XML describes that file alone or the outputs of its whole multi-file set,
// and updates it accordingly.
#include "files/metadata/descriptions/ome.hpp"

#include "codecs/extensions.hpp"
#include "codecs/sidecars/finder.hpp"
#include "core/text.hpp"
#include "files/metadata/descriptions/ome_images.hpp"
#include "pixweld/error.hpp"

namespace pixweld::descriptions {
namespace ome {
namespace {

/// Whether the page keeps the size, type, channels and coordinates that the set's XML gives it.
bool keeps_layout(const PageChange& change) {
    return have_same_size_and_type(change.input, change.output) && change.keeps_channels && !change.moves();
}

/// Whether the steps changed some pages but not other, similar ones. Nothing can then be inferred about the
/// pages of other files.
bool changes_only_some_pages(const PageStack& stack) {
    const PageChange& first = stack.changes.front();
    return std::ranges::any_of(stack.changes, [&](const PageChange& change) {
        return have_same_size_and_type(change.input, first.input) &&
               keeps_layout(change) != keeps_layout(first);
    });
}

bool parse_ome(std::string_view text, pugi::xml_document& document) {
    return parse_description(text, document) && local_name(document.document_element().name()) == "OME";
}

/// Updates one OME document, which is in the input itself or in a file that the input is linked to.
class DocumentUpdater {
public:
    DocumentUpdater(std::string_view text, const PageStack& stack, const Destination& destination)
        : text_(text), stack_(stack), destination_(destination), context_(destination.context) {}

    std::optional<std::string> update() {
        if (!parse_ome(text_, own_document_)) return handle_unreadable();
        link_ = child_named(own_document_.document_element(), "BinaryOnly");
        if (!link_.empty()) return update_linked(link_.attribute("MetadataFile").value());
        root_ = own_document_.document_element();
        const auto has_pixels = [](pugi::xml_node image) { return !child_named(image, "Pixels").empty(); };
        return std::ranges::any_of(children_named(root_, "Image"), has_pixels) ? update_root()
                                                                               : handle_unreadable();
    }

    /// Handles an input whose OME-XML is in the separate file `name`.
    std::optional<std::string> update_linked(const std::string& name) {
        linked_name_ = name;
        linked_path_ = context_.input.parent_path() / linked_name_;
        if (context_.input.empty() || !parse_ome(read_metadata_file(linked_path_), linked_document_))
            return handle_missing_metadata();
        root_ = linked_document_.document_element();
        return update_root();
    }

    /// The file that the XML was read from. Empty if the input holds the XML itself.
    const std::filesystem::path& linked_path() const { return linked_path_; }

private:
    /// Chooses among `describe_alone`, `keep_set` and `describe_set` for the document at `root_`.
    std::optional<std::string> update_root() {
        std::string uuid = own_document_.document_element().attribute("UUID").value();
        FileSet files(root_, {context_.input.filename().string(), uuid}, linked_name_.parent_path());
        if (uuid.empty()) uuid = files.uuid_of_own_output();
        if (!is_linked() && !files.has_others()) return describe_alone(files, uuid);

        if (context_.replaces_input && keeps_all_layouts() && !files.has_old_name()) return keep_set();
        // If the files cannot share one document, each takes a copy of the companion's XML, so the companion
        // must not be replaced.
        const bool needs_old_companion =
            context_.replaces_input && has_companion() && files.has_others() && !is_uniform_set(root_);
        const bool stays_set = destination_.container == Container::tiff && stack_.is_whole() &&
                               !stack_.changes.front().drops_pages && !changes_only_some_pages(stack_) &&
                               !needs_old_companion && files.find_outputs(context_);
        if (!stays_set) {
            report_leaving(files);
            return describe_alone(files, uuid);
        }
        if (context_.replaces_input && files.has_others())
            stack_.findings().lose(
                "the files of its OME set change their layout one by one, so the set is broken if one of "
                "them "
                "fails or the run is killed");
        return describe_set(files);
    }

    bool is_linked() const { return !linked_path_.empty(); }

    bool keeps_all_layouts() const {
        return stack_.is_whole() && std::ranges::all_of(stack_.changes, keeps_layout);
    }

    /// Whether the set's XML is in a companion file instead of a TIFF.
    bool has_companion() const { return is_linked() && extension_of(linked_path_) != Extension::tiff; }

    /// XML that cannot be updated is kept only if nothing can have invalidated it.
    std::optional<std::string> handle_unreadable() const {
        const bool names_files = has_substring(text_, "urn:uuid:") || has_substring(text_, "FileName");
        if (keeps_all_layouts() && (context_.replaces_input || !names_files)) return std::string(text_);
        stack_.findings().drop("OME description", Cause::damaged);
        return std::nullopt;
    }

    std::optional<std::string> handle_missing_metadata() const {
        if (context_.replaces_input && keeps_all_layouts()) return std::string(text_);
        stack_.findings().lose(
            fmt::format("the result has no OME description, as that is in '{:.100}', which cannot be read",
                        linked_name_.string()));
        return std::nullopt;
    }

    /// Reports that the result is no longer part of its set. Throws if that would invalidate a companion.
    void report_leaving(const FileSet& files) const {
        if (!context_.replaces_input) {
            if (files.has_others() && !stack_.changes.front().drops_pages &&
                destination_.container == Container::tiff)
                stack_.findings().warn(
                    "the rest of its OME set is not among the inputs, so the result describes only its own "
                    "planes");
            return;
        }
        if (has_companion()) {
            throw FileError(
                fmt::format("it is left untouched, because '{:.100}' would no longer be true of its OME set: "
                            "write the whole set to another folder",
                            linked_name_.string()));
        }
        stack_.findings().lose(
            fmt::format("it leaves its OME set, and {} would still describe it as it was",
                        is_linked() ? fmt::format("'{:.100}'", linked_name_.string()) : "the other files"));
    }

    /// Calls `update_images`, and then marks the Images in TIFF pages as little-endian.
    bool update_all(const FileSet& files, Scope scope) const {
        if (!update_images(root_, files, scope, stack_, destination_)) return false;
        for (const pugi::xml_node image : children_named(root_, "Image")) {
            const pugi::xml_node pixels = child_named(image, "Pixels");
            if (!child_named(pixels, "TiffData").empty()) pixels.attribute("BigEndian").set_value("false");
        }
        return true;
    }

    /// Makes the XML describe the result alone. It then contains no file names, so it stays valid if the file
    /// is renamed.
    std::optional<std::string> describe_alone(const FileSet& files, const std::string& uuid) const {
        if (!update_all(files, Scope::own_planes)) return std::nullopt;
        for (const pugi::xml_node image : children_named(root_, "Image")) {
            for (const pugi::xml_node tiff_data : children_named(child_named(image, "Pixels"), "TiffData"))
                remove_node(child_named(tiff_data, "UUID"));
        }
        const bool stays_itself = context_.replaces_input && !is_linked() && !files.has_others();
        // If there is a companion, the result must get the UUID by which FileSet refers to it there.
        const std::string purpose = !stack_.is_whole() ? std::to_string(stack_.first_written)
                                    : companions_of_input(context_).empty()
                                        ? ""
                                        : context_.output.filename().string();
        if (!stays_itself && !root_.attribute("UUID").empty())
            set_text(root_, "UUID", derived_uuid(uuid, purpose));
        return xml_text(root_.root());
    }

    /// Handles in-place runs that change no name and no layout, so that the set stays valid whichever of its
    /// files are processed. Only statements about sample values are removed, which is correct for processed
    /// and unprocessed files alike.
    std::string keep_set() const {
        const std::string before = xml_text(root_.root());
        const PageChange& change = *std::ranges::max_element(stack_.changes, {}, &PageChange::values);
        for (const pugi::xml_node image : children_named(root_, "Image"))
            remove_outdated_values(image, change);
        const std::string after = xml_text(root_.root());
        if (!is_linked()) return after;
        if (has_companion() && after != before)
            destination_.sidecars.written.push_back({absolute(linked_path_), after});
        return std::string(text_);
    }

    /// Makes the XML describe the outputs of the whole set. If they can share one document, the result only
    /// links to it. Otherwise each gets a copy.
    std::optional<std::string> describe_set(const FileSet& files) {
        const bool shares_xml = is_linked() && is_uniform_set(root_);
        const std::optional<std::filesystem::path> linked_output =
            !shares_xml                  ? std::nullopt
            : context_.replaces_input    ? std::optional(linked_path_)
            : has_companion()            ? files.output_of_companion(linked_path_)
            : context_.output_of_sibling ? context_.output_of_sibling(linked_name_)
                                         : std::nullopt;
        const std::filesystem::path folder = context_.output.parent_path();
        if (!linked_output) {
            if (!update_all(files, Scope::whole_set)) return std::nullopt;
            files.name_outputs(root_, folder);
            set_text(root_, "UUID", files.uuid_of_own_output());
            return xml_text(root_.root());
        }
        const std::string old_uuid = root_.attribute("UUID").as_string(link_.attribute("UUID").value());
        const std::string uuid =
            context_.replaces_input ? old_uuid : derived_uuid(old_uuid, linked_output->filename().string());
        // In place, only the first file rewrites the companion. A later file might read the new companion and
        // apply the steps to it a second time.
        if (has_companion() && (!context_.replaces_input || files.comes_first())) {
            if (!update_all(files, Scope::whole_set)) return std::nullopt;
            files.name_outputs(root_, linked_output->parent_path());
            set_text(root_, "UUID", uuid);
            destination_.sidecars.written.push_back({absolute(*linked_output), xml_text(linked_document_)});
        }
        if (link_.empty()) return "";
        set_text(link_, "MetadataFile", name_from(folder, *linked_output));
        set_text(link_, "UUID", uuid);
        set_text(own_document_.document_element(), "UUID", files.uuid_of_own_output());
        return xml_text(own_document_);
    }

    const std::string_view text_;  ///< Empty for a plain TIFF that a companion lists.
    const PageStack& stack_;
    const Destination& destination_;
    const FileContext& context_;
    pugi::xml_document own_document_;
    pugi::xml_node link_;  ///< The input's BinaryOnly element, if it has one.
    std::filesystem::path linked_name_;
    std::filesystem::path linked_path_;
    pugi::xml_document linked_document_;
    pugi::xml_node root_;  ///< The root element of whichever document has the Images.
};

}  // namespace
}  // namespace ome

std::vector<std::filesystem::path> companions_of_input(const FileContext& context) {
    if (!context.sidecar_finder || extension_of(context.input) != Extension::tiff) return {};
    return context.sidecar_finder->companions_of(context.input);
}

std::optional<std::string> update_ome(std::string_view text, const PageStack& stack,
                                      const Destination& destination) {
    const std::vector companions = companions_of_input(destination.context);
    ome::DocumentUpdater updater(text, stack, destination);
    std::optional result =
        text.empty() ? updater.update_linked(companions.at(0).filename()) : updater.update();
    // Any further companion that lists the input treats it as a plain TIFF.
    for (const std::filesystem::path& companion : companions) {
        std::error_code ignored;
        if (equivalent(companion, updater.linked_path(), ignored)) continue;
        const std::string name = companion.filename();
        if (!ome::DocumentUpdater("", stack, destination).update_linked(name).value_or("").empty())
            stack.findings().drop(fmt::format("second OME description ('{:.100}')", name),
                                  Cause::unsupported);
    }
    return result;
}

}  // namespace pixweld::descriptions

namespace pixweld {

bool lacks_companion(const std::filesystem::path& input, const std::filesystem::path& output,
                     SidecarFinder& finder) {
    if (extension_of(input) != Extension::tiff || extension_of(output) != Extension::tiff ||
        finder.companions_of(input).empty() || !finder.companions_of(output).empty())
        return false;
    const std::string own = descriptions::ome::read_metadata_file(output);
    return own.empty() || has_substring(own, "BinaryOnly");
}

}  // namespace pixweld
