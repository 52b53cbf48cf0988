// A ring of stages between one thread that loads them and the warps that multiply them. Each stage has two
// barriers: `full` says that its bytes have landed, `empty` that every warp has finished with it. Both
// sides count their steps from the start of the kernel, which gives the stage and the barriers' round.
#pragma once

#include "tma.cuh"

namespace matmul::hopper {

constexpr int consumer_threads = groups * group_threads;
constexpr int ring_threads = consumer_threads + group_threads;  // the producer has a warpgroup to itself

__device__ inline bool is_consumer() {
    return threadIdx.x < consumer_threads;
}

__device__ inline bool is_producer() {
    return threadIdx.x == consumer_threads;
}

__device__ inline int steps_along(int k) {
    return static_cast<int>(ceil_div(k, depth));
}

// In a cluster the `blocks` fill each other's stages, so a stage is empty only when it is so in all of them.
template <typename T, int columns = wide, int blocks = 1>
struct Ring {
#ifndef RING_STAGES
#define RING_STAGES 4
#endif
    static constexpr int length = columns == wide ? RING_STAGES : 8;  // as many as shared memory holds

    Stage<T, columns> stages[length];
    Barrier full[length];
    Barrier empty[length];

    // All threads call this.
    __device__ void initialise() {
        if (threadIdx.x < length) {
            full[threadIdx.x].initialise(1);
            empty[threadIdx.x].initialise(blocks * consumer_threads / warp_size);
        }
        if constexpr (blocks == 1) {
            __syncthreads();
        } else {
            synchronise_cluster();
        }
    }

    // For the producer: waits for a free stage, and calls load(stage, barrier) to start filling it.
    template <typename Load>
    __device__ void produce(unsigned& step, const Load& load) {
        if (step >= length) empty[step % length].wait_for_round(step / length - 1);
        load(stages[step % length], full[step % length]);
        ++step;
    }

    // For the consumers: adds the products of the next `count` stages, at least one, to the sums.
    __device__ void consume(unsigned& step, int count, Sums<columns>& sums) {
        for (int i = 0; i < count; ++i, ++step) {
            full[step % length].wait_for_round(step / length);
            start_product(sums, stages[step % length]);
            // With this product queued behind the last, the tensor cores stay busy during the wait.
            wait_for_all_but_last_product();
            if (i > 0) release(step - 1);
        }
        wait_for_products(sums);
        release(step - 1);
    }

private:
    __device__ void release(unsigned step) {
        const unsigned lane = threadIdx.x % warp_size;
        if constexpr (blocks == 1) {
            if (lane == 0) empty[step % length].arrive();
        } else {
            if (lane < blocks) empty[step % length].arrive_in_block(lane);
        }
    }
};

}  // namespace matmul::hopper
