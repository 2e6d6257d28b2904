// Reads the convolution kernels that a pipeline's text names by their files.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "steps/step.hpp"

namespace pixweld {

/// The matrix in the text file that `name` names, with the file's absolute path as its `text`. This is the
/// parser's KernelReader. Throws a ParseError.
Literal read_kernel(const StepDefinition& step, const Literal& name);

/// The absolute paths of the files that the steps' kernels were read from.
std::vector<std::filesystem::path> kernel_files(std::span<const Step> steps);

}  // namespace pixweld
