// Compiles generated kernels with NVRTC, which is loaded at run time. The kernel library's headers are built
// into pixweld, so none need be installed. A Compiler is safe to use from many threads at once.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pixweld::cuda {

struct Header {
    const char* name;
    const char* text;
};

/// The kernel library's headers, and a hash of them. The build generates both from include/pixweld/device.
std::span<const Header> kernel_headers();
std::string_view kernel_headers_digest();

/// The kind of code to compile to.
struct Target {
    int architecture = 0;  ///< 90 for compute capability 9.0.
    bool is_ptx = false;   ///< The driver translates PTX for any GPU of that architecture or a later one.
};

struct Compiled {
    std::string code;  ///< A cubin, or PTX.
    std::string log;   ///< For a cubin, this includes the assembler's count of registers and spills.
};

/// What identifies one NVRTC under one driver. Versions are numbered as the driver numbers them: 12010 is
/// 12.1.
struct CompilerIdentity {
    int driver_version = 0;
    int version = 0;
    std::uintmax_t file_size = 0;    ///< Distinguishes patch releases, which report the same version.
    std::vector<int> architectures;  ///< The architectures that it supports, in ascending order.

    /// A cubin for a GPU that NVRTC knows, and otherwise PTX for the newest architecture before the GPU's.
    /// Throws a DeviceError if the driver could run neither.
    Target target_for(int compute_capability) const;

    /// The key for the disk cache: everything that determines the result of a compilation, as text.
    std::string key(const std::string& source, Target target) const;
};

/// The libraries to try for a driver of that version, best first.
std::vector<std::string> compiler_names(int driver_version);

/// One loaded NVRTC. It needs no GPU, and throws a DeviceError on any failure.
class Compiler {
public:
    /// Loads the NVRTC of the newest major version whose code a driver of `driver_version` can run.
    explicit Compiler(int driver_version);
    ~Compiler();

    const CompilerIdentity& identity() const { return identity_; }
    const std::filesystem::path& file() const { return file_; }

    Compiled compile(const std::string& source, Target target) const;

private:
    class Functions;

    std::unique_ptr<const Functions> nvrtc_;
    std::filesystem::path file_;
    CompilerIdentity identity_;
    mutable std::once_flag loaded_builtins_;
};

}  // namespace pixweld::cuda
