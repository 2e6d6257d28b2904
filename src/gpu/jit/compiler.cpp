#include "gpu/jit/compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>

#include "core/trace.hpp"
#include "pixweld/error.hpp"
#include "platform/cuda_libraries.hpp"
#include "platform/system.hpp"

namespace pixweld::cuda {
namespace {

constexpr int oldest_major = 12;

int major_of(int version) { return version / 1000; }
int minor_of(int version) { return version % 1000 / 10; }
std::string dotted(int version) { return fmt::format("{}.{}", major_of(version), minor_of(version)); }

std::string how_to_install(int driver_version) {
    const int major = major_of(driver_version);
    return fmt::format(
        "install the CUDA toolkit {} or run `pip install {}`, or set PIXWELD_NVRTC to a {}", major,
        major == 12 ? "nvidia-cuda-nvrtc-cu12" : fmt::format("'nvidia-cuda-nvrtc=={}.*'", major),
        platform::library_file_name("nvrtc", major));
}

std::vector<std::string> options_for(Target target) {
    std::vector<std::string> options = {
        fmt::format("--gpu-architecture={}_{}", target.is_ptx ? "compute" : "sm", target.architecture),
        "--std=c++20", "--fmad=false",
        // Without this, NVRTC takes some generic lambdas in device functions for host code.
        "--device-as-default-execution-space"};
    if (!target.is_ptx) options.emplace_back("--ptxas-options=--verbose");
    return options;
}

}  // namespace

Target CompilerIdentity::target_for(int compute_capability) const {
    const auto later = std::ranges::upper_bound(architectures, compute_capability);
    if (later != architectures.begin()) {
        const Target target{*(later - 1), *(later - 1) != compute_capability};
        // Unlike a cubin, PTX from a newer minor version than the driver's does not load.
        if (!target.is_ptx || version <= driver_version) return target;
    }
    throw DeviceError(fmt::format(
        "no usable GPU: NVRTC {} cannot compile for compute capability {:.1f} under a driver for CUDA {}; "
        "install the NVRTC of the driver's version",
        dotted(version), compute_capability / 10.0, dotted(driver_version)));
}

std::string CompilerIdentity::key(const std::string& source, Target target) const {
    return fmt::format("{}\nNVRTC {} of {} bytes\n{}\n{}", kernel_headers_digest(), dotted(version),
                       file_size, fmt::join(options_for(target), " "), source);
}

/// A driver runs the cubins of its own major version and of earlier ones.
std::vector<std::string> compiler_names(int driver_version) {
    if (const auto chosen = platform::environment("PIXWELD_NVRTC")) return {*chosen};
    std::vector<std::string> names;
    for (int major = major_of(driver_version); major >= oldest_major; --major)
        std::ranges::move(platform::nvrtc_names(major), std::back_inserter(names));
    // The next major version cannot be used, but finding it lets the error say why there is no usable GPU.
    std::ranges::move(platform::nvrtc_names(major_of(driver_version) + 1), std::back_inserter(names));
    return names;
}

class Compiler::Functions {
    platform::Library library_;

    template <class Function>
    Function* find(const char* name) const {
        if (void* symbol = library_.symbol(name)) return reinterpret_cast<Function*>(symbol);
        throw DeviceError(fmt::format("no usable GPU: NVRTC has no {}", name));
    }

public:
    explicit Functions(platform::Library library) : library_(std::move(library)) {}

#define PIXWELD_FIND(member, symbol) decltype(symbol)* const member = find<decltype(symbol)>(#symbol)
    PIXWELD_FIND(error_string, nvrtcGetErrorString);
    PIXWELD_FIND(version, nvrtcVersion);
    PIXWELD_FIND(architecture_count, nvrtcGetNumSupportedArchs);
    PIXWELD_FIND(architectures, nvrtcGetSupportedArchs);
    PIXWELD_FIND(create, nvrtcCreateProgram);
    PIXWELD_FIND(destroy, nvrtcDestroyProgram);
    PIXWELD_FIND(compile, nvrtcCompileProgram);
    PIXWELD_FIND(log_size, nvrtcGetProgramLogSize);
    PIXWELD_FIND(log, nvrtcGetProgramLog);
    PIXWELD_FIND(cubin_size, nvrtcGetCUBINSize);
    PIXWELD_FIND(cubin, nvrtcGetCUBIN);
    PIXWELD_FIND(ptx_size, nvrtcGetPTXSize);
    PIXWELD_FIND(ptx, nvrtcGetPTX);
#undef PIXWELD_FIND

