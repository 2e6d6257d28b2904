// Emulates NVRTC with the host's C++ compiler. A "cubin" or "PTX" from here is a CodeHeader followed by a
// shared library.
#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "calls.hpp"
#include "settings.hpp"

namespace {

namespace fs = std::filesystem;

struct Program {
    std::map<std::string, std::string> files;
    std::string log;
    std::string cubin;
    std::string ptx;
};

Program& program_of(nvrtcProgram handle) { return *reinterpret_cast<Program*>(handle); }

std::string contents(const fs::path& path) {
    return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

std::string for_shell(const std::string& word) {
    std::string result = "'";
    for (const char symbol : word) result += symbol == '\'' ? std::string("'\\''") : std::string(1, symbol);
    return result + "'";
}

nvrtcResult return_size(std::size_t value, std::size_t* size) {
    *size = value;
    return NVRTC_SUCCESS;
}

/// The emulated NVRTC version. A copy of the emulator that is named libnvrtc.so.12 defaults to 12.0.
int compiler_version() {
    Dl_info self{};
    dladdr(reinterpret_cast<const void*>(&compiler_version), &self);
    const bool is_named_12 = std::string_view(self.dli_fname).ends_with("libnvrtc.so.12");
    return static_cast<int>(emulator::setting("PIXWELD_EMULATOR_NVRTC", is_named_12 ? 12000 : 13000));
}

std::vector<int> known_architectures() {
    if (compiler_version() < 13000) return {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90};
    return {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};
}

}  // namespace

const char* nvrtcGetErrorString(nvrtcResult /*result*/) {
    static const std::string text = "emulated NVRTC " + std::to_string(compiler_version()) + " error";
    return text.c_str();
}

nvrtcResult nvrtcVersion(int* major, int* minor) {
    emulator::count(__func__, 1);
    *major = compiler_version() / 1000;
    *minor = compiler_version() % 1000 / 10;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
    *count = static_cast<int>(known_architectures().size());
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* architectures) {
    std::ranges::copy(known_architectures(), architectures);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* handle, const char* source, const char* /*name*/, int count,
                               const char* const* headers, const char* const* names) {
    auto* program = new Program{{{"kernel.cu", source}}};
    for (int n = 0; n < count; ++n) program->files[names[n]] = headers[n];
    *handle = reinterpret_cast<nvrtcProgram>(program);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* handle) {
    delete &program_of(*handle);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram handle, int /*count*/, const char* const* options) {
    // pixweld's first option names the architecture, as sm_90 or compute_90 after the equals sign.
    const std::string target = std::strchr(options[0], '=') + 1;
    emulator::count((target + " by NVRTC " + std::to_string(compiler_version())).c_str(), 1);
    const int architecture = std::stoi(target.substr(target.find('_') + 1));
    if (std::ranges::count(known_architectures(), architecture) == 0) return NVRTC_ERROR_INVALID_OPTION;
    if (emulator::should_fail(__func__)) return NVRTC_ERROR_COMPILATION;
    Program& program = program_of(handle);
    std::string name = fs::temp_directory_path() / "pixweld-emulator-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) return NVRTC_ERROR_INTERNAL_ERROR;
    const fs::path folder = name;
    for (const auto& [path, text] : program.files) {
        fs::create_directories((folder / path).parent_path());
        std::ofstream(folder / path) << text;
    }

    const std::string command = "cd " + for_shell(name) + " && " + for_shell(EMULATOR_COMPILER) +
                                " " EMULATOR_FLAGS " -I. -x c++ " + for_shell(EMULATOR_WRAPPER) +
                                " -o kernel.so >log 2>&1";
    const bool compiled = std::system(command.c_str()) == 0;
    program.log = contents(folder / "log");
    const std::string library = contents(folder / "kernel.so");
    const bool is_ptx = target.starts_with("compute_");
    const emulator::CodeHeader header{library.size(), compiler_version(), architecture, is_ptx ? 1 : 0};
    (is_ptx ? program.ptx : program.cubin) =
        std::string(reinterpret_cast<const char*>(&header), sizeof header) + library;
    fs::remove_all(folder);
    return compiled ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram handle, std::size_t* size) {
    return return_size(program_of(handle).log.size() + 1, size);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram handle, std::size_t* size) {
    return return_size(program_of(handle).cubin.size(), size);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram handle, char* log) {
    std::memcpy(log, program_of(handle).log.c_str(), program_of(handle).log.size() + 1);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram handle, char* cubin) {
    program_of(handle).cubin.copy(cubin, std::string::npos);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram handle, std::size_t* size) {
    return return_size(program_of(handle).ptx.size(), size);
}

nvrtcResult nvrtcGetPTX(nvrtcProgram handle, char* ptx) {
    program_of(handle).ptx.copy(ptx, std::string::npos);
    return NVRTC_SUCCESS;
}
