// A generated kernel is a few lines of source around one type name, which is built from the templates of the
// kernel library (pixweld/device). These functions write the parts of that name that several engines share.
//
// The text is also the key of the kernel caches, so it holds no number that can be passed at run time.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/plan/engine.hpp"
#include "gpu/plan/stages.hpp"

namespace pixweld {

/// The name of the `__global__` function in every generated source.
inline constexpr const char* kernel_entry_point = "pixweld_kernel";

/// The whole source of the kernel that Engine::type_name has named.
std::string kernel_source(const std::string& type_name);

std::string sample_type_name(SampleType type);
std::string interleaved_type_name(SampleType type, int channels);

/// The format of a frame with `channels`, of which a kernel takes at most `taken` at a time.
std::string frame_type_name(SampleType type, int channels, Arrangement arrangement, int taken = max_channels);

/// The template that holds a launch's jobs, without its argument.
std::string_view jobs_template_name(JobStorage storage);

/// The pointwise operations of `chain` from `begin` to `end`.
std::string pointwise_type_name(const OpChain& chain, std::size_t begin, std::size_t end);

std::vector<std::string> stage_type_names(const OpChain& chain, const StageOptions& options);

/// The template arguments in which the sliding-window, tile and separable engines differ.
struct StagedEngineName {
    std::string_view name;
    int widening;
    StageOptions options;
    std::string shape;
};

/// The whole type of a kernel of one of those engines.
std::string staged_type_name(const StagedEngineName& engine, const OpChain& chain, JobStorage storage);

}  // namespace pixweld
