// What every function of the C API needs at the boundary between C and C++: turning exceptions into status
// codes, looking up handles, and copying structs whose size depends on the caller's version. No exception may
// leave a C function, so each wraps its body in `guarded`. Everything here is thread-safe.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "core/fork_safety.hpp"
#include "pixweld/pixweld.h"
#include "pixweld/pixweld.hpp"

namespace pixweld::capi {

/// Returns the status code for the exception being handled, and keeps its message for pixweld_last_error.
/// Call it only inside a catch block.
pixweld_status status_of_current_exception() noexcept;

/// Runs `work`, and turns any exception into a status code.
template <class Work>
pixweld_status guarded(const Work& work) noexcept {
    try {
        work();
        return PIXWELD_OK;
    } catch (...) {
        return status_of_current_exception();
    }
}

/// Returns `pointer`, or throws a UsageError that names the argument if it is null.
template <class Value>
Value* required(Value* pointer, const char* name) {
    if (pointer == nullptr) throw UsageError(std::string("the argument '") + name + "' is null");
    return pointer;
}

/// Returns a number that has never been a handle of any kind.
std::uintptr_t new_handle();

/// Owns the objects behind the handles of one kind. A handle is a number rather than an address, so that
/// using a stale one is an error and not a crash.
template <class Handle, class Object>
class HandleTable {
public:
    explicit HandleTable(const char* kind) : kind_(kind) {}

    Handle* add(std::shared_ptr<Object> object) {
        auto* const handle = reinterpret_cast<Handle*>(new_handle());
        const std::lock_guard lock(mutex_);
        objects_.emplace(handle, std::move(object));
        return handle;
    }

    std::shared_ptr<Object> get(const Handle* handle) {
        const std::lock_guard lock(mutex_);
        return find(handle)->second;
    }

    void remove(const Handle* handle) {
        if (handle == nullptr) return;
        // Freeing the object may wait for a GPU. It is declared before the lock, so that it is destroyed
        // after the mutex is released.
        std::shared_ptr<Object> last;
        const std::lock_guard lock(mutex_);
        last = std::move(objects_.extract(find(handle)).mapped());
    }

private:
    auto find(const Handle* handle) {
        const auto found = objects_.find(handle);
        if (found != objects_.end()) return found;
        throw UsageError(std::string("the ") + kind_ +
                         (handle == nullptr ? " is null" : " has been destroyed, or was never created"));
    }

    const char* kind_;
    ForkSafeMutex mutex_;
    std::unordered_map<const Handle*, std::shared_ptr<Object>> objects_;
};

/// Throws a UsageError unless `size` is plausible for some version of a struct whose first release had
/// `least` bytes.
void check_struct_size(std::size_t size, std::size_t least, const char* name);

/// The size of a struct in its first release. Do not change it when adding a member.
template <class Struct>
inline constexpr std::size_t first_release_size = 0;
template <>
inline constexpr std::size_t first_release_size<pixweld_view> = 152;
template <>
inline constexpr std::size_t first_release_size<pixweld_timing> = 32;
template <>
inline constexpr std::size_t first_release_size<pixweld_run_options> = 40;
template <>
inline constexpr std::size_t first_release_size<pixweld_totals> = 72;
template <>
inline constexpr std::size_t first_release_size<pixweld_file_result> = 48;

/// Copies a caller's struct of any version. Members that the caller's version lacks become zero. If the
/// caller's version is newer and sets a member that this library lacks, throws a UsageError.
template <class Struct>
Struct read_struct(const Struct* given, const char* name) {
    static_assert(first_release_size<Struct> > 0 && first_release_size<Struct> <= sizeof(Struct));
    const std::size_t size = required(given, name)->struct_size;
    check_struct_size(size, first_release_size<Struct>, name);
    const auto* bytes = reinterpret_cast<const unsigned char*>(given);
    const std::size_t known = std::min(size, sizeof(Struct));
    if (std::any_of(bytes + known, bytes + size, [](unsigned char byte) { return byte != 0; }))
        throw UsageError(std::string("'") + name + "' sets a member that needs a later version of pixweld");
    Struct result{};
    std::memcpy(&result, given, known);
    return result;
}

/// Writes `value` to a caller's struct of any version, keeping its `struct_size` and zeroing newer members.
template <class Struct>
void write_struct(Struct* target, Struct value, const char* name) {
    static_assert(first_release_size<Struct> > 0 && first_release_size<Struct> <= sizeof(Struct));
    value.struct_size = required(target, name)->struct_size;
    check_struct_size(value.struct_size, first_release_size<Struct>, name);
    std::memset(target, 0, value.struct_size);
    std::memcpy(target, &value, std::min(value.struct_size, sizeof(Struct)));
}

/// Returns a copy of `text` that is never freed, so use it only for strings from a small set.
const char* interned(std::string_view text);

/// The object behind a pipeline handle. It owns the string that pixweld_pipeline_text returns.
struct PipelineObject {
    Pipeline pipeline;
    std::string text;
};

HandleTable<pixweld_pipeline, const PipelineObject>& pipelines();

}  // namespace pixweld::capi
