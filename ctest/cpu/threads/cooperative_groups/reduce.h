// Takes the place of the toolkit's header of this name.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

using std::plus;

// Neighbours are combined in pairs, so that floats round as they do in a tree of shuffles.
template <unsigned threads, typename T, typename Operation>
T reduce(const thread_block_tile<threads>& tile, T value, Operation operation) {
    const unsigned rank = cpu::rank_in_block();
    for (unsigned distance = threads / 2; distance > 0; distance /= 2) {
        const std::uint64_t* offers =
            cpu::meet({rank - tile.thread_rank(), threads}, cpu::bits_as<std::uint64_t>(value));
        value = operation(value, cpu::bits_as<T>(offers[rank ^ distance]));
    }
    return value;
}

}  // namespace cooperative_groups
