// The versions of a kernel, and the plans that can be made of them for one product. No CUDA calls.
#pragma once

#include <string>
#include <vector>

#include "work.hpp"

namespace matmul {

// What does the multiplying.
enum class Cores : std::uint8_t { fp32, mma, wgmma };

// How a kernel reads A and B.
enum class Reads : std::uint8_t {
    elements,        // so any row will do
    pairs,           // so rows of an odd length must be padded first
    vectors,         // of 16 bytes, so unaligned rows must be padded first
    shifted_vectors  // so padding them is a choice
};

// Blocks that run side by side and reach each other's shared memory (SM 90). Those `down` and `across` have
// neighbouring tiles and share their loads. Those `deep` have the same tile and a slice of k each: split-K.
struct Cluster {
    int down = 1;
    int across = 1;
    int deep = 1;

    [[nodiscard]] HOST_DEVICE int sharers() const { return down * across; }
    [[nodiscard]] HOST_DEVICE int blocks() const { return down * across * deep; }
};

struct Plan;

// One version of a rung's kernel.
struct Tiling {
    Cores cores;
    Tile tile;           // of one block
    Position warp_tile;  // of one warp; none if the factors do not pass through shared memory
    int threads;
    int stages;  // steps that the pipeline holds at once
    int shared_bytes;
    int resident;  // blocks that fit a multiprocessor, as far as registers go
    Reads reads;
    void (*launch)(const Operands&, const Plan&) = nullptr;  // none if the rung's own launcher does it
    Types types = ~0U;
    Cluster cluster = {};
    int least_rows = 0;  // if set, a tile may have any multiple of 8 rows from this up to its own
};

// A way to split tiles among `workers` blocks: split_k or stream_k.
using Split = Work (*)(Work, unsigned workers);

struct Plan {
    Tiling tiling;
    Work work;  // whose tiles are those of a whole cluster
    bool pad_a = false;
    bool pad_b = false;
};

// Each tiling that suits the product and the GPU: with whole tiles, with each split, and with each padding.
std::vector<Plan> possible_plans(const std::vector<Tiling>& tilings, const std::vector<Split>& splits,
                                 const Problem& problem);

// How many blocks, or clusters, fit the GPU with one block on each multiprocessor.
int workers_for(const Tiling& tiling, const Problem& problem);

// The slots come first, and then the padded copies of A and B.
std::uint64_t workspace_bytes(const Plan& plan);

// "144 tiles of 64 x 128, 3 stages 16 deep, split-K of the last 12 over 132 blocks, B padded".
std::string describe(const Plan& plan);

// The width of a padded matrix of 16-bit elements: whole cache lines, unless they would be mostly padding.
inline int aligned_pitch(int columns) {
    return static_cast<int>(shakedown::round_up(columns, columns < 128 ? 8 : 64));
}

// Rounded up so that a matrix placed after this one starts on a cache line.
inline std::uint64_t aligned_bytes(int rows, int columns) {
    return shakedown::round_up(2 * element_count(rows, aligned_pitch(columns)), 128);
}

}  // namespace matmul
