#include "files/metadata/maps/sidecar_files.hpp"

#include <fmt/format.h>

#include "codecs/extensions.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"
#include "platform/joint_commit.hpp"

namespace pixweld {
namespace {

/// Whether both paths name the same directory entry. Two links to the same file do not.
bool is_same_entry(const std::filesystem::path& a, const std::filesystem::path& b) {
    const auto folder = [](const std::filesystem::path& path) { return path.parent_path() / "."; };
    std::error_code ignored;
    return a.filename() == b.filename() && equivalent(folder(a), folder(b), ignored);
}

/// The first `max_bytes` of a file, or empty if it cannot be read.
std::string content_if_readable(const std::filesystem::path& path, std::size_t max_bytes) {
    try {
        return start_of_file(platform::File(path), max_bytes);
    } catch (const FileError&) {
        return "";
    }
}

/// Plans the sidecars beside one path of the output. Through symbolic links, an output may have several.
class SidecarSite {
public:
    SidecarSite(std::filesystem::path image, const FileContext& context, SidecarFinder& finder,
                Findings& findings, SidecarChanges& changes)
        : image_(std::move(image)),
          finder_(finder),
          findings_(findings),
          changes_(changes),
          old_(finder.sidecars_of(image_)) {
        if (old_.empty() || context.replaces_input || context.input.empty()) return;
        for (const FoundSidecar& theirs : finder.sidecars_of(context.input)) {
            for (FoundSidecar& old : old_) old.is_shared |= is_same_entry(old.path, theirs.path);
        }
    }

    const std::vector<FoundSidecar>& old() const { return old_; }

    void arrange(const WantedSidecars& wanted) {
        AuxXml aux = wanted.aux;
        arrange_world_file(wanted, aux);
        for (const WantedSidecars::File& file : wanted.files) {
            if (!schedule_write(file.name, file.content) && file.is_needed) fall_back(file, aux);
        }
        if (aux != AuxXml())
            schedule_write({SidecarKind::aux_xml, ".aux.xml", /*replaces_extension=*/false},
                           aux_xml_text(aux));

        // If no older output exists, a stray sidecar is removed only if GDAL would apply it to the new
        // output.
        const bool replaces = !old_.empty() && platform::status_of(image_);
        for (const FoundSidecar& old : old_) {
            const SidecarKind kind = old.name.kind;
            const bool is_applied =
                kind != SidecarKind::projection && kind != SidecarKind::xmp && kind != SidecarKind::catalogue;
            if (!old.is_shared && (replaces || is_applied) && std::ranges::count(scheduled_, old.path) == 0)
                changes_.removed.push_back(old.path);
        }
    }

private:
    /// Schedules a sidecar to be written. Returns false if a different sidecar of another file has that name,
    /// or if another file would mistake this one for its own.
    bool schedule_write(const SidecarName& name, const std::string& content) {
        std::filesystem::path path = name.beside(image_);
        const auto old = std::ranges::find(old_, lower_case(path.native()), [](const FoundSidecar& sidecar) {
            return lower_case(sidecar.path.native());
        });
        if (old != old_.end()) path = old->path;
        if (name.replaces_extension && (old == old_.end() || old->is_shared)) {
            if (!platform::status_of(path)) {
                if (misleads_others(name)) return false;
            } else if (old != old_.end() || !is_from_another_run(name, path)) {
                return content_if_readable(path, content.size() + 1) == content;
            }
        }
        scheduled_.push_back(path);
        changes_.written.push_back({std::move(path), content});
        return true;
    }

    /// Whether another run has written this image, and `path` as its sidecar, since the finder listed the
    /// folder.
    bool is_from_another_run(const SidecarName& name, const std::filesystem::path& path) const {
        return platform::status_of(image_) && finder_.other_owners(image_, name).empty() &&
               std::ranges::any_of(SidecarFinder().sidecars_of(image_), [&](const FoundSidecar& found) {
                   return found.path == path && !found.is_shared;
               });
    }

    /// Whether writing this sidecar would affect another file with the same stem. A .prj alone does not
    /// georeference an image, but it does a shapefile or a grid. Another output of the batch may also be
    /// about to write its own .prj.
    bool misleads_others(const SidecarName& name) const {
        if (name.kind == SidecarKind::projection && !finder_.expected_beside(image_).empty()) return true;
        return std::ranges::any_of(
            finder_.other_owners(image_, name), [&](const std::filesystem::path& owner) {
                const std::optional container = container_of(extension_of(owner));
                return name.kind != SidecarKind::projection || !container || !has_sidecars(*container);
            });
    }

