// What pixweld throws. Every message says what is wrong, where, and if possible what to do.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "pixweld/export.h"

namespace pixweld {

class PIXWELD_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The request is wrong, and nothing was written.
class PIXWELD_API UsageError : public Error {
public:
    using Error::Error;
};

/// A mistake in the text of a pipeline.
class PIXWELD_API PipelineError : public UsageError {
public:
    PipelineError(const std::string& message, std::size_t column) : UsageError(message), column_(column) {}

    /// In characters from the start of the text, from 1.
    std::size_t column() const { return column_; }

private:
    std::size_t column_;
};

/// A file cannot be read or written, is damaged, or is of a kind that is not supported.
class PIXWELD_API FileError : public Error {
public:
    using Error::Error;
};

/// There is no usable GPU, or it failed.
class PIXWELD_API DeviceError : public Error {
public:
    using Error::Error;
};

}  // namespace pixweld
