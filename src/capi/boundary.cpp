#include "capi/boundary.hpp"

#include <fmt/format.h>

#include <atomic>
#include <set>

namespace pixweld::capi {
namespace {

thread_local std::string last_message;

pixweld_status failure(pixweld_status status, const char* message) noexcept {
    try {
        last_message = message;
    } catch (const std::bad_alloc&) {
        last_message.clear();
    }
    return status;
}

}  // namespace

pixweld_status status_of_current_exception() noexcept {
    try {
        throw;
    } catch (const PipelineError& error) {
        return failure(PIXWELD_ERROR_PIPELINE, error.what());
    } catch (const UsageError& error) {
        return failure(PIXWELD_ERROR_USAGE, error.what());
    } catch (const FileError& error) {
        return failure(PIXWELD_ERROR_FILE, error.what());
    } catch (const DeviceError& error) {
        return failure(PIXWELD_ERROR_DEVICE, error.what());
    } catch (const std::bad_alloc&) {
        return failure(PIXWELD_ERROR_MEMORY, "out of memory");
    } catch (const std::exception& error) {
        return failure(PIXWELD_ERROR_OTHER, error.what());
    } catch (...) {
        return failure(PIXWELD_ERROR_OTHER, "an unknown failure");
    }
}

std::uintptr_t new_handle() {
    // Handles start far from small numbers and from addresses, so that neither is mistaken for a valid
    // handle.
    static std::atomic<std::uintptr_t> next = std::uintptr_t{0x7077} << 48;
    return next += alignof(std::max_align_t);
}

void check_struct_size(std::size_t size, std::size_t least, const char* name) {
    constexpr std::size_t most = 1024;
    if (size >= least && size <= most && size % alignof(std::size_t) == 0) return;
    throw UsageError(fmt::format("'{}' has a struct_size of {}: set it to the struct's sizeof", name, size));
}

const char* interned(std::string_view text) {
    auto& texts = fork_safe_static([] { return std::set<std::string, std::less<>>(); });
    static constinit ForkSafeMutex mutex;
    const std::lock_guard lock(mutex);
    return texts.emplace(text).first->c_str();
}

}  // namespace pixweld::capi

const char* pixweld_last_error() { return pixweld::capi::last_message.c_str(); }

const char* pixweld_version() { return pixweld::version(); }
