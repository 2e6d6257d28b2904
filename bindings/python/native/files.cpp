// Files: one to or from an array, and batches, whole or in parts.
#include <atomic>
#include <map>

#include "arrays.hpp"
#include "core/nodata.hpp"
#include "files/run/in_memory.hpp"
#include "files/run/replacing.hpp"
#include "files/run/runner.hpp"
#include "meanings.hpp"
#include "module.hpp"
#include "runtime/gpu_policy.hpp"

namespace pixweld::python {
namespace {

using Path = std::filesystem::path;

template <class Work>
auto without_gil(const Work& work) {
    const Unlocked unlocked;
    return work();
}

/// The array keeps the image alive.
nb::object bytes_in(const Image& image) {
    const nb::capsule owner(new Image(image),
                            [](void* owned) noexcept { delete static_cast<Image*>(owned); });
    return nb::cast(nb::ndarray<nb::numpy, std::uint8_t>(image.view().data, {image.size_in_bytes()}, owner));
}

/// Gives its bytes, shape, type, meaning, the bytes of its mask, and the warnings.
nb::tuple read_file(const Path& path, const Keywords& keywords) {
    const LoadedImage image = without_gil([&] { return read_image(path, keywords.common); });
    const View view = image.pixels.view();
    Dimensions shape = {view.height, view.width};
    if (view.format.channels > 1) shape.push_back(view.format.channels);
    return nb::make_tuple(bytes_in(image.pixels), shape, dtype_name(view.format.type),
                          meaning_of(view.format, image.facts, false),
                          image.mask ? bytes_in(*image.mask) : nb::none(), messages_of(image.warnings));
}

/// Gives the warnings, or None if the array must be copied first.
nb::object write_file(const Path& path, const Array& array, const Keywords& keywords,
                      const std::optional<Meaning>& meaning, const std::optional<Mask>& mask) {
    const KnownFrames known =
        meaning ? known_frames_of(array, *meaning, mask, keywords) : known_frames_of(array, keywords);
    FileOptions options = keywords.common;
    // An array that remembers having no alpha must not get one from a PNG.
    if (meaning && !keywords.format && known.frames.format.alpha == Alpha::none) options.alpha = Alpha::none;
    const std::optional<std::vector<View>> views = views_of(array, known.frames);
    if (!views) return nb::none();
    if (views->empty()) throw UsageError("an image without pixels cannot be written");
    return messages_of(without_gil(
        [&] { return write_image(path, views->front(), known.facts, known.mask_bytes(), options); }));
}

nb::dict inspect_file(const Path& path, const Keywords& keywords) {
    const FileInfo info = without_gil([&] { return inspect_with(path, keywords.common); });
    nb::dict facts;
    facts["format"] = info.container;
    facts["width"] = info.width;
    facts["height"] = info.height;
    facts["channels"] = info.channels;
    facts["type"] = info.type;
    facts["pages"] = info.pages;
    facts["alpha"] = to_string(info.alpha);
    facts["nodata"] = info.nodata ? parse_nodata(*info.nodata) : std::nullopt;
    facts["georeferenced"] = info.georeferenced;
    return facts;
}

nb::tuple facts_of(const FileResult& file) {
    return nb::make_tuple(file.input, file.output, to_string(file.status),
                          file.error.empty() ? nb::none() : message_of(file.error),
                          messages_of(file.warnings), file.pixels, file.frames);
}

nb::dict facts_of(const PassedOver& passed_over) {
    nb::dict counts;
    for (const auto& [kind, count] : passed_over) counts[message_of(kind)] = count;
    return counts;
}

nb::tuple facts_of(const Report& report) {
    nb::list files;
    for (const FileResult& file : report.files) files.append(facts_of(file));
    const StageTimes& times = report.stages;
    nb::dict stages;
    stages["decode"] = times.decode;
    stages["compute"] = times.cpu;
    stages["encode"] = times.encode;
    if (report.used_gpu) {
        stages["upload"] = times.gpu.upload;
        stages["kernel"] = times.gpu.compute;
        stages["download"] = times.gpu.download;
    }
    return nb::make_tuple(files, message_of(report.device), stages, messages_of(report.notes),
                          facts_of(report.passed_over));
}

/// All that another process needs to do a file: input, output, destination, container, the number of its list
/// of neighbours, its namesakes, and size.
using Job = std::tuple<Path, Path, Path, std::optional<int>, std::optional<std::size_t>, std::vector<Path>,
                       std::uint64_t>;

/// A pipeline with its options, which another thread may stop.
class Runner {
public:
    Runner(const Pipeline& pipeline, const Keywords& keywords)
        : pipeline_(pipeline), options_(keywords.common) {
        options_.cancel = &stopped_;
        options_.device = for_other_threads(options_.device);
    }

