// Some of the GPU rows' workloads, written with the kernel library instead of a Pipeline.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <vector>

#include "pixweld/image.hpp"

namespace bench {

/// Queues the work on `stream`. The images must have no padding.
using LibraryCall = void (*)(const pixweld::ConstView& input, const pixweld::View& output,
                             cudaStream_t stream);

struct LibraryRow {
    std::string workload;  ///< The name of the row that does the same with a Pipeline.
    std::string form;      ///< The suffix of this row's name. It is empty for the library's own `run`.
    LibraryCall call;
};

std::vector<LibraryRow> library_rows();

}  // namespace bench
