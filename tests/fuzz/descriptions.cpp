// The fuzz target for image descriptions. Its input is a description and, after a zero byte, a region in
// ImageJ's format.
#include "files/metadata/tags/descriptions.hpp"

#include "codecs/descriptions.hpp"
#include "codecs/xml.hpp"
#include "files/metadata/descriptions/imagej.hpp"
#include "fuzz/targets.hpp"

namespace fuzz {
namespace {

using pixweld::Tag;

pixweld::Page described_page(std::string_view input) {
    const std::size_t end = input.find('\0');
    pixweld::Page page{8, 6, {pixweld::SampleType::u8, input.size() % 2 == 0 ? 1 : 3}};
    page.tags.emplace_back(Tag{Tag::description, Tag::text}).set_string(std::string(input.substr(0, end)));
    if (end == std::string_view::npos) return page;

    const std::string rest(input.substr(end + 1));
    Tag sizes{Tag::imagej_sizes, Tag::longs};
    Tag metadata{Tag::imagej_metadata, Tag::bytes};
    pixweld::descriptions::write_imagej_entries({{"over", {rest}}, {"rang", {rest}}, {"luts", {rest, rest}}},
                                                sizes, metadata);
    // If the rest starts with ImageJ's signature, it also overwrites the list of entries.
    if (rest.starts_with("JIJI")) std::ranges::copy(std::as_bytes(std::span(rest)), metadata.data.begin());
    page.tags.insert(page.tags.end(), {sizes, metadata});
    return page;
}

/// Updates the descriptions as if `count` pages from `first` on were rotated, shrunk and made grey. Returns
/// whether the output still has a description.
bool update_page_range(const std::vector<pixweld::Page>& stored, std::size_t first, std::size_t count) {
    pixweld::PixelTransform transform({}, stored.front().size());
    transform.output = {2, 3};
    transform.axes = {{{1, 5, -2}, {0, 1, 2}}};
    pixweld::Findings findings;
    std::vector outputs(stored.begin() + first, stored.begin() + first + count);
    std::vector<pixweld::PageChange> changes;
    for (std::size_t n = 0; n < count; ++n) {
        outputs[n].width = transform.output.width;
        outputs[n].height = transform.output.height;
        outputs[n].format = {pixweld::SampleType::u16};
        changes.push_back({stored[first + n], outputs[n], transform,
                           /*sources=*/{0},
                           /*keeps_channels=*/stored.front().format.channels == 1,
                           pixweld::ValueEffect::keeps,
                           /*keeps_encoding=*/true,
                           /*gain=*/257,
                           /*drops_pages=*/count < stored.size(), findings});
    }
    const pixweld::FileContext context;
    pixweld::SidecarChanges sidecars;
    pixweld::update_descriptions(stored, changes, outputs, {{}, pixweld::Container::tiff, context, sidecars});

    const auto result = std::ranges::find(outputs.front().tags, Tag::description, &Tag::number);
    if (result == outputs.front().tags.end()) return false;
    pugi::xml_document document;
    require(!pixweld::is_ome(stored.front().tags.front().string()) ||
                pixweld::parse_xml(result->string(), document),
            "OME-XML stays well formed");
    return true;
}

}  // namespace

bool descriptions(std::string_view input) {
    std::vector stored(4, described_page(input));
    for (std::size_t n = 1; n < stored.size(); ++n) stored[n].tags.clear();
    update_page_range(stored, 2, 1);
    return update_page_range(stored, 0, stored.size());
}

}  // namespace fuzz
