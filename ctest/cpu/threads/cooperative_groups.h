// Takes the place of the toolkit's header of this name, as far as the samples use it.
#pragma once

#include "cuda_on_cpu.hpp"

namespace cooperative_groups {

template <unsigned most_threads = 1024>
struct block_tile_memory {};

struct thread_block {
    static void sync(int line = __builtin_LINE()) { __syncthreads(line); }
    static unsigned thread_rank() { return cpu::rank_in_block(); }
    static unsigned size() { return cpu::threads_in_block(); }
};

template <unsigned threads>
struct thread_block_tile {
    static unsigned thread_rank() { return cpu::rank_in_block() % threads; }
    static constexpr unsigned size() { return threads; }
    [[nodiscard]] unsigned meta_group_rank() const { return cpu::rank_in_block() % parent_size / threads; }
    [[nodiscard]] unsigned meta_group_size() const { return (parent_size + threads - 1) / threads; }

    unsigned parent_size;
};

inline thread_block this_thread_block() {
    return {};
}

template <unsigned most_threads>
thread_block this_thread_block(block_tile_memory<most_threads>& /*scratch*/) {
    return {};
}

template <unsigned threads, typename Parent>
thread_block_tile<threads> tiled_partition(const Parent& parent) {
    return {parent.size()};
}

}  // namespace cooperative_groups