    void check(nvrtcResult result, std::string_view detail = {}) const {
        if (result == NVRTC_SUCCESS) return;
        throw DeviceError(
            fmt::format("NVRTC could not compile a kernel: {} {}", error_string(result), detail));
    }
};

Compiler::Compiler(int driver_version) : identity_{driver_version} {
    platform::Library library(compiler_names(driver_version));
    if (!library) {
        throw DeviceError(
            fmt::format("no usable GPU: NVRTC, which compiles the kernels, is not installed ({}); {}",
                        library.error(), how_to_install(driver_version)));
    }
    nvrtc_ = std::make_unique<const Functions>(std::move(library));
    file_ = platform::binary_containing(reinterpret_cast<const void*>(nvrtc_->version));
    std::error_code ignored;
    identity_.file_size = std::filesystem::file_size(file_, ignored);

    int major = 0;
    int minor = 0;
    nvrtc_->check(nvrtc_->version(&major, &minor));
    identity_.version = 1000 * major + 10 * minor;
    if (major < oldest_major || major > major_of(driver_version)) {
        throw DeviceError(fmt::format(
            "no usable GPU: NVRTC {} ({}) is too {}; {}", dotted(identity_.version), file_.string(),
            major < oldest_major ? "old"
                                 : "new for the NVIDIA driver, which is for CUDA " + dotted(driver_version),
            how_to_install(driver_version)));
    }
    int count = 0;
    nvrtc_->check(nvrtc_->architecture_count(&count));
    identity_.architectures.resize(count);
    nvrtc_->check(nvrtc_->architectures(identity_.architectures.data()));
}

Compiler::~Compiler() = default;

Compiled Compiler::compile(const std::string& source, Target target) const {
    const TraceRange range("compile");
    // NVRTC 13.0 looks for its builtins library only on the loader's path, but accepts one that is already
    // loaded.
    std::call_once(loaded_builtins_, [this] {
        const platform::Library builtins(
            platform::nvrtc_builtins_names(file_, major_of(identity_.version), minor_of(identity_.version)));
    });
    const Functions& library = *nvrtc_;
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const Header& header : kernel_headers()) {
        names.push_back(header.name);
        texts.push_back(header.text);
    }
    nvrtcProgram program = nullptr;
    library.check(library.create(&program, source.c_str(), "pixweld_kernel.cu",
                                 static_cast<int>(names.size()), texts.data(), names.data()));
    const std::unique_ptr<nvrtcProgram, decltype(library.destroy)> owner(&program, library.destroy);

    const std::vector<std::string> options = options_for(target);
    std::vector<const char*> arguments;
    arguments.reserve(options.size());
    for (const std::string& option : options) arguments.push_back(option.c_str());
    const nvrtcResult outcome =
        library.compile(program, static_cast<int>(arguments.size()), arguments.data());

    Compiled result;
    std::size_t size = 0;
    library.check(library.log_size(program, &size));
    result.log.resize(size);
    library.check(library.log(program, result.log.data()));
    std::erase(result.log, '\0');
    library.check(outcome, result.log);

    library.check((target.is_ptx ? library.ptx_size : library.cubin_size)(program, &size));
    result.code.resize(size);
    library.check((target.is_ptx ? library.ptx : library.cubin)(program, result.code.data()));
    return result;
}

}  // namespace pixweld::cuda
