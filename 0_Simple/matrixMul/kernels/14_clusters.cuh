// Rung 14: clusters (Hopper).
// Rung 13 keeps the tensor cores so busy that the card reaches its power limit and slows its clock. What is
// left to save is energy, and much of it goes on reading the L2 cache. Here two blocks share each read of B,
// which takes away a third of that traffic.
#pragma once

#include "hopper/cluster.cuh"
#include "hopper/outbox.cuh"

namespace matmul::clusters {

using namespace hopper;

template <typename T>
struct Shared {
    ClusterRing<T> ring;
    Outbox<T> outbox;
};

template <typename T>
__global__ void __launch_bounds__(ring_threads, 1)
    multiply(const GRID_CONSTANT InputMaps maps, const GRID_CONSTANT CUtensorMap c, int k,
             Schedule schedule) {
    auto& shared = shared_memory<Shared<T>>();
    shared.ring.initialise();

    unsigned step = 0;
    if (is_producer()) {
        for_each_cluster_tile(schedule, [&](Position corner) {
            for (int at = 0; at < k; at += depth) {
                shared.ring.produce(step, [&](auto& stage, Barrier& full) {
                    load_cluster_stage(stage, maps, corner, at, full);
                });
            }
        });
    } else if (is_consumer()) {
        unsigned sent = 0;
        for_each_cluster_tile(schedule, [&](Position corner) {
            Sums<> sums;
            shared.ring.consume(step, steps_along(k), sums);
            shared.outbox.send(sums, c, corner, sent);
        });
        shared.outbox.wait_until_empty();
    }
    synchronise_cluster();  // a block must not end while the other may still arrive at its barriers
}

inline unsigned launch(const Operands& operands) {
    with_aligned_rows(operands, [&](auto a, auto b, auto c) {
        using T = typename decltype(c)::Element;
        const Schedule schedule = cluster_schedule(operands.shape);
        launch_clusters(multiply<T>, schedule.workers(operands.multiprocessors / cluster_blocks),
                        sizeof(Shared<T>), input_maps(a, b), tensor_map(c, warp_rows), a.columns, schedule);
    });
    return ring_threads;
}

}  // namespace matmul::clusters
