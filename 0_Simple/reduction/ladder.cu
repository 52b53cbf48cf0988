// The table of rungs.
#include "kernels/00_spread_threads.cuh"
#include "kernels/01_packed_threads.cuh"
#include "kernels/02_halves.cuh"
#include "kernels/03_add_on_load.cuh"
#include "kernels/04_last_warp.cuh"
#include "kernels/05_unrolled.cuh"
#include "kernels/06_grid_stride.cuh"
#include "kernels/07_warps_first.cuh"
#include "kernels/08_warp_tile.cuh"
#include "kernels/09_multi_warp_tile.cuh"
#include "kernels/10_wide_loads.cuh"
#include "kernels/11_one_launch.cuh"
#include "kernels/12_streaming_loads.cuh"
#include "kernels/13_early_launch.cuh"

namespace reduction {
namespace {

template <typename Kernel>
Rung rung(int number, const char* name, const char* idea, bool (*runs_here)() = nullptr) {
    return {{number, name, idea},
            Kernel::shape,
            {Kernel::template launch<int>, Kernel::template launch<std::int64_t>,
             Kernel::template launch<float>, Kernel::template launch<double>},
            runs_here};
}

}  // namespace

std::vector<Rung> ladder() {
    return {
        rung<SpreadThreads>(0, "spread-threads", "A tree in shared memory, its working threads spread out"),
        rung<PackedThreads>(1, "packed-threads", "The lowest threads work, at the cost of bank conflicts"),
        rung<Halves>(2, "halves", "The lower half adds the upper half"),
        rung<AddOnLoad>(3, "add-on-load", "Each thread adds two inputs on the way in"),
        rung<LastWarp>(4, "last-warp", "The last warp finishes by shuffles"),
        rung<Unrolled>(5, "unrolled", "The tree is unrolled at compile time"),
        rung<GridStride>(6, "grid-stride", "A capped grid, with many inputs per thread"),
        rung<WarpsFirst>(7, "warps-first", "Warps sum first; integers in hardware from SM 80"),
        rung<WarpTile>(8, "warp-tile", "Cooperative groups, with a tile of one warp"),
        rung<MultiWarpTile>(9, "multi-warp-tile", "Cooperative groups, with tiles of two warps, split again"),
        rung<WideLoads>(10, "wide-loads", "16-byte loads, several in flight"),
        rung<OneLaunch>(11, "one-launch", "The last block to end adds the blocks' sums, in order"),
        rung<StreamingLoads>(12, "streaming-loads", "The input is marked as read once, to spare the cache"),
        rung<EarlyLaunch>(13, "early-launch", "The launch overlaps the kernel before; needs SM 90 or newer",
                          EarlyLaunch::runs_here),
    };
}

}  // namespace reduction
