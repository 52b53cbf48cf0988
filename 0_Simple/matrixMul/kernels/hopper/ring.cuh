// The mainloop's pipeline: a ring of stages between one thread that loads them and the warps that multiply
// them. Each stage has two barriers: `full` says that its bytes have landed, `empty` that every warp has
// finished with it.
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

// Where a thread is in the ring. Both sides count on from one tile to the next.
struct Step {
    unsigned stage = 0;
    unsigned round = 0;

    __device__ void advance(unsigned stages) {
        if (++stage < stages) return;
        stage = 0;
        ++round;
    }
};

// The blocks that fill each other's stages, by their ranks in the cluster. All must have finished with a
// stage.
struct Sharers {
    unsigned count = 1;
    unsigned first_rank = 0;
};

// As many as fit in shared memory beside the epilogue's 32 KiB.
template <int columns>
constexpr int most_stages = 192 * 1024 / sizeof(Stage<__half, columns>);

// With `swapped` operands (rung 24), the warps share out the columns of a tile and not its rows.
template <typename T, int columns = wide, int rows = tile_rows, int length = most_stages<columns>,
          bool swapped = false>
struct Ring {
    static constexpr int consumer_warps = (swapped ? columns : rows) / warp_rows;

    Stage<T, columns, rows> stages[length];
    Barrier full[length];
    Barrier empty[length];

    // All threads call this.
    __device__ void initialise(int producers = 1, Sharers sharers = {}) {
        if (threadIdx.x < length) {
            full[threadIdx.x].initialise(producers);
            empty[threadIdx.x].initialise(sharers.count * consumer_warps);
        }
        __syncthreads();
    }

    // For a producer: loads the tile's steps from `first_k` up to `end_k`, each as soon as a stage is free.
    template <typename Source>
    __device__ void produce(Step& step, const Source& source, Position corner, int first_k, int end_k) {
#pragma unroll 1
        for (int k = first_k; k < end_k; k += depth, step.advance(length)) {
            empty[step.stage].wait_for_round(step.round - 1);  // to a new barrier, round -1 has ended
            load_stage(stages[step.stage], source, corner, k, full[step.stage]);
        }
    }

    // For a producer, at the end. The block must stay until the last arrivals from other blocks have landed.
    __device__ void wait_until_released(Step step) {
#pragma unroll 1
        for (int i = 0; i < length; ++i, step.advance(length))
            empty[step.stage].wait_for_round(step.round - 1);
    }

    // For the consumers: adds the products of the next `count` stages, at least one, to the sums.
    // `width` is that of the wgmma, which may use only part of the sums.
    template <int width = columns>
    __device__ void consume(Step& step, int count, Sums<swapped ? rows : columns>& sums,
                            Sharers sharers = {}) {
        const Descriptors first =
            describe_operands<swapped>(stages[0], uniform_warp() / (group_threads / warp_size));
        unsigned previous = 0;
        __builtin_assume(count > 0);  // a path around the loop would make ptxas wait after every wgmma
#pragma unroll 1
        for (int i = 0; i < count; ++i, step.advance(length)) {
            const Descriptors operands = first.moved_by(uniform(step.stage) * sizeof(stages[0]));
            full[step.stage].wait_for_round(step.round);
            start_product<T, width, swapped>(sums, operands);
            // With this product queued behind the last, the tensor cores stay busy during the wait.
            wait_for_all_but_last_product();
            release(previous, sharers, i > 0);
            previous = step.stage;
        }
        wait_for_products<width>(sums);
        release(previous, sharers, true);
    }

private:
    // One lane tells each block.
    __device__ void release(unsigned stage, Sharers sharers, bool used) {
        const unsigned lane = threadIdx.x % warp_size;
        if (!used || lane >= sharers.count) return;
        if (sharers.count == 1) empty[stage].arrive();
        if (sharers.count > 1) empty[stage].arrive_in(sharers.first_rank + lane);
    }
};

}  // namespace matmul::hopper
