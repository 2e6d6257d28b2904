// What a pipeline makes of one file, worked out from its headers.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "codecs/codec.hpp"
#include "plan/plan.hpp"

namespace pixweld {

struct Conversion {
    /// Throws an Error if the file cannot be read, or does not suit the pipeline or the options.
    Conversion(const Pipeline& pipeline, const std::filesystem::path& input, const FileOptions& options);

    std::unique_ptr<Reader> reader;
    std::vector<const Plan*> plans;  ///< For each page. They belong to the pipeline.
    std::vector<Page> outputs;
    std::vector<std::string> warnings;
    std::int64_t pixels = 0;
};

}  // namespace pixweld
