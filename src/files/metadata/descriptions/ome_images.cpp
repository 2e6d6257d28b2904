#include "files/metadata/descriptions/ome_images.hpp"

#include "core/numbers.hpp"
#include "pixweld/error.hpp"

namespace pixweld::descriptions::ome {
namespace {

/// An Image whose planes no longer form one grid is split into at most this many Images.
constexpr std::size_t max_parts_of_image = 16;

bool same_samples(const Page& one, const Page& other) {
    return one.format.type == other.format.type && one.format.channels == other.format.channels;
}

/// Whether one Pixels element can describe both results.
bool same_layout(const PageChange& one, const PageChange& other) {
    const auto same_span = [&](std::size_t axis) {
        return span_of_pixel(one.transform, axis) == span_of_pixel(other.transform, axis);
    };
    return have_same_size_and_type(one.output, other.output) && same_span(0) && same_span(1);
}

/// Removes the ImageRef elements whose ID is not in `ids`. It recurses, because a Plate holds them three
/// levels down.
void remove_references(pugi::xml_node parent, const std::set<std::string>& ids) {
    for (const pugi::xml_node child : std::vector(parent.begin(), parent.end())) {
        const std::string_view name = local_name(child.name());
        if (name == "ImageRef" && !ids.contains(child.attribute("ID").value())) {
            remove_node(child);
        } else if (name == "Plate" || name == "Well" || name == "WellSample" || name == "Dataset" ||
                   name == "Folder") {
            remove_references(child, ids);
        }
    }
}

/// Bio-Formats lists the sizes of a pyramid's levels in an annotation, as <M K="1">width height</M>.
void update_pyramid(pugi::xml_node annotation, const WrittenImage& image) {
    if (!image.transform || image.transform->input == image.transform->output) return;
    const Size size = image.transform->output;
    std::size_t level = 0;
    for (const pugi::xml_node entry : children_named(child_named(annotation, "Value"), "M")) {
        if (level == image.overview_factors.size()) {
            remove_node(entry);
            continue;
        }
        const int factor = image.overview_factors[level++];
        entry.text().set(
            fmt::format("{} {}", divide_up(size.width, factor), divide_up(size.height, factor)).c_str());
    }
}

class ImageUpdater {
public:
    ImageUpdater(pugi::xml_node root, const FileSet& files, Scope scope, const PageStack& stack,
                 const Destination& destination)
        : root_(root), files_(files), scope_(scope), stack_(stack), destination_(destination) {}

    bool update() {
        const std::vector images = children_named(root_, "Image");
        assume_planes(images);
        count_pages_only(root_, files_, stack_.stored);
        // The most planes to visit, which bounds the work on a malformed file.
        std::size_t budget = 16 * stack_.stored.size() + 1024;
        for (const pugi::xml_node image : images) {
            const std::optional planes = written_planes(child_named(image, "Pixels"), files_, stack_, budget);
            if (!planes ||
                !(planes->empty() ? update_absent_image(image) : update_written_image(image, *planes))) {
                stack_.findings().drop("OME description", Cause::damaged);
                return false;
            }
        }
        if (written_.empty()) {
            if (stack_.is_whole()) stack_.findings().drop("OME description", Cause::damaged);
            return false;
        }
        update_regions(root_, written_, orphans_, stack_.findings());
        update_annotations();
        std::set<std::string> ids;
        for (const pugi::xml_node image : children_named(root_, "Image"))
            ids.insert(image.attribute("ID").value());
        remove_references(root_, ids);
        return true;
    }

private:
    /// If no Image has TiffData, readers assign the pages to the Images in order. This adds TiffData that say
    /// so.
    void assume_planes(const std::vector<pugi::xml_node>& images) const {
        const auto has_data = [](pugi::xml_node image) {
            return !child_named(child_named(image, "Pixels"), "TiffData").empty();
        };
        if (std::ranges::any_of(images, has_data)) return;
        std::size_t page = 0;
        for (const pugi::xml_node image : images) {
            pugi::xml_node pixels = child_named(image, "Pixels");
            if (page == stack_.stored.size()) return;
            std::size_t count = 1;
            for (const std::int64_t side : plane_counts(pixels, stack_.stored[page].format.channels))
                count = std::min(count * static_cast<std::size_t>(side), stack_.stored.size() - page);
            remove_node(child_named(pixels, "MetadataOnly"));
            const std::string name = name_beside(pixels, "TiffData");
            const pugi::xml_node plane = child_named(pixels, "Plane");
            const pugi::xml_node tiff_data = plane.empty() ? pixels.append_child(name.c_str())
                                                           : pixels.insert_child_before(name.c_str(), plane);
            set_text(tiff_data, "IFD", std::to_string(page));
            set_text(tiff_data, "PlaneCount", std::to_string(count));
            page += count;
        }
    }

