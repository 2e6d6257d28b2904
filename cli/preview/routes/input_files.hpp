// The files that the preview was started on. The page refers to them by index only, so it cannot reach any
// other file. The list never changes, and any thread may use it.
#pragma once

#include "files/discover/listing.hpp"

namespace pixweld::cli {

class InputFiles {
public:
    /// Lists `input` as `run` would. Throws a UsageError, or a FileError if `input` is a single file that is
    /// not an image.
    InputFiles(const std::filesystem::path& input, const FileOptions& options);

    std::size_t size() const { return files_.size(); }

    /// The path relative to the input folder, or the base name of a single input file.
    std::string name(std::size_t file) const;

    bool is_folder() const { return is_folder_; }

    /// The output folder for the offered `run` command. It did not exist when the preview started. The name
    /// stays fixed, or a second run over the current folder would take the first run's results as inputs.
    const std::string& output() const { return output_; }

    /// The file as an entry for a batch of one. Throws a FileError if it cannot be read, or if a symbolic
    /// link has since redirected its name.
    ListedFile listed(std::size_t file) const;

    /// A string that changes when the file does.
    std::string stamp(std::size_t file) const;

private:
    /// The parts of a ListedFile that the preview needs.
    struct File {
        std::string input;
        std::string resolved;  ///< Where `input` led when the preview started.
        std::string output;
        std::string error;
        std::optional<Container> container;
    };

    std::filesystem::path input_;
    std::string output_;
    bool is_folder_;
    std::vector<File> files_;
};

}  // namespace pixweld::cli
