// One call of a pipeline on arrays. The Python side allocates each result, with the array's own library.
#include <algorithm>

#include "arrays.hpp"
#include "core/fork_safety.hpp"
#include "meanings.hpp"
#include "module.hpp"
#include "runtime/pipeline_access.hpp"
#include "runtime/tasks.hpp"
#include "steps/lowering.hpp"

namespace pixweld::python {
namespace {

using ResultMask = nb::ndarray<std::uint8_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

/// An image with a mask or an odd depth, which goes apart from the others of its call.
struct RoutedImage {
    std::size_t number;  ///< Among the call's inputs and outputs.
    ArrayRoute route;
    std::optional<Mask> mask;
    std::optional<ResultMask> result_mask;
};

class Call {
public:
    Call(const Pipeline& pipeline, const Keywords& keywords) : pipeline_(pipeline), keywords_(keywords) {}

    /// Gives the shape and the type of its result, or None if the array must be copied first.
    nb::object add_input(const Array& array) { return add_frames(array, known_frames_of(array, keywords_)); }

    /// The same for an array that remembers its meaning.
    nb::object add_known_input(const Array& array, const Meaning& meaning, const std::optional<Mask>& mask) {
        return add_frames(array, known_frames_of(array, meaning, mask, keywords_));
    }

    /// For the latest input. Returns false if the result cannot be written straight into the array.
    bool add_output(const Array& array) {
        const SampleType element = element_of(array);
        // A step's own type is only a default, so an array for the result names the type, as dtype would.
        if (element != result_.value().element && !keywords_.common.type && !keywords_.out_format &&
            result_type_of(PipelineAccess::steps(pipeline_))) {
            Keywords named = keywords_;
            named.common.type = element;
            plan_result(named);
        }
        if (!add(array, fitted_to(*result_, shape_of(array), element), outputs_)) return false;
        if (route_ && array.size() != 0)
            routed_.push_back({outputs_.size() - 1, std::move(*route_), input_.mask});
        return true;
    }

    /// For the latest output: what it will mean, and the shape of its mask. A batch has no meaning, nor has
    /// a format that an ImageArray could not describe.
    std::pair<std::optional<Meaning>, std::optional<Dimensions>> describe_result() {
        const Frames& result = result_.value();
        const Format& format = result.format;
        if (result.batched || format.packing != nullptr || format.order != ChannelOrder::rgb ||
            format.padding != Padding::none) {
            if (result_facts_.has_mask)
                note({"the result has no mask of valid pixels, as its format is not RGB"});
            return {};
        }
        return {meaning_of(result.format, result_facts_, result.channel_axis == 0),
                result_facts_.has_mask ? std::optional(Dimensions{result.size.height, result.size.width})
                                       : std::nullopt};
    }

    /// For the latest output, in the shape that `describe_result` gave.
    void add_result_mask(const ResultMask& mask) {
        if (mask.size() != 0) routed_.back().result_mask = mask;
    }

    /// Gives the warnings.
    nb::list run(std::uintptr_t stream, bool may_overlap) const {
        {
            const Unlocked unlocked;
            if (may_overlap) check_apart(inputs_, outputs_);
            const RunOptions options{keywords_.common.device, keywords_.common.threads,
                                     reinterpret_cast<void*>(stream)};
            routed_.empty() ? pipeline_.run(inputs_, outputs_, options) : run_with_routes(options);
        }
        return messages_of(warnings_);
    }

private:
    nb::object add_frames(const Array& array, KnownFrames input) {
        input_ = std::move(input);
        plan_result(keywords_);
        if (!add(array, input_.frames, inputs_)) return nb::none();
        return nb::make_tuple(result_->shape, dtype_name(result_->element));
    }

    /// For the latest input.
    void plan_result(const Keywords& keywords) {
        if (input_.remembers_channels_first && !keywords.channels_first && !keywords.out_format) {
            Keywords as_input = keywords;
            as_input.channels_first = true;
            return plan_result(as_input);
        }
        if (input_.facts.need_route()) return plan_route(keywords);
        route_.reset();
        result_facts_ = {};
        result_ = result_of(pipeline_, input_.frames, keywords);
        note(pipeline_.warnings(input_.frames.format, result_->format));
    }

    /// A route ends in the input's own layout, from which the result is converted to `out_format`.
    void plan_route(const Keywords& keywords) {
        const Frames& frames = input_.frames;
        const std::optional<Format>& named = keywords.out_format;
        const Pipeline& steps =
            PipelineAccess::for_formats(pipeline_, frames.format, named.value_or(frames.format));
        FileOptions options = keywords.common;
        if (named) options.type = named->packing != nullptr ? SampleType::f32 : named->type;
        note(route_.emplace(steps, frames.size, frames.format, input_.facts, options).warnings());
        Format format = route_->result_format();
        result_facts_ = route_->result_facts();
        if (named) {
            const Pipeline& copy = made_once([] { return Pipeline(); });
            format = result_format(copy, format, keywords);
            note(copy.warnings(route_->result_format(), format));
            result_facts_.nodata_pixel.clear();
        }
        result_ = result_in(format, steps.output_size(frames.size), frames, keywords);
    }

    void note(const std::vector<std::string>& warnings) {
        for (const std::string& warning : warnings) {
            if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
        }
    }

    void run_with_routes(const RunOptions& options) const {
        std::vector<ConstView> inputs;
        std::vector<View> outputs;
        auto next = routed_.begin();
        for (std::size_t n = 0; n < inputs_.size(); ++n) {
            if (next != routed_.end() && next->number == n) {
                ++next;
                continue;
            }
            inputs.push_back(inputs_[n]);
            outputs.push_back(outputs_.at(n));
        }
        pipeline_.run(inputs, outputs, options);
        for (const auto& [number, route, mask, result_mask] : routed_) {
            route.run(inputs_[number], mask ? mask->data() : nullptr, outputs_[number],
                      result_mask ? result_mask->data() : nullptr, options);
        }
    }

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
    std::vector<RoutedImage> routed_;
    std::optional<int> gpu_;
    std::vector<std::string> warnings_;

    // These describe the latest input.
    KnownFrames input_{};
    std::optional<ArrayRoute> route_;
    std::optional<Frames> result_;
    SampleFacts result_facts_;
};

}  // namespace

void bind_calls(nb::module_& module) {
    nb::class_<Call>(module, "Call")
        .def(nb::init<const Pipeline&, const Keywords&>())
        .def("add_input", &Call::add_input)
        .def("add_known_input", &Call::add_known_input, nb::arg(), nb::arg(), nb::arg().none())
        .def("describe_result", &Call::describe_result)
        .def("add_result_mask", &Call::add_result_mask, nb::arg().noconvert())
        .def("add_output", &Call::add_output)
        .def("run", &Call::run);
}

}  // namespace pixweld::python
