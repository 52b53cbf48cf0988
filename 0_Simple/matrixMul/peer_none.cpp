// Without cuBLAS there is no peer, and the host computes the reference.
#include "peer.hpp"
#include "verify.hpp"

namespace matmul {

Peer open_peer() {
    return {nullptr, host_reference};
}

std::uint64_t reference_device_bytes(Shape /*shape*/) {
    return 0;
}

}  // namespace matmul
