#include "batch/sidecars.hpp"

#include "codecs/codec.hpp"
#include "codecs/extensions.hpp"
#include "core/text.hpp"
#include "platform/files.hpp"

namespace pixweld {
namespace {

namespace fs = std::filesystem;

/// A few images are cheaper to look around than a folder of any size is to read.
constexpr std::size_t few_images = 4;

std::optional<std::unordered_set<std::string>> other_names_in(const fs::path& folder) {
    std::unordered_set<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, error);
         entry != fs::directory_iterator(); entry.increment(error)) {
        const fs::path name = entry->path().filename();
        const Extension extension = extension_of(name);
        if (extension == Extension::unknown || extension == Extension::txt) names.insert(name.native());
    }
    return error ? std::nullopt : std::optional(std::move(names));
}

/// Those that take the place of `extension`.
std::vector<std::string> sidecar_extensions(const std::string& extension) {
    std::vector<std::string> endings = {".wld", ".prj", ".tab", ".aux", ".rpb", "_rpc.txt", ".imd", ".xmp"};
    // A world file has the first and last letters of the image's extension, or all of them, and a w.
    if (extension.size() > 3)
        endings.insert(endings.begin(), {extension.substr(0, 2) + extension.back() + 'w', extension + 'w'});
    return endings;
}

}  // namespace

std::vector<std::string> Sidecars::beside(const fs::path& image, std::size_t images) {
    const std::string& path = image.native();
    const std::string place = path.substr(0, path.rfind('/') + 1);
    const auto [folder, is_new] = folders_.try_emplace(place);
    auto& names = folder->second;
    if (is_new && images > few_images) names = other_names_in(place);
    if (names && names->empty()) return {};

    std::vector<std::string> found;
    const auto look_for = [&](const std::string& start, const std::string& ending) {
        for (const std::string& spelling : {ending, upper_case(ending)}) {
            const std::string name = start + spelling;
            if (names ? names->contains(name) : platform::status_of(place + name).has_value())
                return found.push_back(spelling);
        }
    };
    const std::string stem = image.stem().native();
    const std::string extension = image.extension().native();
    for (const std::string& ending : sidecar_extensions(lower_case(extension))) look_for(stem, ending);
    for (const char* ending : {".aux.xml", ".msk", ".ovr"}) look_for(stem + extension, ending);
    return found;
}

}  // namespace pixweld
