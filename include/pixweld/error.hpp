// The exceptions that pixweld throws. Every message says what is wrong, where, and if possible what to do.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "pixweld/export.h"

namespace pixweld {

/// The base class of pixweld's exceptions.
class PIXWELD_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The request is invalid. Nothing was written.
class PIXWELD_API UsageError : public Error {
public:
    using Error::Error;
};

/// A mistake in the text of a pipeline.
class PIXWELD_API PipelineError : public UsageError {
public:
    PipelineError(const std::string& message, std::size_t column) : UsageError(message), column_(column) {}

    /// The position of the mistake in the text, in characters, counted from 1.
    std::size_t column() const { return column_; }

private:
    std::size_t column_;
};

/// A file cannot be read or written, is damaged, or is of a kind that is not supported.
class PIXWELD_API FileError : public Error {
public:
    using Error::Error;
};

/// There is no usable GPU, or the GPU failed.
class PIXWELD_API DeviceError : public Error {
public:
    using Error::Error;
};

}  // namespace pixweld
