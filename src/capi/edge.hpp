// What crosses between C and C++: failures, handles, and structs that grow.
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

/// For the exception that is being handled, whose message it keeps for pixweld_last_error.
pixweld_status current_failure() noexcept;

template <class Work>
pixweld_status guarded(const Work& work) noexcept {
    try {
        work();
        return PIXWELD_OK;
    } catch (...) {
        return current_failure();
    }
}

template <class Value>
Value* required(Value* pointer, const char* name) {
    if (pointer == nullptr) throw UsageError(std::string("the argument '") + name + "' is null");
    return pointer;
}

/// Never the same twice, for handles of any kind.
std::uintptr_t new_handle();

/// A handle is a number rather than an address, so that a stale one is an error and not a crash.
template <class Handle, class Object>
class Handles {
public:
    explicit Handles(const char* kind) : kind_(kind) {}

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
        // Freeing may wait for a GPU, so it comes after the lock.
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

/// Throws a UsageError unless `size` is that of this or of a later version of a struct that first had
/// `least`.
void check_struct_size(std::size_t size, std::size_t least, const char* name);

/// The size that a struct had when it was first released, which stays as it is when a member is added.
template <class Struct>
inline constexpr std::size_t first_size = 0;
template <>
inline constexpr std::size_t first_size<pixweld_view> = 152;
template <>
inline constexpr std::size_t first_size<pixweld_timing> = 32;
template <>
inline constexpr std::size_t first_size<pixweld_run_options> = 40;
template <>
inline constexpr std::size_t first_size<pixweld_totals> = 72;
template <>
inline constexpr std::size_t first_size<pixweld_file_result> = 48;

/// Members that the caller does not know are zero, and those that the library does not know must be.
template <class Struct>
Struct read_struct(const Struct* given, const char* name) {
    static_assert(first_size<Struct> > 0 && first_size<Struct> <= sizeof(Struct));
    const std::size_t size = required(given, name)->struct_size;
    check_struct_size(size, first_size<Struct>, name);
    const auto* bytes = reinterpret_cast<const unsigned char*>(given);
    const std::size_t known = std::min(size, sizeof(Struct));
    if (std::any_of(bytes + known, bytes + size, [](unsigned char byte) { return byte != 0; }))
        throw UsageError(std::string("'") + name + "' sets a member that needs a later version of pixweld");
    Struct result{};
    std::memcpy(&result, given, known);
    return result;
}

template <class Struct>
void write_struct(Struct* target, Struct value, const char* name) {
    static_assert(first_size<Struct> > 0 && first_size<Struct> <= sizeof(Struct));
    value.struct_size = required(target, name)->struct_size;
    check_struct_size(value.struct_size, first_size<Struct>, name);
    std::memset(target, 0, value.struct_size);
    std::memcpy(target, &value, std::min(value.struct_size, sizeof(Struct)));
}

/// A copy that lasts as long as the library. For texts of which there are few.
const char* lasting(std::string_view text);

struct PipelineObject {
    Pipeline pipeline;
    std::string text;
};

Handles<pixweld_pipeline, const PipelineObject>& pipelines();

}  // namespace pixweld::capi
