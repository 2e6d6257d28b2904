// A compiler's record on disk has three lines: NVRTC's path, that file's stamp, and the numbers of its
// CompilerIdentity.
#include "gpu/jit/installed_compiler.hpp"

#include <fmt/format.h>

#include <atomic>
#include <iterator>
#include <optional>
#include <sstream>

#include "gpu/driver/driver.hpp"
#include "gpu/jit/disk_cache.hpp"
#include "platform/cuda_libraries.hpp"
#include "platform/system.hpp"

namespace pixweld::cuda {
namespace {

std::atomic<const Compiler*> loaded_compiler = nullptr;

std::optional<DiskCache> compiler_records() {
    constexpr std::uintmax_t limit = 1 << 20;
    if (const auto folder = platform::cache_folder()) return DiskCache(*folder / "compilers", limit);
    return std::nullopt;
}

/// The key of the record. It changes whenever the search might find another NVRTC.
std::string search_key() {
    std::string key = fmt::format("{}\n{}\n", driver().version, platform::loader_state());
    for (const std::string& name : compiler_names(driver().version))
        key += fmt::format("{} {}\n", name, platform::file_stamp(name));
    return key;
}

std::optional<CompilerIdentity> recorded_identity() {
    const std::optional<DiskCache> records = compiler_records();
    std::istringstream record(records ? records->load(search_key()).value_or("") : "");
    std::string file;
    std::string stamp;
    CompilerIdentity identity{driver().version};
    std::getline(std::getline(record, file), stamp) >> identity.version >> identity.file_size;
    if (!record || stamp.empty() || stamp != platform::file_stamp(file)) return std::nullopt;
    identity.architectures.assign(std::istream_iterator<int>(record), {});
    return identity;
}

const Compiler* load_and_record() {
    const auto* const loaded = new Compiler(driver().version);
    const CompilerIdentity& identity = loaded->identity();
    const std::string record =
        fmt::format("{}\n{}\n{} {} {}", loaded->file().string(), platform::file_stamp(loaded->file()),
                    identity.version, identity.file_size, fmt::join(identity.architectures, " "));
    if (const std::optional<DiskCache> records = compiler_records()) {
        if (const std::string key = search_key(); records->load(key) != record) records->store(key, record);
    }
    return loaded;
}

}  // namespace

const Compiler& compiler() {
    static const Compiler* const loaded = loaded_compiler = load_and_record();
    return *loaded;
}

const CompilerIdentity& compiler_identity() {
    if (const Compiler* loaded = loaded_compiler) return loaded->identity();
    static const auto* const recorded = new std::optional(recorded_identity());
    return *recorded ? **recorded : compiler().identity();
}

}  // namespace pixweld::cuda
