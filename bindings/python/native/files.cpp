// The module's functions for files: reading one into an array, writing one from an array, and running
// batches, either whole or divided among the workers of a cluster.
#include <atomic>
#include <map>

#include "arrays.hpp"
#include "core/nodata.hpp"
#include "files/facade/batch_chunk.hpp"
#include "files/run/in_memory.hpp"
#include "files/run/runner.hpp"
#include "metadata.hpp"
#include "module.hpp"
#include "runtime/device_policy.hpp"

namespace pixweld::python {
namespace {

using Path = std::filesystem::path;

template <class Work>
auto without_gil(const Work& work) {
    const GilRelease gil_release;
    return work();
}

/// Wraps the image's bytes in a flat NumPy array, which keeps the image alive.
nb::object as_byte_array(const Image& image) {
    const nb::capsule owner(new Image(image),
                            [](void* owned) noexcept { delete static_cast<Image*>(owned); });
    return nb::cast(nb::ndarray<nb::numpy, std::uint8_t>(image.view().data, {image.size_in_bytes()}, owner));
}

/// Returns the image's bytes, shape, dtype and metadata, the bytes of its mask, and the warnings.
nb::tuple read_file(const Path& path, const Keywords& keywords) {
    const LoadedImage image = without_gil([&] { return read_image(path, keywords.common); });
    const View view = image.pixels.view();
    Dimensions shape = {view.height, view.width};
    if (view.format.channels > 1) shape.push_back(view.format.channels);
    return nb::make_tuple(as_byte_array(image.pixels), shape, dtype_name(view.format.type),
                          metadata_of(view.format, image.sample_info, /*channels_first=*/false),
                          image.mask ? as_byte_array(*image.mask) : nb::none(),
                          python_messages(image.warnings));
}

/// Returns the warnings, or None if the array must be copied first.
nb::object write_file(const Path& path, const Array& array, const Keywords& keywords,
                      const std::optional<Metadata>& metadata, const std::optional<Mask>& mask) {
    const InputArray input =
        metadata ? interpret_input(array, *metadata, mask, keywords) : interpret_input(array, keywords);
    FileOptions options = keywords.common;
    // If the array's metadata says that it has no alpha, writing it as a PNG must not make one of its
    // channels alpha.
    if (metadata && !keywords.format && input.layout.format.alpha == Alpha::none) options.alpha = Alpha::none;
    const std::optional<std::vector<View>> views = views_of(array, input.layout);
    if (!views) return nb::none();
    if (views->empty()) throw UsageError("an image without pixels cannot be written");
    return python_messages(without_gil(
        [&] { return write_image(path, views->front(), input.sample_info, input.mask_bytes(), options); }));
}

nb::dict inspect_file(const Path& path, const Keywords& keywords) {
    const FileInfo info = without_gil([&] { return inspect_with(path, keywords.common); });
    nb::dict fields;
    fields["format"] = info.container;
    fields["width"] = info.width;
    fields["height"] = info.height;
    fields["channels"] = info.channels;
    fields["type"] = info.type;
    fields["pages"] = info.pages;
    fields["alpha"] = to_string(info.alpha);
    fields["nodata"] = info.nodata ? parse_nodata(*info.nodata) : std::nullopt;
    fields["georeferenced"] = info.georeferenced;
    return fields;
}

nb::tuple to_python(const FileResult& file) {
    return nb::make_tuple(file.input, file.output, to_string(file.status),
                          file.error.empty() ? nb::none() : python_message(file.error),
                          python_messages(file.warnings), file.pixels, file.frames);
}

nb::dict to_python(const PassedOver& passed_over) {
    nb::dict counts;
    for (const auto& [kind, count] : passed_over) counts[python_message(kind)] = count;
    return counts;
}

nb::tuple to_python(const Report& report) {
    nb::list files;
    for (const FileResult& file : report.files) files.append(to_python(file));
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
    return nb::make_tuple(files, python_message(report.device), stages, python_messages(report.notes),
                          to_python(report.passed_over));
}

/// Everything that another process needs to process one file. The fields are those of ListedFile: input,
/// output, destination, container, the index of its list of neighbouring inputs, the other outputs with its
/// stem, and size.
using Job = std::tuple<Path, Path, Path, std::optional<int>, std::optional<std::size_t>, std::vector<Path>,
                       std::uint64_t>;

/// Runs batches of files with one pipeline and one set of options. Another thread may call `stop`.
class Runner {
public:
    Runner(const Pipeline& pipeline, const Keywords& keywords)
        : pipeline_(pipeline), options_(keywords.common) {
        options_.cancel = &stopped_;
        options_.device = for_other_threads(options_.device);
    }

    void stop() { stopped_ = true; }

    nb::tuple run(const std::vector<Path>& inputs, const Path& output) const {
        return to_python(without_gil([&] { return run_files(pipeline_, inputs, output, options_); }));
    }

    /// Lists a batch without running it. Returns each file's result so far, paired with its Job if it is
    /// still to do; the serialised lists of neighbouring inputs that the jobs refer to; the notes; and the
    /// counts of entries that were not read.
    nb::tuple list_jobs(const std::vector<Path>& inputs, const Path& output) const {
        const Listing listing = without_gil([&] { return list_files(pipeline_, inputs, output, options_); });
        nb::list files;
        nb::list siblings;
        // Many files share one list, so each list is serialised once and the jobs hold its index.
        std::map<const SiblingInputs*, std::size_t> list_indices;
        const auto index_of = [&](const SiblingInputs* list) -> std::optional<std::size_t> {
            if (list == nullptr) return std::nullopt;
            const auto [entry, is_new] = list_indices.try_emplace(list, list_indices.size());
            if (is_new) {
                const std::string text = list->packed();
                siblings.append(nb::bytes(text.data(), text.size()));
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
                       index_of(file.siblings.get()),
                       std::vector<Path>(file.same_stem_outputs.begin(), file.same_stem_outputs.end()),
                       file.size};
            files.append(nb::make_tuple(to_python(file.result), job));
        }
        return nb::make_tuple(files, siblings, python_messages({listing.notes.begin(), listing.notes.end()}),
                              to_python(listing.passed_over));
    }

    /// Runs some of the jobs that `list_jobs` returned, usually in another process.
    nb::tuple run_jobs(const std::vector<Job>& jobs, const std::vector<nb::bytes>& siblings) const {
        Listing listing;
        const auto sidecar_finder = std::make_shared<SidecarFinder>(jobs.size());
        std::map<std::size_t, std::shared_ptr<const SiblingInputs>> unpacked;
        for (const auto& [input, output, destination, container, list_index, same_stem_outputs, size] :
             jobs) {
            ListedFile& file = listing.files.emplace_back(ListedFile{{input, output}, destination, size});
            if (container) file.container = static_cast<Container>(*container);
            file.same_stem_outputs.assign(same_stem_outputs.begin(), same_stem_outputs.end());
            file.sidecar_finder = sidecar_finder;
            if (!list_index) continue;
            std::shared_ptr<const SiblingInputs>& list = unpacked[*list_index];
            const nb::bytes& text = siblings.at(*list_index);
            if (!list)
                list =
                    std::make_shared<const SiblingInputs>(SiblingInputs::unpack({text.c_str(), text.size()}));
            file.siblings = list;
        }
        return to_python(
            without_gil([&] { return run_batch_chunk(pipeline_, std::move(listing), options_); }));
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
