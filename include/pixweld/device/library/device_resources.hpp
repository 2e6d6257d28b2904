// Shared ownership of the tables and texture objects that a kernel's argument refers to. They are freed once
// the last copy of the argument has been destroyed and the GPU has finished its work.
#pragma once

#include <memory>
#include <vector>

#include "pixweld/device/library/basics.hpp"

namespace pixweld::kernels::detail {

/// A launch copies this object's bytes to the device. They are meaningless there, and device code never uses
/// them.
class DeviceResources {
public:
    DeviceResources() = default;
    DeviceResources& operator=(DeviceResources other) {
        std::swap(kept_, other.kept_);
        return *this;
    }

    __host__ __device__ DeviceResources([[maybe_unused]] const DeviceResources& other) {
#if !defined(__CUDA_ARCH__)
        if (other.kept_ != nullptr) kept_ = new Kept(*other.kept_);
#endif
    }

    __host__ __device__ ~DeviceResources() {
#if !defined(__CUDA_ARCH__)
        delete kept_;
#endif
    }

    /// Calls `release` after the last copy of this object has been destroyed and the current GPU has finished
    /// its work.
    template <class Release>
    void release_later(Release release) {
        std::shared_ptr<void> resource(nullptr, [release](void* /*nothing*/) {
            cudaDeviceSynchronize();
            release();
        });
        if (kept_ == nullptr) kept_ = new Kept;
        kept_->push_back(std::move(resource));
    }

    /// Copies `values` to the current GPU, and owns the copy. Any stream may use it as soon as this returns.
    template <class Value>
    const Value* upload(const std::vector<Value>& values) {
        void* copy = nullptr;
        const std::size_t size = values.size() * sizeof(Value);
        check(cudaMalloc(&copy, size), "allocating a table");
        release_later([copy] { cudaFree(copy); });
        check(cudaMemcpy(copy, values.data(), size, cudaMemcpyHostToDevice), "uploading a table");
        check(cudaStreamSynchronize(nullptr), "uploading a table");
        return static_cast<const Value*>(copy);
    }

private:
    using Kept = std::vector<std::shared_ptr<void>>;
    Kept* kept_ = nullptr;
};

}  // namespace pixweld::kernels::detail
