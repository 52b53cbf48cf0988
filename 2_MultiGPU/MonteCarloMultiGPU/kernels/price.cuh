// The two kernels, which any of the three samplers plugs into: warps add up paths, then each option's
// warps are added up. Floating-point sums depend on their order, so the order is fixed by the number of
// paths alone. There are no atomics, and nothing depends on the GPU's size or on the other options.
// That is why prices are bit-identical however the options are split.
#pragma once

#include <algorithm>

#include "../launch.hpp"
#include "common/cuda_error.hpp"

namespace monte_carlo {

using shakedown::ceil_div;
using shakedown::warp_size;

constexpr unsigned warps_per_block = 4;
constexpr unsigned threads_per_block = warps_per_block * warp_size;

// A thread adds up a run of draws in float, which is fast, and the runs in double, which does not drift.
constexpr unsigned draws_per_run = 16;
constexpr unsigned draws_per_warp_run = draws_per_run * warp_size;

// An option gets a warp for each so many draws, so that even one option can fill a GPU.
constexpr std::uint64_t draws_per_warp = 4096;
constexpr std::uint64_t most_warps_per_option = 1 << 15;

// The total ends up in lane 0.
__device__ inline Sums<double> warp_total(Sums<double> sums) {
    for (int distance = warp_size / 2; distance > 0; distance /= 2) {
        sums.values += __shfl_down_sync(shakedown::all_lanes, sums.values, distance);
        sums.squares += __shfl_down_sync(shakedown::all_lanes, sums.squares, distance);
    }
    return sums;
}

template <typename Sampler>
__global__ void simulate_paths(Batch batch, Sampler sampler, std::uint64_t seed, unsigned warps_per_option) {
    const unsigned warp = blockIdx.x * warps_per_block + threadIdx.x / warp_size;
    const unsigned lane = threadIdx.x % warp_size;
    const unsigned option = warp / warps_per_option;
    const unsigned part = warp % warps_per_option;
    if (option >= batch.count) return;

    const Contract contract = make_contract(batch.options[option]);
    const auto sample = [&](std::uint64_t draw, int wanted) {
        return sampler.sample(contract, random_words(seed, batch.first + option, draw), draw, wanted);
    };

    Sums<double> sums;
    const std::uint64_t whole_draws = sampler.paths / Sampler::paths_per_draw;
    const unsigned stride = warps_per_option * draws_per_warp_run;
    for (std::uint64_t start = part * draws_per_warp_run; start < whole_draws; start += stride) {
        const std::uint64_t left = whole_draws - start;
        const unsigned end = left < draws_per_warp_run ? static_cast<unsigned>(left) : draws_per_warp_run;
        Sums<float> run;
        // `|` adds here, as start is a multiple of the run's length, and shows the compiler that the high
        // word stays the same.
        for (unsigned i = lane; i < end; i += warp_size) run.add(sample(start | i, Sampler::paths_per_draw));
        sums.add(run);
    }
    const int paths_left = static_cast<int>(sampler.paths % Sampler::paths_per_draw);
    if (paths_left > 0 && part == 0 && lane == 0) sums.add(sample(whole_draws, paths_left));

    sums = warp_total(sums);
    if (lane == 0) batch.scratch[warp] = sums;
}

// One warp per option.
template <typename Sampler>
__global__ void finish_estimates(Batch batch, Sampler sampler, unsigned warps_per_option) {
    const unsigned option = blockIdx.x * warps_per_block + threadIdx.x / warp_size;
    const unsigned lane = threadIdx.x % warp_size;
    if (option >= batch.count) return;

    Sums<double> sums;
    for (unsigned part = lane; part < warps_per_option; part += warp_size)
        sums.add(batch.scratch[option * warps_per_option + part]);
    sums = warp_total(sums);
    if (lane == 0) batch.estimates[option] = sampler.estimate(sums);
}

// Many options take several launches, which bounds the scratch and lets a display draw in between.
template <typename Sampler>
void launch_pricing(const Batch& all, const Sampler& sampler, std::uint64_t seed, cudaStream_t stream) {
    const std::uint64_t warps_wanted = ceil_div(sampler.paths, Sampler::paths_per_draw * draws_per_warp);
    const auto warps_per_option = static_cast<unsigned>(std::min(warps_wanted, most_warps_per_option));
    const std::uint64_t options_per_launch = std::max<std::uint64_t>(most_warps / warps_wanted, 1);

    for (std::uint64_t done = 0; done < all.count; done += options_per_launch) {
        const Batch batch{all.first + done, std::min(options_per_launch, all.count - done),
                          all.options + done, all.estimates + done, all.scratch};
        const auto blocks = static_cast<unsigned>(ceil_div(batch.count * warps_per_option, warps_per_block));
        simulate_paths<<<blocks, threads_per_block, 0, stream>>>(batch, sampler, seed, warps_per_option);
        CUDA_CHECK_LAUNCH();
        const auto final_blocks = static_cast<unsigned>(ceil_div(batch.count, warps_per_block));
        finish_estimates<<<final_blocks, threads_per_block, 0, stream>>>(batch, sampler, warps_per_option);
        CUDA_CHECK_LAUNCH();
    }
}

}  // namespace monte_carlo
