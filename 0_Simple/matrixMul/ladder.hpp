// What a rung of the ladder is. The ladder_*.cu files hold the rows.
#pragma once

#include <cstdint>
#include <vector>

#include "common/ladder.hpp"
#include "tiling.hpp"

namespace matmul {

struct Rung {
    shakedown::RungName name;
    Types types = only_fp32;
    Features needs = 0;
    // Enqueues the whole product, and returns the threads per block of its main kernel. A rung without this
    // function follows a plan, and gets the workspace that the plan needs.
    unsigned (*launch)(const Operands&) = nullptr;
    std::uint64_t (*workspace_bytes)(Shape) = nullptr;
    // The rung with the fastest plan is the default, and one without tilings never is.
    std::vector<Tiling> tilings = {};  // NOLINT(readability-redundant-member-init): rows may leave these out
    std::vector<Split> splits = {};    // NOLINT(readability-redundant-member-init)
};

inline bool takes(const Rung& rung, Type type) {
    return (rung.types & only(type)) != 0;
}

inline Features needs(const Rung& rung, Type type) {
    return rung.needs | (has(rung.needs, feature::tensor_cores) ? facts(type).on_tensor_cores : 0);
}

std::vector<Rung> fp32_rungs();
std::vector<Rung> tensor_rungs();
Rung homework_rung();

// Each size of tile is a kernel to compile, so they are spread over the tiles_*.cu files.
std::vector<Tiling> more_fp32_tilings();
std::vector<Tiling> thin_tilings();
std::vector<Tiling> mma_tilings();
std::vector<Tiling> small_mma_tilings();
std::vector<Tiling> large_wgmma_tilings();
std::vector<Tiling> medium_wgmma_tilings();
std::vector<Tiling> small_wgmma_tilings();
std::vector<Tiling> swapped_tilings();

// Fills in the features and the clusters. It asks the code that the driver really chose for the current GPU,
// which may be for an older one.
void probe_gpu(Problem& problem);

}  // namespace matmul
