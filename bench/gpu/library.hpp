// Some of the GPU rows' work, written with the kernel library.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <vector>

#include "pixweld/image.hpp"

namespace bench {

/// The images have no padding.
using LibraryCall = void (*)(const pixweld::ConstView& input, const pixweld::View& output,
                             cudaStream_t stream);

struct LibraryRow {
    std::string workload;  ///< The row that does the same with a pipeline.
    std::string form;      ///< Empty for the whole-chain helper.
    LibraryCall call;
};

std::vector<LibraryRow> library_rows();

}  // namespace bench
