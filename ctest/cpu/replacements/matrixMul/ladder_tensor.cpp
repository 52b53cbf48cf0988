// In place of the rungs that need tensor cores.
#include "ladder.hpp"

namespace matmul {

std::vector<Rung> tensor_rungs() {
    return {};
}

TensorCores probe_tensor_cores() {
    return TensorCores::none;
}

}  // namespace matmul
