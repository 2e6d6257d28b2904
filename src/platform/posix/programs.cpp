#include "platform/programs.hpp"

#include <sys/auxv.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "pixweld/error.hpp"

namespace pixweld::platform {

std::filesystem::path sibling_program(std::string_view name) {
    // The path that was passed to exec. Unlike /proc/self/exe, it is right under an explicit dynamic loader
    // too.
    const auto* executed = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
    std::error_code error;
    const std::filesystem::path own = std::filesystem::canonical(executed != nullptr ? executed : "", error);
    if (error) throw FileError("cannot locate the running program: " + error.message());
    return own.parent_path() / name;
}

std::error_code replace_process(const std::filesystem::path& program,
                                std::span<const std::string> arguments) {
    // execv's signature lacks the const, but it only reads the strings.
    std::vector<char*> pointers = {const_cast<char*>(program.c_str())};
    for (const std::string& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
    pointers.push_back(nullptr);
    execv(program.c_str(), pointers.data());
    return {errno, std::generic_category()};
}

}  // namespace pixweld::platform
