// `_native.Call` is one call of a pipeline on arrays. The Python side adds an input, allocates its result
// with the input's own array library, adds that as the output, and so on for each array. Then it calls `run`.
#include <algorithm>

#include "arrays.hpp"
#include "core/fork_safety.hpp"
#include "files/facade/array_formats.hpp"
#include "metadata.hpp"
#include "module.hpp"
#include "runtime/pipeline_access.hpp"
#include "runtime/tasks.hpp"

namespace pixweld::python {
namespace {

using ResultMask = nb::ndarray<std::uint8_t, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

/// An image with a mask or a non-standard white. It runs through an ArrayPlan, apart from the call's other
/// images.
struct ArrayPlanImage {
    std::size_t index;  ///< Its index in the call's inputs and outputs.
    ArrayPlan array_plan;
    std::optional<Mask> mask;
    std::optional<ResultMask> result_mask;
};

class Call {
public:
    Call(const Pipeline& pipeline, const Keywords& keywords) : pipeline_(pipeline), keywords_(keywords) {}

    /// Returns the shape and dtype of the array's result, or None if the array must be copied first.
    nb::object add_input(const Array& array) {
        return add_interpreted_input(array, interpret_input(array, keywords_));
    }

    /// Like `add_input`, for an ImageArray with its metadata and mask.
    nb::object add_input_with_metadata(const Array& array, const Metadata& metadata,
                                       const std::optional<Mask>& mask) {
        return add_interpreted_input(array, interpret_input(array, metadata, mask, keywords_));
    }

    /// Adds the output for the latest input. Returns false if the result cannot be written straight into the
    /// array.
    bool add_output(const Array& array) {
        const SampleType element = element_type_of(array);
        // The type that a step chooses is only a default, so the output array's type overrides it, as dtype=
        // would.
        if (element != result_.value().element && !keywords_.common.type && !keywords_.out_format &&
            steps_choose_sample_type(pipeline_)) {
            Keywords named = keywords_;
            named.common.type = element;
            plan_result(named);
        }
        if (!add_views(array, layout_in_output(*result_, shape_of(array), element), outputs_)) return false;
        if (array_plan_ && array.size() != 0)
            array_plan_images_.push_back({outputs_.size() - 1, std::move(*array_plan_), input_.mask});
        return true;
    }

    /// The metadata of the latest output, and the shape of its mask if it has one. There is no metadata for a
    /// batch, or for a format that an ImageArray cannot describe.
    std::pair<std::optional<Metadata>, std::optional<Dimensions>> describe_result() {
        const ArrayLayout& result = result_.value();
        const Format& format = result.format;
        if (result.batched || format.packing != nullptr || format.order != ChannelOrder::rgb ||
            format.padding != Padding::none) {
            if (result_sample_info_.has_mask)
                add_warnings({"the result has no mask of valid pixels, as its format is not RGB"});
            return {};
        }
        return {metadata_of(result.format, result_sample_info_, result.channel_axis == 0),
                result_sample_info_.has_mask
                    ? std::optional(Dimensions{result.size.height, result.size.width})
                    : std::nullopt};
    }

    /// Adds the buffer that receives the latest output's mask. It has the shape that `describe_result`
    /// returned.
    void add_result_mask(const ResultMask& mask) {
        if (mask.size() != 0) array_plan_images_.back().result_mask = mask;
    }

    /// Runs the pipeline on all images with the GIL released, and returns the warnings. Set `may_overlap` if
    /// the user supplied the outputs, which must then be checked against the other images.
    nb::list run(std::uintptr_t stream, bool may_overlap) const {
        {
            const GilRelease gil_release;
            if (may_overlap) check_batch_overlaps(inputs_, outputs_);
            const RunOptions options{keywords_.common.device, keywords_.common.threads,
                                     reinterpret_cast<void*>(stream)};
            array_plan_images_.empty() ? pipeline_.run(inputs_, outputs_, options)
                                       : run_with_array_plans(options);
        }
        return python_messages(warnings_);
    }

private:
    nb::object add_interpreted_input(const Array& array, InputArray input) {
        input_ = std::move(input);
        plan_result(keywords_);
        if (!add_views(array, input_.layout, inputs_)) return nb::none();
        return nb::make_tuple(result_->shape, dtype_name(result_->element));
    }

