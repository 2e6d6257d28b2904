// The parts of pixweld._native, which _native.pyi describes. Only the Python package uses it.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "frames.hpp"

namespace pixweld::python {

namespace nb = nanobind;

void bind_calls(nb::module_& module);
void bind_chunks(nb::module_& module);
void bind_files(nb::module_& module);

/// Lets other threads run Python while it lives.
class Unlocked {
public:
    Unlocked() = default;
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;
    ~Unlocked();

private:
    PyThreadState* state_ = PyEval_SaveThread();
};

/// A message may quote a file's name or content, which need not be UTF-8.
nb::object message_of(std::string_view marked);
nb::list messages_of(const std::vector<std::string>& texts);

}  // namespace pixweld::python
