// The CPU's stream engine: a pointwise kernel over consecutive pixels, one cache-sized chunk at a time.
#pragma once

#include <cstddef>
#include <vector>

#include "core/buffer.hpp"
#include "cpu/plane_program.hpp"
#include "cpu/routines.hpp"

namespace pixweld::cpu {

class Stream {
public:
    Stream(Kernel kernel, const Routines& routines);
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream() = default;

    const Kernel& kernel() const { return kernel_; }

    /// `pixels` counts the kernel's pixels. `target` may be `source`. `scratch` is the calling thread's.
    void run(const std::byte* source, std::byte* target, std::size_t pixels, Buffer& scratch) const;

private:
    struct Workspace;

    void build_tables();
    void run_chunk(const std::byte* source, std::byte* target, std::size_t count, Workspace& space) const;
    void run_pass(const Pass& pass, std::size_t count, Workspace& space) const;

    Kernel kernel_;
    const Routines& routines_;
    PlaneProgram program_;
    std::size_t source_size_;  ///< Of a sample.
    std::size_t target_size_;
    std::size_t chunk_ = 0;    ///< In pixels.
    std::vector<bool> reads_;  ///< For each source channel, whether anything does.
    std::vector<float> tables_;
};

}  // namespace pixweld::cpu