    /// Works out the result of the latest input, and whether that input needs an ArrayPlan.
    void plan_result(const Keywords& keywords) {
        if (input_.was_read_channels_first && !keywords.channels_first && !keywords.out_format) {
            Keywords as_input = keywords;
            as_input.channels_first = true;
            return plan_result(as_input);
        }
        if (input_.sample_info.needs_sample_plan()) return make_array_plan(keywords);
        array_plan_.reset();
        result_sample_info_ = {};
        result_ = result_layout(pipeline_, input_.layout, keywords);
        add_warnings(pipeline_.warnings(input_.layout.format, result_->format));
    }

    /// An ArrayPlan's result has the input's own layout, and is then converted to `out_format`.
    void make_array_plan(const Keywords& keywords) {
        const ArrayLayout& layout = input_.layout;
        const std::optional<Format>& named = keywords.out_format;
        const Pipeline& steps =
            PipelineAccess::for_formats(pipeline_, layout.format, named.value_or(layout.format));
        FileOptions options = keywords.common;
        if (named) options.type = named->packing != nullptr ? SampleType::f32 : named->type;
        add_warnings(
            array_plan_.emplace(steps, layout.size, layout.format, input_.sample_info, options).warnings());
        Format format = array_plan_->result_format();
        result_sample_info_ = array_plan_->result_sample_info();
        if (named) {
            const Pipeline& copy = fork_safe_static([] { return Pipeline(); });
            format = result_format(copy, format, keywords);
            add_warnings(copy.warnings(array_plan_->result_format(), format));
            result_sample_info_.nodata_pixel.clear();
        }
        result_ = result_layout_for(format, steps.output_size(layout.size), layout, keywords);
    }

    void add_warnings(const std::vector<std::string>& warnings) {
        for (const std::string& warning : warnings) {
            if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
        }
    }

    /// Runs the ordinary images as one batch, and then each image that has an ArrayPlan.
    void run_with_array_plans(const RunOptions& options) const {
        std::vector<ConstView> inputs;
        std::vector<View> outputs;
        auto next = array_plan_images_.begin();
        for (std::size_t n = 0; n < inputs_.size(); ++n) {
            if (next != array_plan_images_.end() && next->index == n) {
                ++next;
                continue;
            }
            inputs.push_back(inputs_[n]);
            outputs.push_back(outputs_.at(n));
        }
        pipeline_.run(inputs, outputs, options);
        for (const auto& [index, array_plan, mask, result_mask] : array_plan_images_) {
            array_plan.run(inputs_[index], mask ? mask->data() : nullptr, outputs_[index],
                           result_mask ? result_mask->data() : nullptr, options);
        }
    }

    /// Appends the views of the array's images to `all`. Returns false if the array must be copied first.
    template <class Views>
    bool add_views(const Array& array, const ArrayLayout& layout, Views& all) {
        if (memory_of(array) == Memory::device) {
            if (gpu_.value_or(array.device_id()) != array.device_id())
                throw UsageError("the arrays of one call must be on one GPU");
            gpu_ = array.device_id();
        }
        const std::optional<std::vector<View>> views = views_of(array, layout);
        if (!views) return false;
        all.insert(all.end(), views->begin(), views->end());
        arrays_.push_back(array);
        return true;
    }

    Pipeline pipeline_;
    Keywords keywords_;
    std::vector<Array> arrays_;  ///< These references keep the pixels alive while the GIL is released.
    std::vector<ConstView> inputs_;
    std::vector<View> outputs_;
    std::vector<ArrayPlanImage> array_plan_images_;
    std::optional<int> gpu_;
    std::vector<std::string> warnings_;

    // These describe the latest input.
    InputArray input_{};
    std::optional<ArrayPlan> array_plan_;
    std::optional<ArrayLayout> result_;
    SampleInfo result_sample_info_;
};

}  // namespace

void bind_calls(nb::module_& module) {
    nb::class_<Call>(module, "Call")
        .def(nb::init<const Pipeline&, const Keywords&>())
        .def("add_input", &Call::add_input)
        .def("add_input_with_metadata", &Call::add_input_with_metadata, nb::arg(), nb::arg(),
             nb::arg().none())
        .def("describe_result", &Call::describe_result)
        .def("add_result_mask", &Call::add_result_mask, nb::arg().noconvert())
        .def("add_output", &Call::add_output)
        .def("run", &Call::run);
}

}  // namespace pixweld::python
