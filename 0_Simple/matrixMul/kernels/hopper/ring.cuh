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

template <typename T, int columns = wide>
struct Ring {
    static constexpr int length = columns == wide ? 4 : 8;  // as many as shared memory holds

    Stage<T, columns> stages[length];
    Barrier full[length];
    Barrier empty[length];

    // All threads call this.
    __device__ void initialise() {
        if (threadIdx.x < length) {
            full[threadIdx.x].initialise(1);
            empty[threadIdx.x].initialise(consumer_threads / warp_size);
        }
        __syncthreads();
    }

    // For the producer: loads the tile's steps from `first_k` up to `end_k`, each as soon as a stage is free.
    __device__ void produce(unsigned& step, const InputMaps& maps, Position corner, int first_k, int end_k) {
        for (int k = first_k; k < end_k; k += depth, ++step) {
            if (step >= length) empty[step % length].wait_for_round(step / length - 1);
            load_stage(stages[step % length], maps, corner, k, full[step % length]);
        }
    }

    // For the consumers: adds the products of the next `count` stages, at least one, to the sums.
    __device__ void consume(unsigned& step, int count, Sums<columns>& sums) {
        __builtin_assume(count > 0);  // a path around the loop would make ptxas wait after every wgmma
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
        if (threadIdx.x % warp_size == 0) empty[step % length].arrive();
    }
};

}  // namespace matmul::hopper
