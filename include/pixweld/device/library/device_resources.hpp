// Keeps device resources for as long as a copy of a kernel's argument lives, or a kernel that had one.
#pragma once

#include <memory>
#include <vector>

#include "pixweld/device/library/basics.hpp"

namespace pixweld::kernels::detail {

/// A launch copies its bytes to the device, where they mean nothing and are left alone.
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

    /// `release` is called after the last copy has gone, and the present GPU has finished its work.
    template <class Release>
    void keep(Release release) {
        std::shared_ptr<void> resource(nullptr, [release](void* /*nothing*/) {
            cudaDeviceSynchronize();
            release();
        });
        if (kept_ == nullptr) kept_ = new Kept;
        kept_->push_back(std::move(resource));
    }

    /// A copy of `values` on the present GPU, which any stream may use at once.
    template <class Value>
    const Value* upload(const std::vector<Value>& values) {
        void* copy = nullptr;
        const std::size_t size = values.size() * sizeof(Value);
        check(cudaMalloc(&copy, size), "allocating a table");
        keep([copy] { cudaFree(copy); });
        check(cudaMemcpy(copy, values.data(), size, cudaMemcpyHostToDevice), "uploading a table");
        check(cudaStreamSynchronize(nullptr), "uploading a table");
        return static_cast<const Value*>(copy);
    }

private:
    using Kept = std::vector<std::shared_ptr<void>>;
    Kept* kept_ = nullptr;
};

}  // namespace pixweld::kernels::detail
