#include "npp.hpp"

#include <dlfcn.h>

#include <array>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

template <class Function>
bool find(Function*& function, const std::string& library, const char* name) {
    for (const char* folder : {"", "/usr/local/cuda/lib64/"}) {
        for (const char* version : {".so.13", ".so.12"}) {
            if (void* handle = dlopen((folder + library + version).c_str(), RTLD_LAZY)) {
                function = reinterpret_cast<Function*>(dlsym(handle, name));
                return function != nullptr;
            }
        }
    }
    return false;
}

void check(int status) {
    if (status != 0) throw std::runtime_error("NPP returned status " + std::to_string(status));
}

}  // namespace

std::optional<Npp> Npp::open(cudaStream_t stream) {
    Npp npp;
    cudaDeviceProp gpu{};
    if (!find(npp.multiply_, "libnppial", "nppiMulC_8u_C3RSfs_Ctx") ||
        !find(npp.to_gray_, "libnppicc", "nppiColorToGray_8u_AC4C1R_Ctx") ||
        cudaGetDeviceProperties(&gpu, 0) != cudaSuccess) {
        return std::nullopt;
    }
    npp.context_ = {stream,
                    0,
                    gpu.multiProcessorCount,
                    gpu.maxThreadsPerMultiProcessor,
                    gpu.maxThreadsPerBlock,
                    gpu.sharedMemPerBlock,
                    gpu.major,
                    gpu.minor,
                    cudaStreamNonBlocking,
                    0};
    return npp;
}

void Npp::exposure(const pixweld::ConstView& input, const pixweld::View& output) const {
    // Times 3, and halved by the scale factor.
    constexpr std::array<unsigned char, 3> factors = {3, 3, 3};
    check(multiply_(input.data, static_cast<int>(input.pitch), factors.data(), output.data,
                    static_cast<int>(output.pitch),
                    {static_cast<int>(input.width), static_cast<int>(input.height)}, 1, context_));
}

void Npp::gray(const pixweld::ConstView& input, const pixweld::View& output) const {
    constexpr std::array weights = {0.114F, 0.587F, 0.299F};
    check(to_gray_(input.data, static_cast<int>(input.pitch), output.data, static_cast<int>(output.pitch),
                   {static_cast<int>(input.width), static_cast<int>(input.height)}, weights.data(),
                   context_));
}

}  // namespace bench
