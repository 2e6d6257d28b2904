// The module's entry point, the translation of exceptions, and the bindings of Pipeline and Keywords.
#include "module.hpp"

#include <nanobind/stl/map.h>

#include <thread>

#include "core/spelling.hpp"
#include "runtime/device_policy.hpp"
#include "spelling.hpp"

namespace pixweld::python {
namespace {

/// Sets Python's pending exception to an instance of the class `kind` of _errors.py.
template <class... Details>
void raise_error(const char* kind, const Error& error, Details... details) {
    const nb::object type = nb::module_::import_("pixweld._errors").attr(kind);
    PyErr_SetObject(type.ptr(), type(python_message(error.what()), details...).ptr());
}

void translate_error(const std::exception_ptr& failure, void* /*payload*/) {
    try {
        std::rethrow_exception(failure);
    } catch (const PipelineError& error) {
        raise_error("PipelineError", error, error.column());
    } catch (const UsageError& error) {
        raise_error("UsageError", error);
    } catch (const FileError& error) {
        raise_error("FileError", error);
    } catch (const DeviceError& error) {
        raise_error("DeviceError", error);
    } catch (const Error& error) {
        raise_error("Error", error);
    }
}

std::string_view text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

void bind_pipeline(nb::module_& module) {
    nb::class_<Pipeline>(module, "Pipeline")
        .def("__init__", [](Pipeline* self, const nb::bytes& text) { new (self) Pipeline(text_of(text)); })
        .def("then", [](const Pipeline& first, const Pipeline& second) { return first | second; })
        .def("text", &Pipeline::text);
}

void bind_keywords(nb::module_& module) {
    nb::class_<KeywordSpeller>(module, "KeywordSpeller")
        .def(nb::init<const std::map<std::string, std::string>&>());
    nb::class_<Keywords>(module, "Keywords")
        .def("__init__",
             [](Keywords* self, const KeywordSpeller& speller) {
                 new (self) Keywords{.common = {.spell_option = speller}};
             })
        .def("set", [](Keywords& self, const std::string& name,
                       const nb::bytes& value) { self.common.set(name, text_of(value)); })
        .def("set_layout",
             [](Keywords& self, const std::optional<std::string>& format,
                const std::optional<std::string>& out_format, std::optional<std::array<std::int64_t, 2>> size,
                std::optional<bool> channels_first, bool batch, std::optional<std::int64_t> white) {
                 if (format) self.format = Format::named(*format);
                 if (out_format) self.out_format = Format::named(*out_format);
                 if (size) self.size = {size->front(), size->back()};
                 self.channels_first = channels_first;
                 self.batch = batch;
                 self.white = white;
             });
}

void wait_for_stream(int gpu, std::uintptr_t stream) {
    pixweld::wait_for_stream(gpu, reinterpret_cast<void*>(stream));
}

}  // namespace

GilRelease::~GilRelease() {
    try {
        PyEval_RestoreThread(state_);
    } catch (...) {
        // Python is exiting, and ends its daemon threads by unwinding them. Unwinding out of a destructor
        // would abort the process, so this thread sleeps until the process ends.
        while (true) std::this_thread::sleep_for(std::chrono::hours(1));
    }
}

nb::object python_message(std::string_view marked) {
    std::string text(marked);
    // The functions for files spell the options in their messages themselves, so an option that is still only
    // marked comes from a call on arrays.
    if (has_marked_option(text)) {
        const nb::object speller = nb::module_::import_("pixweld._keywords").attr("call_speller")();
        text = spelled(text, nb::cast<KeywordSpeller>(speller));
    }
    PyObject* message = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace");
    if (message == nullptr) throw nb::python_error();
    return nb::steal(message);
}

nb::list python_messages(const std::vector<std::string>& texts) {
    nb::list messages;
    for (const std::string& text : texts) messages.append(python_message(text));
    return messages;
}

}  // namespace pixweld::python

NB_MODULE(_native, module) {
    using namespace pixweld::python;
    // Daemon threads and other libraries' caches may still hold pipelines at exit, which is not a leak.
    nb::set_leak_warnings(false);
    nb::register_exception_translator(translate_error);
    module.attr("version") = pixweld::version();
    module.def("wait_for_stream", wait_for_stream, nb::call_guard<GilRelease>());
    module.def("release_gpu_memory", pixweld::release_gpu_memory, nb::call_guard<GilRelease>());
    bind_pipeline(module);
    bind_keywords(module);
    bind_calls(module);
    bind_chunks(module);
    bind_files(module);
}
