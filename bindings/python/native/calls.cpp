// One call of a pipeline on arrays. The Python side allocates each result, with the array's own library.
#include <algorithm>

#include "arrays.hpp"
#include "module.hpp"
#include "pipeline/lowering.hpp"
#include "runtime/pipeline_access.hpp"
#include "runtime/tasks.hpp"

namespace pixweld::python {
namespace {

class Call {
public:
    Call(const Pipeline& pipeline, const Keywords& keywords) : pipeline_(pipeline), keywords_(keywords) {}

    /// Gives the shape and the type of its result, or None if the array must be copied first.
    nb::object add_input(const Array& array) {
        Frames frames = frames_of(shape_of(array), element_of(array), keywords_);
        Frames result = result_of(pipeline_, frames, keywords_);
        for (std::string& warning : pipeline_.warnings(frames.format, result.format)) {
            if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(std::move(warning));
        }
        if (!add(array, frames, inputs_)) return nb::none();
        input_ = std::move(frames);
        result_ = std::move(result);
        return nb::make_tuple(result_->shape, dtype_name(result_->element));
    }

    /// For the latest input. Returns false if the result cannot be written straight into the array.
    bool add_output(const Array& array) {
        const SampleType element = element_of(array);
        // A step's own type is only a default, so an array for the result names the type, as dtype would.
        if (element != result_.value().element && !keywords_.common.type && !keywords_.out_format &&
            result_type_of(PipelineAccess::steps(pipeline_))) {
            Keywords named = keywords_;
            named.common.type = element;
            result_ = result_of(pipeline_, input_.value(), named);
        }
        return add(array, fitted_to(*result_, shape_of(array), element), outputs_);
    }

    /// Gives the warnings.
    nb::list run(std::uintptr_t stream, bool may_overlap) const {
        {
            const Unlocked unlocked;
            if (may_overlap) check_apart(inputs_, outputs_);
            pipeline_.run(
                inputs_, outputs_,
                {keywords_.common.device, keywords_.common.threads, reinterpret_cast<void*>(stream)});
        }
        return messages_of(warnings_);
    }

private:
    template <class Views>
    bool add(const Array& array, const Frames& frames, Views& all) {
        if (memory_of(array) == Memory::device) {
            if (gpu_.value_or(array.device_id()) != array.device_id())
                throw UsageError("the arrays of one call must be on one GPU");
            gpu_ = array.device_id();
        }
        const std::optional<std::vector<View>> views = views_of(array, frames);
        if (!views) return false;
        all.insert(all.end(), views->begin(), views->end());
        arrays_.push_back(array);
        return true;
    }

    Pipeline pipeline_;
    Keywords keywords_;
    std::vector<Array> arrays_;  ///< They keep the pixels alive while other threads run Python.
    std::vector<ConstView> inputs_;
    std::vector<View> outputs_;
    std::optional<Frames> input_;  ///< The latest.
    std::optional<Frames> result_;
    std::optional<int> gpu_;
    std::vector<std::string> warnings_;
};

}  // namespace

void bind_calls(nb::module_& module) {
    nb::class_<Call>(module, "Call")
        .def(nb::init<const Pipeline&, const Keywords&>())
        .def("add_input", &Call::add_input)
        .def("add_output", &Call::add_output)
        .def("run", &Call::run);
}

}  // namespace pixweld::python
