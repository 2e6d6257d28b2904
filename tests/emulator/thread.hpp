// The interface between the emulated driver and a kernel that is compiled for the host.
#pragma once

struct EmulatedIndex {
    unsigned x;
};

/// The running CUDA thread's view of its launch. The scheduler updates it whenever it switches threads.
struct EmulatedThread {
    EmulatedIndex thread;
    EmulatedIndex block;
    EmulatedIndex block_size;
    unsigned char* shared_memory;
    void (*barrier)();
    void (*warp_barrier)();
    /// Returns the word of the lane that is `distance` higher. The whole warp must take part.
    unsigned (*shuffle)(unsigned word, int distance);
};

/// A compiled kernel. Each module exports one, as `pixweld_emulated_kernel`.
struct EmulatedKernel {
    unsigned long argument_size;
    int max_threads;
    void (*run)(const void* arguments, const EmulatedThread* thread);
};