    /// Schedules the world file, or moves its geotransform into `aux` if no name is free for it.
    void arrange_world_file(const WantedSidecars& wanted, AuxXml& aux) {
        const auto is_world_file = [](const FoundSidecar& old) {
            return old.name.kind == SidecarKind::world_file;
        };
        const auto shared = std::ranges::find_if(
            old_, [&](const FoundSidecar& old) { return is_world_file(old) && old.is_shared; });
        if (wanted.world_transform) {
            // An existing world file that is still correct keeps its name and its bytes.
            constexpr std::size_t max_bytes = 1 << 20;
            if (const auto first = std::ranges::find_if(old_, is_world_file); first != old_.end()) {
                const std::string text = content_if_readable(first->path, max_bytes);
                if (parse_world_file(text) == wanted.world_transform && schedule_write(first->name, text))
                    return;
            }
            const std::string text = world_file_text(*wanted.world_transform);
            for (const SidecarName& name : world_file_names(wanted, shared == old_.end())) {
                if (schedule_write(name, text)) return;
            }
            // GDAL georeferences a PNM only by its world file, so the .aux.xml is no substitute.
            if (wanted.container == Container::pnm) {
                findings_.lose(
                    "the result has no position on the ground, as its .wld would also apply to another file "
                    "of the same stem: give the result another name");
            }
            if (!aux.transform && !wanted.has_own_transform) aux.transform = wanted.world_transform;
        }
        const bool is_overridden =
            (aux.transform || wanted.has_own_transform) && !world_file_comes_first(wanted.container);
        if (shared == old_.end() || is_overridden) return;
        findings_.lose(
            fmt::format("GDAL will georeference the result with a {} that belongs to another file of the "
                        "same stem: give the result another name",
                        shared->name.ending));
    }

    /// Possible names for the world file, best first. GDAL may try the input's ending late, so that ending is
    /// used only if no other file's world file competes with it.
    std::vector<SidecarName> world_file_names(const WantedSidecars& wanted, bool has_no_rival) const {
        if (wanted.container == Container::pnm)
            return {{SidecarKind::world_file, ".wld", /*replaces_extension=*/true}};
        const std::vector<SidecarName> all = sidecar_names_of(image_);
        std::vector<SidecarName> names = {all.front()};
        if (has_no_rival &&
            std::ranges::count(all, lower_case(wanted.world_file_ending), &SidecarName::ending) > 0) {
            // GDAL finds a mixed-case ending only in a small folder.
            const std::string& ending = wanted.world_file_ending;
            names.insert(names.begin(),
                         {SidecarKind::world_file, ending == upper_case(ending) ? ending : lower_case(ending),
                          /*replaces_extension=*/true});
        }
        return names;
    }

    /// Handles a sidecar whose name is taken: a .prj's WKT goes into `aux`, and anything else is reported as
    /// lost.
    void fall_back(const WantedSidecars::File& file, AuxXml& aux) {
        const std::string wkt = file.name.kind == SidecarKind::projection ? wkt_in(file.content) : "";
        if (wkt.empty()) {
            findings_.lose(fmt::format(
                "the result has no {}, as another file of the same stem owns that name", name_of(file.name)));
        } else if (aux.crs.definition.empty()) {
            aux.crs.definition = wkt;
        }
    }

    const std::filesystem::path image_;
    SidecarFinder& finder_;
    Findings& findings_;
    SidecarChanges& changes_;
    std::vector<FoundSidecar> old_;  ///< The sidecars that `image_` has before the output is written.
    std::vector<std::filesystem::path> scheduled_;
};

/// The other paths under which the output is replaced, because of symbolic links.
std::vector<std::filesystem::path> aliases_of_output(const FileContext& context) {
    std::error_code error;
    std::vector<std::filesystem::path> names;
    if (is_symlink(context.output, error)) {
        std::filesystem::path target = platform::resolve_links(context.output, error);
        if (!error && !is_same_entry(target, context.output)) names.push_back(std::move(target));
    }
    if (context.replaces_input && context.input != context.output && is_symlink(context.input, error) &&
        !is_same_entry(context.input, context.output))
        names.push_back(context.input);
    return names;
}

}  // namespace

void arrange_sidecars(const WantedSidecars& wanted, const FileContext& context, Findings& findings,
                      SidecarChanges& changes) {
    const auto finder = context.sidecar_finder ? context.sidecar_finder : std::make_shared<SidecarFinder>();
    SidecarSite site(context.output, context, *finder, findings, changes);
    site.arrange(wanted);

    const auto was_read = [&](const FoundSidecar& old) {
        std::error_code ignored;
        return old.name.kind == SidecarKind::derived || old.name.kind == SidecarKind::overviews ||
               equivalent(old.path, old.name.beside(context.input), ignored);
    };
    if (context.replaces_input && context.input != context.output &&
        !std::ranges::all_of(site.old(), was_read))
        findings.lose("it has sidecars under the output's name, which were not read");
    for (const std::filesystem::path& name : aliases_of_output(context)) {
        SidecarSite alias(name, context, *finder, findings, changes);
        if (alias.old().empty()) continue;
        if (context.replaces_input && !std::ranges::all_of(alias.old(), was_read))
            findings.lose("it is a link to a file with sidecars of its own, which were not read");
        alias.arrange(wanted);
    }
}

}  // namespace pixweld
