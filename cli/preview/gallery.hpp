// The files that a preview was started on. A page knows them by number, and can name no other.
#pragma once

#include "files/discover/listing.hpp"

namespace pixweld::cli {

class Gallery {
public:
    /// Lists `input` as `run` would. Throws a UsageError, or a FileError for a lone file that is no image.
    Gallery(const std::filesystem::path& input, const FileOptions& options);

    std::size_t size() const { return files_.size(); }

    /// From the folder, if it is in one.
    std::string name(std::size_t file) const;

    bool is_folder() const { return is_folder_; }

    /// Where a batch replaces nothing that was there at the start. It stays the same, or a second batch over
    /// the current folder would take the results of the first as inputs.
    const std::string& output() const { return output_; }

    /// For a batch of that file alone. Throws a FileError if it cannot be read, or if a link has since made
    /// its name lead elsewhere.
    ListedFile listed(std::size_t file) const;

    Input open(std::size_t file) const;

    /// Changes when the file does.
    std::string stamp(std::size_t file) const;

private:
    struct File {
        std::string input;
        std::string resolved;
        std::string output;
        std::string error;
    };

    std::filesystem::path input_;
    std::string output_;
    bool is_folder_;
    InputHints hints_;
    std::optional<Container> container_;
    std::vector<File> files_;
};

}  // namespace pixweld::cli