    void remove_image(pugi::xml_node image) {
        for (const pugi::xml_node reference : children_named(image, "ROIRef"))
            orphans_.insert(reference.attribute("ID").value());
        remove_node(image);
    }

    bool has_planes_in_other_files(pugi::xml_node image) const {
        return !std::ranges::all_of(children_named(child_named(image, "Pixels"), "TiffData"),
                                    [&](pugi::xml_node tiff_data) { return files_.is_own(tiff_data); });
    }

    /// Handles an Image with no plane in this output. If its planes are in another file of the set, they are
    /// assumed to get the same steps.
    bool update_absent_image(pugi::xml_node image) {
        const bool is_elsewhere = has_planes_in_other_files(image);
        if (!is_elsewhere || scope_ == Scope::own_planes) {
            const pugi::xml_node pixels = child_named(image, "Pixels");
            const bool needs_no_page =
                !child_named(pixels, "MetadataOnly").empty() ||
                (!child_named(pixels, "BinData").empty() && child_named(pixels, "TiffData").empty());
            if (!needs_no_page || !stack_.is_whole()) remove_image(image);
            return true;
        }

        const std::optional input = page_described_by(child_named(image, "Pixels"));
        const auto similar = std::ranges::find_if(stack_.changes, [&](const PageChange& change) {
            return input && same_samples(*input, change.input);
        });
        std::optional<PixelTransform> transform;
        try {
            if (similar != stack_.changes.end()) transform.emplace(destination_.resamples, input->size());
        } catch (const UsageError&) {
            // The steps do not suit that Image's size, so its file gets no output.
        }
        if (!transform) {
            stack_.findings().drop("link to some of the other series in its OME set", Cause::outdated);
            remove_image(image);
            return true;
        }
        PageChange change = *similar;
        change.transform = *transform;
        update_pixels(image, change);
        written_.push_back({image, transform, std::nullopt, change.output.overviews.factors});
        return true;
    }

    /// Updates an Image that has `planes` in this output, and splits it if they no longer form one grid.
    /// Returns false if that would take too many Images.
    bool update_written_image(pugi::xml_node image, const Planes& planes) {
        std::vector<Planes> groups;
        for (const auto& plane : planes) {
            const auto group = std::ranges::find_if(groups, [&](const Planes& others) {
                return same_layout(stack_.changes[others.begin()->second], stack_.changes[plane.second]);
            });
            (group == groups.end() ? groups.emplace_back() : *group).insert(plane);
            if (groups.size() > max_parts_of_image) return false;
        }
        const bool loses_planes =
            !stack_.is_whole() || (scope_ == Scope::own_planes && has_planes_in_other_files(image));
        if (groups.size() == 1 && !loses_planes) {
            update_image_part(image, planes, std::nullopt);
            return true;
        }
        std::vector<Planes> grids;
        for (const Planes& group : groups)
            std::ranges::move(complete_grids(group), std::back_inserter(grids));
        if (grids.size() > max_parts_of_image) return false;
        if (grids.size() > 1)
            stack_.findings().warn(
                "its planes no longer form one stack, so OME describes them as several series");

        std::vector parts = {image};
        while (parts.size() < grids.size()) parts.push_back(copy_image(image, parts.back(), parts.size()));
        for (std::size_t n = 0; n < grids.size(); ++n) {
            const Page& input = stack_.changes[grids[n].begin()->second].input;
            update_image_part(parts[n], grids[n], keep_planes(parts[n], grids[n], input));
        }
        return true;
    }

