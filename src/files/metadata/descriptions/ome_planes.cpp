// Maps the planes of an OME Image to pages, and reduces an Image to a subset of its planes.
#include "files/metadata/descriptions/ome.hpp"

namespace pixweld::descriptions::ome {
namespace {

constexpr std::string_view axis_letters = "ZCT";
constexpr std::size_t z_axis = 0, c_axis = 1, t_axis = 2;
constexpr std::array size_names = {"SizeZ", "SizeC", "SizeT"};
constexpr std::array first_names = {"FirstZ", "FirstC", "FirstT"};
constexpr std::array plane_names = {"TheZ", "TheC", "TheT"};

/// The integer in the attribute `name`, or 0 if it is missing or negative.
std::int64_t index_at(pugi::xml_node node, const char* name) {
    return std::max(node.attribute(name).as_int(), 0);
}

/// The axes, from the fastest-varying to the slowest. Unset unless DimensionOrder is XY followed by a
/// permutation of ZCT.
std::optional<std::array<std::size_t, 3>> axis_order(pugi::xml_node pixels) {
    const std::string_view letters = pixels.attribute("DimensionOrder").as_string("XYZCT");
    if (!letters.starts_with("XY") || !std::ranges::is_permutation(letters.substr(2), axis_letters))
        return std::nullopt;
    return std::array{axis_letters.find(letters[2]), axis_letters.find(letters[3]),
                      axis_letters.find(letters[4])};
}

/// The base (0 or 1) of the indices along each axis. Some writers count from 1, which shows as an index one
/// past the end while no index is 0.
PlaneIndex first_indices(const std::vector<pugi::xml_node>& tiff_data_list, const PlaneIndex& counts) {
    PlaneIndex first = {};
    for (const std::size_t axis : {z_axis, c_axis, t_axis}) {
        const auto is_at = [&](std::int64_t index) {
            return std::ranges::any_of(tiff_data_list, [&](pugi::xml_node tiff_data) {
                return index_at(tiff_data, first_names.at(axis)) == index;
            });
        };
        first.at(axis) = is_at(counts.at(axis)) && !is_at(0) ? 1 : 0;
    }
    return first;
}

/// Splits `planes` so that, within a part, every index along `axis` has the same planes along the other axes.
std::vector<Planes> split_along(const Planes& planes, std::size_t axis) {
    std::map<std::int64_t, std::vector<PlaneIndex>> patterns;
    for (const auto& [index, page] : planes) patterns[index.at(axis)].emplace_back(index).at(axis) = 0;
    std::map<std::vector<PlaneIndex>, std::size_t> parts_by_pattern;
    std::map<std::int64_t, std::size_t> parts_by_index;
    for (const auto& [index, pattern] : patterns)
        parts_by_index[index] = parts_by_pattern.emplace(pattern, parts_by_pattern.size()).first->second;
    std::vector<Planes> parts(parts_by_pattern.size());
    for (const auto& plane : planes) parts[parts_by_index[plane.first.at(axis)]].insert(plane);
    return parts;
}

/// Multiplies the spacing of slices or time points by the stride of the kept `indices`, or removes it if they
/// are unevenly spaced.
void update_spacing(pugi::xml_node pixels, const std::string& name,
                    const std::vector<std::int64_t>& indices) {
    const std::optional spacing = number_at(pixels, name.c_str());
    if (!spacing || indices.size() < 2) return;
    const std::int64_t stride = indices[1] - indices[0];
    const auto is_uneven = [&](std::int64_t one, std::int64_t next) { return next - one != stride; };
    if (std::ranges::adjacent_find(indices, is_uneven) == indices.end())
        return set_number(pixels, name.c_str(), *spacing * static_cast<double>(stride));
    pixels.remove_attribute(name.c_str());
    pixels.remove_attribute((name + "Unit").c_str());
}

void keep_channels(pugi::xml_node pixels, const std::vector<std::int64_t>& kept, int samples) {
    const std::vector channels = children_named(pixels, "Channel");
    // Some writers have one Channel element per sample instead of one per plane.
    const std::int64_t per_plane =
        std::ssize(channels) == index_at(pixels, "SizeC") && std::ssize(channels) % samples == 0 ? samples
                                                                                                 : 1;
    for (std::int64_t n = 0; n < std::ssize(channels); ++n) {
        if (!std::ranges::binary_search(kept, n / per_plane)) remove_node(channels[n]);
    }
}

/// Sets the attributes `names` to the position of `index` within `selection`.
void set_indices(pugi::xml_node node, const std::array<const char*, 3>& names, const PlaneIndex& index,
                 const Selection& selection) {
    for (const std::size_t axis : {z_axis, c_axis, t_axis}) {
        const std::vector<std::int64_t>& kept = selection.at(axis);
        set_text(node, names.at(axis),
                 std::to_string(std::ranges::lower_bound(kept, index.at(axis)) - kept.begin()));
    }
}

}  // namespace

PlaneIndex plane_counts(pugi::xml_node pixels, int samples) {
    PlaneIndex counts = {};
    for (const std::size_t axis : {z_axis, c_axis, t_axis})
        counts.at(axis) = std::max<std::int64_t>(index_at(pixels, size_names.at(axis)), 1);
    // SizeC should count samples, but some writers count planes.
    if (counts[c_axis] % samples == 0) counts[c_axis] /= samples;
    return counts;
}

void count_pages_only(pugi::xml_node root, const FileSet& files, std::span<const Page> stored) {
    std::set<std::pair<std::int64_t, std::int64_t>> sizes;
    for (const Page& page : stored) sizes.emplace(page.width, page.height);
    const auto length_of = [](pugi::xml_node tiff_data) {
        return std::max<std::int64_t>(index_at(tiff_data, "PlaneCount"), 1);
    };
    std::multimap<std::int64_t, pugi::xml_node> tiff_data_list;
    std::vector<pugi::xml_node> others;
    std::int64_t planes = 0;
    std::int64_t directories = 0;
    for (const pugi::xml_node image : children_named(root, "Image")) {
        const pugi::xml_node pixels = child_named(image, "Pixels");
        const bool has_pages = sizes.contains({index_at(pixels, "SizeX"), index_at(pixels, "SizeY")});
        for (const pugi::xml_node tiff_data : children_named(pixels, "TiffData")) {
            if (!files.is_own(tiff_data)) continue;
            directories = std::max(directories, index_at(tiff_data, "IFD") + length_of(tiff_data));
            if (has_pages) {
                tiff_data_list.emplace(index_at(tiff_data, "IFD"), tiff_data);
                planes += length_of(tiff_data);
            } else {
                others.push_back(tiff_data);
            }
        }
    }
    if (directories <= std::ssize(stored) || planes != std::ssize(stored)) return;
    std::int64_t page = 0;
    for (const auto& [directory, tiff_data] : tiff_data_list) {
        set_text(tiff_data, "IFD", std::to_string(page));
        page += length_of(tiff_data);
    }
    for (const pugi::xml_node tiff_data : others) remove_node(tiff_data);
}

std::optional<Planes> written_planes(pugi::xml_node pixels, const FileSet& files, const PageStack& stack,
                                     std::size_t& budget) {
    const std::optional order = axis_order(pixels);
    if (!order) return std::nullopt;
    const std::vector tiff_data_list = children_named(pixels, "TiffData");
    Planes planes;
    std::optional<PlaneIndex> counts;
    PlaneIndex base = {};
    for (const pugi::xml_node tiff_data : tiff_data_list) {
        const auto first_page = static_cast<std::size_t>(index_at(tiff_data, "IFD"));
        if (!files.is_own(tiff_data) || first_page >= stack.stored.size()) continue;
        if (!counts) {
            counts = plane_counts(pixels, stack.stored[first_page].format.channels);
            base = first_indices(tiff_data_list, *counts);
        }
        const char* const count_name = tiff_data.attribute("NumPlanes").empty() ? "PlaneCount" : "NumPlanes";
        const std::size_t count = !tiff_data.attribute(count_name).empty()
                                      ? static_cast<std::size_t>(index_at(tiff_data, count_name))
                                  : tiff_data.attribute("IFD").empty() || tiff_data_list.size() == 1
                                      ? stack.stored.size()
                                      : 1;
        PlaneIndex index = {};
        bool is_inside = true;
        for (const std::size_t axis : *order) {
            index.at(axis) = index_at(tiff_data, first_names.at(axis)) - base.at(axis);
            is_inside = is_inside && index.at(axis) < counts->at(axis);
        }
        const std::size_t end = std::min(first_page + count, stack.first_written + stack.changes.size());
        for (std::size_t page = first_page; page < end && is_inside; ++page) {
            if (budget-- == 0) return std::nullopt;
            if (page >= stack.first_written) planes[index] = page - stack.first_written;
            // Advances `index` to the next plane like an odometer, with the fastest axis first.
            is_inside = false;
            for (const std::size_t axis : *order) {
                is_inside = ++index.at(axis) < counts->at(axis);
                if (is_inside) break;
                index.at(axis) = 0;
            }
        }
    }
    return planes;
}

std::vector<Planes> complete_grids(const Planes& planes) {
    std::vector<Planes> grids;
    for (const Planes& part : split_along(planes, t_axis)) {
        for (Planes& grid : split_along(part, z_axis)) grids.push_back(std::move(grid));
    }
    return grids;
}

Selection keep_planes(pugi::xml_node image, const Planes& grid, const Page& input) {
    pugi::xml_node pixels = child_named(image, "Pixels");
    Selection selection;
    for (const std::size_t axis : {z_axis, c_axis, t_axis}) {
        std::set<std::int64_t> indices;
        for (const auto& plane : grid) indices.insert(plane.first.at(axis));
        selection.at(axis).assign(indices.begin(), indices.end());
    }
    keep_channels(pixels, selection[c_axis], input.format.channels);
    for (const std::size_t axis : {z_axis, c_axis, t_axis}) {
        const std::int64_t size =
            std::ssize(selection.at(axis)) * (axis == c_axis ? input.format.channels : 1);
        set_text(pixels, size_names.at(axis), std::to_string(size));
    }
    update_spacing(pixels, "PhysicalSizeZ", selection[z_axis]);
    update_spacing(pixels, "TimeIncrement", selection[t_axis]);

    for (const pugi::xml_node plane : children_named(pixels, "Plane")) {
        const PlaneIndex index = {index_at(plane, "TheZ"), index_at(plane, "TheC"), index_at(plane, "TheT")};
        grid.contains(index) ? set_indices(plane, plane_names, index, selection) : remove_node(plane);
    }
    const std::vector old_tiff_data = children_named(pixels, "TiffData");
    for (const auto& [index, page] : grid) {
        pugi::xml_node tiff_data =
            pixels.insert_child_before(old_tiff_data.front().name(), old_tiff_data.front());
        set_text(tiff_data, "IFD", std::to_string(page));
        set_indices(tiff_data, first_names, index, selection);
        set_text(tiff_data, "PlaneCount", "1");
    }
    for (const pugi::xml_node tiff_data : old_tiff_data) remove_node(tiff_data);
    return selection;
}

}  // namespace pixweld::descriptions::ome
