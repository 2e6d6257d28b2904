// Finds the descriptions in a file and the pages that each covers, and passes them to the rule for their
// kind.
#include "files/metadata/tags/descriptions.hpp"

#include "codecs/descriptions.hpp"
#include "files/metadata/descriptions/rules.hpp"

namespace pixweld {
namespace descriptions {
namespace {

/// Descriptions of the first three kinds cover a stack of pages.
enum class Kind { ome, imagej, tifffile, other };

Kind kind_of(const Tag& tag) {
    if (!is_description(tag)) return Kind::other;
    if (tag.number != Tag::description || is_imagej(tag.string())) return Kind::imagej;
    return is_ome(tag.string()) ? Kind::ome : is_tifffile(tag.string()) ? Kind::tifffile : Kind::other;
}

const Tag* first_of(Kind kind, const Page& page) {
    const auto found = std::ranges::find(page.tags, kind, kind_of);
    return found == page.tags.end() ? nullptr : &*found;
}

/// Replaces the tags of this kind in `output` with `tags`. Their position matters: readers look for OME and
/// ImageJ in a page's first description, and for tifffile in the first or the second.
void replace_tags(Kind kind, Page& output, const std::vector<Tag>& tags) {
    auto old = std::ranges::find(output.tags, kind, kind_of);
    if (old == output.tags.end() && kind != Kind::tifffile)
        old = std::ranges::find_if(output.tags, is_description);
    const auto position = old - output.tags.begin();
    std::erase_if(output.tags, [&](const Tag& tag) { return kind_of(tag) == kind; });
    output.tags.insert(output.tags.begin() + position, tags.begin(), tags.end());
}

/// A list of `tag` with this text, or an empty list if `text` is unset.
std::vector<Tag> with_text(Tag tag, const std::optional<std::string>& text) {
    if (!text) return {};
    tag.set_string(*text);
    return {std::move(tag)};
}

void update_ome_stack(const PageStack& stack, std::span<Page> outputs, const Destination& destination) {
    const Tag* const own = first_of(Kind::ome, stack.stored.front());
    const std::optional text = update_ome(own != nullptr ? own->string() : "", stack, destination);
    const std::vector<Tag> result = with_text(
        own != nullptr ? *own : Tag{.number = Tag::description, .type = Tag::text, .name = "description"},
        text != "" ? text : std::nullopt);
    for (Page& output : outputs) {
        // OME would count overviews in the main chain of directories as planes, so they go into SubIFDs.
        if (text && !output.storage.cloud_optimized) output.overviews.in_sub_directories = true;
        if (&output == outputs.data() || first_of(Kind::ome, output) != nullptr)
            replace_tags(Kind::ome, output, result);
    }
}

void update_imagej_stack(const PageStack& stack, Page& output) {
    std::vector<Tag> tags;
    for (const Tag& tag : stack.stored.front().tags) {
        if (kind_of(tag) == Kind::imagej) tags.push_back(tag);
    }
    update_imagej(tags, stack);
    replace_tags(Kind::imagej, output, tags);
}

void update_tifffile_stack(const PageStack& stack, std::span<Page> outputs) {
    Tag tag = *first_of(Kind::tifffile, stack.stored.front());
    if (states_only_shape(tag.string())) tag.role = Role::derived;
    // If the pages of an array no longer match each other, each page is described as an array of its own.
    const bool has_mixed_pages = stack.has_mixed_pages();
    if (has_mixed_pages)
        stack.findings().warn("its pages no longer form one array, so tifffile reads each by itself");
    for (std::size_t n = 0; n < (has_mixed_pages ? outputs.size() : 1); ++n) {
        const std::optional text = update_tifffile(std::string(tag.string()), stack.changes[n],
                                                   has_mixed_pages || !stack.is_whole());
        if (!text) stack.findings().drop("description of its array (tifffile)", Cause::outdated, tag.role);
        replace_tags(Kind::tifffile, outputs[n], with_text(tag, text));
    }
}

/// The index past the last page of the stack that starts at `head`. OME-XML may cover pages of any size, and
/// some programs repeat it on every page.
std::size_t end_of_stack(Kind kind, std::span<const Page> stored, std::size_t head) {
    const Tag& description = *first_of(kind, stored[head]);
    const auto continues = [&](const Page& page) {
        const Tag* const own = first_of(kind, page);
        if (kind == Kind::ome) return own == nullptr || own->data == description.data;
        return own == nullptr && have_same_size_and_type(page, stored[head]);
    };
    std::size_t end = head + 1;
    while (end < stored.size() && continues(stored[end])) ++end;
    return end;
}

/// Updates every stack that has a description of this kind and at least one page among `outputs`.
void update_stacks(Kind kind, std::span<const Page> stored, std::span<const PageChange> changes,
                   std::span<Page> outputs, const Destination& destination) {
    const auto skipped = static_cast<std::size_t>(&changes.front().input - stored.data());
    for (std::size_t head = 0, end = 0; head < skipped + outputs.size(); head = end) {
        end = head + 1;
        if (first_of(kind, stored[head]) == nullptr) continue;
        end = end_of_stack(kind, stored, head);
        if (end <= skipped) continue;

        const std::size_t first = std::max(head, skipped);
        const std::size_t count = std::min(end, skipped + outputs.size()) - first;
        const PageStack stack{stored.subspan(head, end - head), first - head,
                              changes.subspan(first - skipped, count)};
        const std::span written = outputs.subspan(first - skipped, count);
        if (kind == Kind::ome) update_ome_stack(stack, written, destination);
        if (kind == Kind::imagej) update_imagej_stack(stack, written.front());
        if (kind == Kind::tifffile) update_tifffile_stack(stack, written);
    }
}

/// Handles a file that has no OME-XML of its own, but may be described by a companion file.
void update_companion(std::span<const Page> stored, std::span<const PageChange> changes,
                      std::span<Page> outputs, const Destination& destination) {
    const auto has_ome = [](const Page& page) { return first_of(Kind::ome, page) != nullptr; };
    if (companions_of_input(destination.context).empty() || std::ranges::any_of(stored, has_ome)) return;
    const auto skipped = static_cast<std::size_t>(&changes.front().input - stored.data());
    update_ome_stack({stored, skipped, changes}, outputs, destination);
}

/// Updates a description that covers only its own page. Returns false if it must be dropped.
bool update_own_description(Tag& tag, const PageChange& change) {
    const std::string_view text = tag.string();
    const std::optional updated = without_blanks(text).starts_with("Aperio") ? update_aperio(text, change)
                                  : text.starts_with("<MetaData>")           ? update_metaseries(text, change)
                                                                             : std::nullopt;
    if (updated) {
        tag.set_string(*updated);
        return true;
    }
    if (!states_old_geometry(text, change.transform)) return true;
    change.findings.drop("description (it states the old size or scale)", Cause::outdated);
    return false;
}

}  // namespace
}  // namespace descriptions

void update_descriptions(std::span<const Page> stored, std::span<const PageChange> changes,
                         std::span<Page> outputs, const Destination& destination) {
    using descriptions::Kind;
    for (std::size_t n = 0; n < outputs.size(); ++n) {
        std::vector<Tag>& tags = outputs[n].tags;
        for (auto tag = tags.begin(); tag != tags.end();) {
            const bool is_own = tag->number == Tag::description && descriptions::kind_of(*tag) == Kind::other;
            tag =
                is_own && !descriptions::update_own_description(*tag, changes[n]) ? tags.erase(tag) : tag + 1;
        }
        if (outputs[n].annotations)
            descriptions::update_text_annotations(outputs[n], changes[n], destination);
    }
    // OME is handled last, so that it ends up first if a page inherits several descriptions.
    for (const Kind kind : {Kind::tifffile, Kind::imagej, Kind::ome})
        descriptions::update_stacks(kind, stored, changes, outputs, destination);
    descriptions::update_companion(stored, changes, outputs, destination);
}

}  // namespace pixweld
