// Updates OME's regions of interest. They are in pixel coordinates, and are stored outside the Images that
// refer to them.
#include <utility>

#include "files/metadata/descriptions/ome.hpp"

namespace pixweld::descriptions::ome {
namespace {

using Position = std::array<double, 2>;

/// A region that is shared by differently transformed images is copied for each, up to this limit.
constexpr std::size_t max_copies_of_region = 16;

Position position_in_result(Position position, const PixelTransform& transform) {
    const auto along = [&](const PixelTransform::Axis& axis) {
        return axis.to_result(position.at(axis.source));
    };
    return {along(transform.axes[0]), along(transform.axes[1])};
}

Position pair_at(pugi::xml_node node, const char* x, const char* y) {
    return {number_at(node, x).value_or(0), number_at(node, y).value_or(0)};
}

void set_pair(pugi::xml_node node, const char* x, const char* y, Position pair) {
    set_number(node, x, pair[0]);
    set_number(node, y, pair[1]);
}

void move_position(pugi::xml_node node, const char* x, const char* y, const PixelTransform& transform) {
    set_pair(node, x, y, position_in_result(pair_at(node, x, y), transform));
}

/// Transforms a difference between two positions.
Position extent_in_result(Position extent, const PixelTransform& transform) {
    const auto along = [&](const PixelTransform::Axis& axis) { return extent.at(axis.source) / axis.step; };
    return {along(transform.axes[0]), along(transform.axes[1])};
}

/// Composes `transform` with the shape's own Transform element, which is added if there is none.
void move_by_transform(pugi::xml_node shape, const PixelTransform& transform) {
    pugi::xml_node matrix = child_named(shape, "Transform");
    if (matrix.empty()) {
        const std::string name = name_beside(shape, "Transform");
        matrix = local_name(shape.name()) == "Shape" ? shape.append_child(name.c_str())
                                                     : shape.prepend_child(name.c_str());
        set_pair(matrix, "A00", "A11", {1, 1});
    }
    set_pair(matrix, "A00", "A10", extent_in_result(pair_at(matrix, "A00", "A10"), transform));
    set_pair(matrix, "A01", "A11", extent_in_result(pair_at(matrix, "A01", "A11"), transform));
    move_position(matrix, "A02", "A12", transform);
}

/// Transforms a Points attribute, which has the form "x,y x,y". Returns false if it is malformed.
bool move_points(pugi::xml_node figure, const PixelTransform& transform) {
    constexpr std::string_view separators = ", \t\r\n";
    const std::string_view list = figure.attribute("Points").value();
    std::vector<double> numbers;
    for (std::size_t end = 0, at = 0;
         (at = list.find_first_not_of(separators, end)) != std::string_view::npos;) {
        end = list.find_first_of(separators, at);
        const std::optional number = number_in(list.substr(at, end - at));
        if (!number) return false;
        numbers.push_back(*number);
    }
    if (numbers.empty() || numbers.size() % 2 != 0) return false;
    std::string moved;
    for (std::size_t n = 0; n < numbers.size(); n += 2) {
        const auto [x, y] = position_in_result({numbers[n], numbers[n + 1]}, transform);
        moved += fmt::format("{}{:.15g},{:.15g}", n > 0 ? " " : "", x + 0.0, y + 0.0);
    }
    set_text(figure, "Points", moved);
    return true;
}

/// Transforms a figure's own coordinates, which is preferred because few readers apply a Transform element.
/// Returns false if that is not possible.
bool move_coordinates(pugi::xml_node figure, const PixelTransform& transform) {
    const std::string_view kind = local_name(figure.name());
    if (kind == "Polygon" || kind == "Polyline") return move_points(figure, transform);
    const bool only_shifts =
        transform.keeps_orientation() && transform.axes[0].step == 1 && transform.axes[1].step == 1;
    if (kind == "Line") {
        move_position(figure, "X1", "Y1", transform);
        move_position(figure, "X2", "Y2", transform);
    } else if (kind == "Rectangle") {
        const Position corner = position_in_result(pair_at(figure, "X", "Y"), transform);
        const auto [width, height] = extent_in_result(pair_at(figure, "Width", "Height"), transform);
        set_pair(figure, "X", "Y", {corner[0] + std::min(width, 0.0), corner[1] + std::min(height, 0.0)});
        set_pair(figure, "Width", "Height", {std::abs(width), std::abs(height)});
    } else if (kind == "Ellipse") {
        move_position(figure, "X", "Y", transform);
        const auto [across, down] = extent_in_result(pair_at(figure, "RadiusX", "RadiusY"), transform);
        set_pair(figure, "RadiusX", "RadiusY", {std::abs(across), std::abs(down)});
    } else if (kind == "Point" || kind == "Label" || (kind == "Mask" && only_shifts)) {
        move_position(figure, "X", "Y", transform);
    } else {
        return false;
    }
    return true;
}

/// Renumbers the shape's Z, C and T. Returns false if it lies on a plane that was dropped.
bool renumber_planes(pugi::xml_node shape, const Selection& selection) {
    constexpr std::array names = {"TheZ", "TheC", "TheT"};
    for (std::size_t axis = 0; axis < names.size(); ++axis) {
        pugi::xml_attribute attribute = shape.attribute(names.at(axis));
        if (attribute.empty()) continue;
        const std::vector<std::int64_t>& kept = selection.at(axis);
        const auto found = std::ranges::lower_bound(kept, attribute.as_int());
        if (found == kept.end() || *found != attribute.as_int()) return false;
        attribute.set_value(static_cast<int>(found - kept.begin()));
    }
    return true;
}

/// Updates the shapes of one region. Returns false if none is left.
bool update_region(pugi::xml_node region, const WrittenImage& image, Findings& findings) {
    const bool moves = !image.transform->is_identity();
    if (!moves && !image.selection) return true;
    const auto is_element = [](pugi::xml_node node) { return node.type() == pugi::node_element; };
    const pugi::xml_node shapes = child_named(region, "Union");
    for (const pugi::xml_node shape : std::vector(shapes.begin(), shapes.end())) {
        if (!is_element(shape)) continue;
        // In schemas before 2016 a Shape element wraps the figure, and before 2012 its Transform is a string
        // attribute.
        const pugi::xml_node figure =
            local_name(shape.name()) == "Shape" ? shape.find_child(is_element) : shape;
        if (image.selection && !renumber_planes(shape, *image.selection)) {
            remove_node(shape);
        } else if (moves && !shape.attribute("Transform").empty()) {
            findings.drop("regions of interest (OME)", Cause::outdated);
            remove_node(shape);
        } else if (moves && (!child_named(shape, "Transform").empty() ||
                             !move_coordinates(figure, *image.transform))) {
            move_by_transform(shape, *image.transform);
        }
    }
    return !shapes.find_child(is_element).empty();
}

/// The references to a region from images that have all changed in the same way.
struct RegionUse {
    const WrittenImage* image;
    std::vector<pugi::xml_node> references;
};

/// Groups the references to each region, by its ID. A reference that cannot be updated is removed, and its ID
/// is added to `orphans`.
std::map<std::string, std::vector<RegionUse>> uses_of_regions(const std::vector<WrittenImage>& images,
                                                              std::set<std::string>& orphans,
                                                              Findings& findings) {
    std::map<std::string, std::vector<RegionUse>> all;
    for (const WrittenImage& image : images) {
        for (const pugi::xml_node reference : children_named(image.node, "ROIRef")) {
            const std::string id = reference.attribute("ID").value();
            std::vector<RegionUse>& uses = all[id];
            const auto same = std::ranges::find_if(uses, [&](const RegionUse& use) {
                return image.transform && use.image->transform->axes == image.transform->axes &&
                       use.image->selection == image.selection;
            });
            if (same != uses.end()) {
                same->references.push_back(reference);
            } else if (image.transform && uses.size() < max_copies_of_region) {
                uses.push_back({&image, {reference}});
            } else {
                findings.drop("regions of interest (OME)", Cause::outdated);
                orphans.insert(id);
                remove_node(reference);
            }
        }
    }
    return all;
}

/// Copies `region` with new IDs, and redirects the references of `use` to the copy.
pugi::xml_node copy_region(pugi::xml_node region, const RegionUse& use, std::size_t number) {
    const pugi::xml_node copy = region.parent().insert_copy_after(region, region);
    const auto rename = [&](pugi::xml_node node) {
        if (!node.attribute("ID").empty())
            set_text(node, "ID", fmt::format("{}:copy{}", node.attribute("ID").value(), number));
    };
    rename(copy);
    for (const pugi::xml_node shape : child_named(copy, "Union")) rename(shape);
    for (const pugi::xml_node reference : use.references) rename(reference);
    return copy;
}

}  // namespace

void update_regions(pugi::xml_node root, const std::vector<WrittenImage>& images,
                    std::set<std::string> orphans, Findings& findings) {
    std::map all_uses = uses_of_regions(images, orphans, findings);
    std::set<std::string> removed;
    for (const pugi::xml_node region : children_named(root, "ROI")) {
        const std::string id = region.attribute("ID").value();
        std::vector<RegionUse> uses = std::exchange(all_uses[id], {});
        // Readers show a region that no image refers to on the first image.
        if (uses.empty() && !orphans.contains(id) && images.front().transform)
            uses.push_back({&images.front()});
        if (uses.empty()) {
            if (!orphans.contains(id)) findings.drop("regions of interest (OME)", Cause::outdated);
            removed.insert(id);
            remove_node(region);
        }
        // The original is updated last, after all copies have been made from it.
        for (std::size_t n = uses.size(); n-- > 0;) {
            const pugi::xml_node own = n == 0 ? region : copy_region(region, uses[n], n);
            if (update_region(own, *uses[n].image, findings)) continue;
            for (const pugi::xml_node reference : uses[n].references) remove_node(reference);
            if (n == 0) removed.insert(id);
            remove_node(own);
        }
    }
    for (const pugi::xml_node folder : children_named(root, "Folder")) {
        for (const pugi::xml_node reference : children_named(folder, "ROIRef")) {
            if (removed.contains(reference.attribute("ID").value())) remove_node(reference);
        }
    }
}

}  // namespace pixweld::descriptions::ome
