// Filling and checking the slots of a batch with the GPU. Row y of the grid works on slot y. The threads of a
// row stride along their slot, so a grid of bounded size covers a copy of any size.
#pragma once

#include <algorithm>

#include "../pattern.hpp"
#include "common/cuda_error.hpp"

namespace bandwidth_test {

constexpr unsigned slot_threads = 256;

static __global__ void fill_slots(Word* slots, Batch batch, Content content) {
    Word* slot = slots + blockIdx.y * batch.slot_words();
    for (std::uint64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < batch.words();
         i += gridDim.x * blockDim.x)
        slot[i] = content_word(content, i);
}

static __global__ void count_right_words(const Word* slots, Batch batch, Word* total) {
    const Word* slot = slots + blockIdx.y * batch.slot_words();
    Word right = 0;
    for (std::uint64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < batch.words();
         i += gridDim.x * blockDim.x)
        right += slot[i] == expected_word(i, batch.bytes);
    if (right > 0) atomicAdd(total, right);
}

inline dim3 slot_grid(Batch batch) {
    constexpr std::uint64_t most_blocks = 1024;  // enough to fill a large GPU
    const std::uint64_t blocks_per_slot = std::min(shakedown::ceil_div(batch.words(), slot_threads),
                                                   shakedown::ceil_div(most_blocks, batch.copies));
    return {static_cast<unsigned>(blocks_per_slot), batch.copies};
}

inline void launch_fill_slots(Word* slots, Batch batch, Content content) {
    fill_slots<<<slot_grid(batch), slot_threads>>>(slots, batch, content);
    CUDA_CHECK_LAUNCH();
}

// Adds to `total`.
inline void launch_count_right_words(const Word* slots, Batch batch, Word* total) {
    count_right_words<<<slot_grid(batch), slot_threads>>>(slots, batch, total);
    CUDA_CHECK_LAUNCH();
}

}  // namespace bandwidth_test
