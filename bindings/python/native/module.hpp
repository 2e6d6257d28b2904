// What the source files of the extension module pixweld._native share. The module is private to the Python
// package, and _native.pyi must be kept in step with its bindings.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "array_layout.hpp"

namespace pixweld::python {

namespace nb = nanobind;

void bind_calls(nb::module_& module);
void bind_chunks(nb::module_& module);
void bind_files(nb::module_& module);

/// Releases the GIL for its lifetime. Unlike nanobind's own guard, it is safe in a daemon thread while Python
/// exits.
class GilRelease {
public:
    GilRelease() = default;
    GilRelease(const GilRelease&) = delete;
    GilRelease& operator=(const GilRelease&) = delete;
    ~GilRelease();

private:
    PyThreadState* state_ = PyEval_SaveThread();
};

/// Converts one of the library's messages to a Python str, with its options spelled as keywords. Invalid
/// UTF-8 is escaped, since a message may quote a file's name or content.
nb::object python_message(std::string_view marked);
nb::list python_messages(const std::vector<std::string>& texts);

}  // namespace pixweld::python
