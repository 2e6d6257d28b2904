// Uninitialised host memory, aligned to a cache line. Unlike a std::vector, it does not touch its pages, so
// they cost nothing until they are used.
#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace pixweld {

class Buffer {
public:
    Buffer() = default;
    explicit Buffer(std::size_t size) { reserve(size); }

    /// Makes room for `size` bytes. Growing loses the contents.
    std::byte* reserve(std::size_t size) {
        if (size > capacity_) {
            data_.reset(static_cast<std::byte*>(::operator new(size, alignment)));
            capacity_ = size;
        }
        return data();
    }

    std::byte* data() const { return data_.get(); }

private:
    static constexpr std::align_val_t alignment{64};

    struct Release {
        void operator()(std::byte* data) const { ::operator delete(data, alignment); }
    };

    std::unique_ptr<std::byte, Release> data_;
    std::size_t capacity_ = 0;
};

}  // namespace pixweld
