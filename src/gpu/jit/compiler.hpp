// NVRTC, opened at run time, with the kernel library's headers built in.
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

/// Both are generated from include/pixweld/device by the build.
std::span<const Header> kernel_headers();
std::string_view kernel_headers_digest();

/// The code that a compilation makes.
struct Target {
    int architecture = 0;  ///< 90 for compute capability 9.0.
    bool is_ptx = false;   ///< The driver translates PTX for any GPU of that architecture or a later one.
};

struct Compiled {
    std::string code;  ///< A cubin, or PTX.
    std::string log;   ///< For a cubin, with the assembler's count of registers and spills.
};

/// What is known of one NVRTC under one driver. Versions are numbered as the driver does, with 12010
/// for 12.1.
struct CompilerIdentity {
    int driver_version = 0;
    int version = 0;
    std::uintmax_t file_size = 0;    ///< It tells patch releases apart, which have the same version.
    std::vector<int> architectures;  ///< In rising order.

    /// A cubin for a GPU that NVRTC knows, and otherwise PTX for the newest architecture before the GPU's.
    /// Throws a DeviceError if the driver could run neither.
    Target target_for(int compute_capability) const;

    /// Everything that decides what a compilation returns, as text.
    std::string key(const std::string& source, Target target) const;
};

/// The libraries to try for a driver of that version, best first.
std::vector<std::string> compiler_names(int driver_version);

/// It needs no GPU. Failures are DeviceErrors.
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
