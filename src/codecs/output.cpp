#include "codecs/output.hpp"

#include <vector>

namespace pixweld {

Output::Output(std::filesystem::path path, bool piped, platform::Watch watch, Sink sink)
    : path_(std::move(path)), sink_(std::move(sink)) {
    if (!piped) return;
    pipe_.emplace(path_, std::move(watch));
    sink_ = [this](std::span<const std::byte> bytes) { pipe_->write(bytes); };
}

void Output::append(std::span<const std::byte> bytes) {
    sink_ ? sink_(bytes) : file().write(file().size(), bytes);
}

platform::NewFile& Output::file() {
    if (file_) return *file_;
    if (sink_) return file_.emplace(platform::scratch_path());
    std::error_code error;
    std::filesystem::create_directories(path_.parent_path(), error);
    if (error) throw FileError("cannot create the output's folder: " + error.message());
    return file_.emplace(path_);
}

Output& Output::add_sidecar(std::filesystem::path path) {
    Output& sidecar = *sidecars_.emplace_back(std::make_unique<Output>(std::move(path), false, nullptr));
    sidecar.is_sidecar_ = true;
    return sidecar;
}

void Output::commit() {
    if (is_sidecar_) return;
    if (last_check_) last_check_();
    for (const std::filesystem::path& path : removed_) std::filesystem::remove(path);
    for (const std::unique_ptr<Output>& sidecar : sidecars_) sidecar->file().commit();
    if (!sink_) return file().commit();
    // The reader of a named pipe waits for it to be opened, even if nothing is written.
    sink_({});
    if (!file_) return;
    std::vector<std::byte> piece(1 << 20);
    std::uint64_t offset = 0;
    while (const std::size_t count = file_->read(offset, piece)) {
        sink_({piece.data(), count});
        offset += count;
    }
}

void Output::check() {
    if (pipe_) pipe_->check();
}

}  // namespace pixweld
