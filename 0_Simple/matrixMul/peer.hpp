// cuBLAS, as the reference and as the peer to beat. A build has either peer_cublas.cpp or peer_none.cpp.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "common/outcome.hpp"
#include "matrix.hpp"

namespace matmul {

// A failed cuBLAS call. The finding's evidence is one line with the number and the name of the error.
struct PeerError : shakedown::Refusal {
    using Refusal::Refusal;
};

struct Peer {
    // Enqueues the product. Empty in a build without cuBLAS.
    std::function<void(const Operands&)> multiply;
    // The product of the random input in fp64.
    std::function<std::vector<double>(Type, Shape)> reference;
};

// For the current GPU.
Peer open_peer();

// The GPU memory that computing the reference takes.
std::uint64_t reference_device_bytes(Shape shape);

}  // namespace matmul