    /// Inserts a copy of `image`, with new IDs, after `previous`.
    pugi::xml_node copy_image(pugi::xml_node image, pugi::xml_node previous, std::size_t number) {
        const pugi::xml_node copy = root_.insert_copy_after(image, previous);
        std::vector nodes = children_named(child_named(copy, "Pixels"), "Channel");
        nodes.insert(nodes.end(), {copy, child_named(copy, "Pixels")});
        for (const pugi::xml_node node : nodes)
            set_text(node, "ID", fmt::format("{}:part{}", node.attribute("ID").value(), number));
        return copy;
    }

    /// Updates `image` according to its most changed plane, because the steps may have left the other planes
    /// alone.
    void update_image_part(pugi::xml_node image, const Planes& planes, std::optional<Selection> selection) {
        const auto change_of = [&](const Planes::value_type& plane) -> const PageChange& {
            return stack_.changes[plane.second];
        };
        const PageChange& change = change_of(*std::ranges::max_element(planes, {}, [&](const auto& plane) {
            return std::pair(!change_of(plane).keeps_samples(), change_of(plane).values);
        }));
        update_pixels(image, change);
        const bool move_alike = std::ranges::all_of(planes, [&](const auto& plane) {
            return change_of(plane).transform.axes == change.transform.axes;
        });
        written_.push_back({image, move_alike ? std::optional(change.transform) : std::nullopt,
                            std::move(selection), change.output.overviews.factors});
    }

    void update_annotations() const {
        std::map<std::string, pugi::xml_node> annotations;
        for (const pugi::xml_node annotation : child_named(root_, "StructuredAnnotations"))
            annotations.emplace(annotation.attribute("ID").value(), annotation);
        std::set<pugi::xml_node> pyramids;
        for (const WrittenImage& image : written_) {
            for (const pugi::xml_node reference : children_named(image.node, "AnnotationRef")) {
                const pugi::xml_node annotation = annotations[reference.attribute("ID").value()];
                const std::string_view annotation_namespace = annotation.attribute("Namespace").value();
                if (annotation_namespace.ends_with("PyramidResolution") && pyramids.insert(annotation).second)
                    update_pyramid(annotation, image);
                // A modulo annotation folds extra axes into Z, C or T, and is valid only if all of their
                // planes remain.
                if (!annotation_namespace.ends_with("modulo") || !image.selection) continue;
                stack_.findings().drop("axes beyond Z, C and T (OME)", Cause::requested);
                remove_node(reference);
            }
        }
    }

    pugi::xml_node root_;
    const FileSet& files_;
    const Scope scope_;
    const PageStack& stack_;
    const Destination& destination_;
    std::vector<WrittenImage> written_;
    std::set<std::string> orphans_;  ///< The IDs of the regions that removed Images referred to.
};

}  // namespace

bool is_uniform_set(pugi::xml_node root) {
    using Samples = std::pair<SampleType, int>;
    std::map<std::string, std::set<Samples>> samples_by_file;
    for (const pugi::xml_node image : children_named(root, "Image")) {
        const pugi::xml_node pixels = child_named(image, "Pixels");
        const std::optional page = page_described_by(pixels);
        for (const pugi::xml_node tiff_data : children_named(pixels, "TiffData")) {
            if (!page) return false;
            const char* const name = child_named(tiff_data, "UUID").attribute("FileName").value();
            samples_by_file[name].emplace(page->format.type, page->format.channels);
        }
    }
    return std::ranges::all_of(
        samples_by_file, [&](const auto& file) { return file.second == samples_by_file.begin()->second; });
}

bool update_images(pugi::xml_node root, const FileSet& files, Scope scope, const PageStack& stack,
                   const Destination& destination) {
    return ImageUpdater(root, files, scope, stack, destination).update();
}

}  // namespace pixweld::descriptions::ome