    void stop() { stopped_ = true; }

    nb::tuple run(const std::vector<Path>& inputs, const Path& output) const {
        return facts_of(without_gil([&] { return run_files(pipeline_, inputs, output, options_); }));
    }

    /// Gives each file's facts so far with its job, if it is still to do; the lists of neighbours; the notes;
    /// and what was passed over.
    nb::tuple list_jobs(const std::vector<Path>& inputs, const Path& output) const {
        const Listing listing = without_gil([&] { return list_files(pipeline_, inputs, output, options_); });
        nb::list files;
        nb::list neighbours;
        std::map<const Neighbours*, std::size_t> numbers;
        const auto number_of = [&](const Neighbours* list) -> std::optional<std::size_t> {
            if (list == nullptr) return std::nullopt;
            const auto [entry, is_new] = numbers.try_emplace(list, numbers.size());
            if (is_new) {
                const std::string text = list->packed();
                neighbours.append(nb::bytes(text.data(), text.size()));
            }
            return entry->second;
        };
        for (const ListedFile& file : listing.files) {
            if (file.piped_input || file.piped_output)
                throw UsageError("a cluster cannot read or write a pipe");
            std::optional<Job> job;
            const auto container =
                file.container ? std::optional(static_cast<int>(*file.container)) : std::nullopt;
            if (file.pending)
                job = {absolute(file.result.input),
                       absolute(file.result.output),
                       file.destination,
                       container,
                       number_of(file.neighbours.get()),
                       std::vector<Path>(file.namesakes.begin(), file.namesakes.end()),
                       file.size};
            files.append(nb::make_tuple(facts_of(file.result), job));
        }
        return nb::make_tuple(files, neighbours, messages_of({listing.notes.begin(), listing.notes.end()}),
                              facts_of(listing.passed_over));
    }

    nb::tuple run_jobs(const std::vector<Job>& jobs, const std::vector<nb::bytes>& neighbours) const {
        Listing listing;
        const auto sidecar_finder = std::make_shared<SidecarFinder>(jobs.size());
        std::map<std::size_t, std::shared_ptr<const Neighbours>> unpacked;
        for (const auto& [input, output, destination, container, number, namesakes, size] : jobs) {
            ListedFile& file = listing.files.emplace_back(ListedFile{{input, output}, destination, size});
            if (container) file.container = static_cast<Container>(*container);
            file.namesakes.assign(namesakes.begin(), namesakes.end());
            file.sidecar_finder = sidecar_finder;
            if (!number) continue;
            std::shared_ptr<const Neighbours>& list = unpacked[*number];
            const nb::bytes& text = neighbours.at(*number);
            if (!list)
                list = std::make_shared<const Neighbours>(Neighbours::unpack({text.c_str(), text.size()}));
            file.neighbours = list;
        }
        return facts_of(without_gil([&] {
            // A worker may have died with the same jobs.
            for (const ListedFile& file : listing.files) finish_interrupted_commits({}, file.destination);
            return run_listed(pipeline_, std::move(listing), options_);
        }));
    }

private:
    Pipeline pipeline_;
    FileOptions options_;
    std::atomic<bool> stopped_ = false;
};

}  // namespace

void bind_files(nb::module_& module) {
    module.def("read", read_file);
    module.def("write", write_file, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
    module.def("inspect", inspect_file);
    nb::class_<Runner>(module, "Runner")
        .def(nb::init<const Pipeline&, const Keywords&>())
        .def("stop", &Runner::stop)
        .def("run", &Runner::run)
        .def("list_jobs", &Runner::list_jobs)
        .def("run_jobs", &Runner::run_jobs);
}

}  // namespace pixweld::python
