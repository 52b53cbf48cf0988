// Rung 23: wgmma for any shape (Hopper).
// Rung 13 has two sizes of tile and gives each tile to one block. Here there are ten, and blocks may share
// them as in rungs 15 and 16. Rung 13 is also slow on rows that are not a multiple of 32 bytes: each row of a
// box then straddles one more sector, and the TMA cannot keep up. So two blocks may halve its work
// (hopper/pair.cuh).
#pragma once

#include "13_async_stores.cuh"
#include "add_parts.cuh"
#include "hopper/pair.cuh"

namespace matmul::wgmma_any_shape {

using namespace hopper;
using async_stores::Shared;

// The widest tile's sums need some of the loader's registers, and only a whole warpgroup can give them up.
template <int columns>
constexpr bool moves_registers = columns > wide;

// A warp multiplies each 16 rows, and one more warp loads.
template <int rows, int columns>
constexpr int threads = rows / warp_rows * warp_size + (moves_registers<columns> ? group_threads : warp_size);

template <int columns>
__device__ void store_in_slot(const Sums<columns>& sums, Matrix<float> slot) {
    sums.for_each_pair([&](int down, int column, float left, float right) {
        const int row = first_row_of_warp() + down;
        if (slot.holds(row, column)) store_pair(&slot.at(row, column), left, right);
    });
}

// The work's tiles are those of a whole pair. `c_map` is used only if the rows of C are aligned.
template <typename T, int rows, int columns>
__global__ void __launch_bounds__(threads<rows, columns>, 1)
    multiply(const GRID_CONSTANT PairedMaps inputs, const GRID_CONSTANT CUtensorMap c_map, Matrix<T> c,
             Work work, float* slots) {
    if (!in_this_code) return;  // which spares the compiler much time on the other targets
    auto& shared = shared_memory<Shared<T, columns, rows>>();
    const Pair pair = inputs.pair;
    const Position mine = {pair.place().row * rows, pair.place().column * columns};
    const auto for_each_part = [&](const auto& visit) {
        for (unsigned turn = blockIdx.x; turn < work.jobs() * pair.blocks(); turn += gridDim.x) {
            for (Parts parts(work, pair.blocks() > 1 ? turn / 2 : turn); parts.remain();) {
                const Part part = parts.next();
                visit(part, Position{part.corner.row + mine.row, part.corner.column + mine.column});
            }
        }
    };
    if (threadIdx.x == 0) {
        prefetch(inputs.maps.a);
        prefetch(inputs.maps.b);
    }
    shared.ring.initialise(pair.blocks());
    pair.meet();  // the other block's barriers are ready too
    wait_for_earlier_kernels();

    unsigned step = 0;
    if (uniform_warp() < rows / warp_rows) {
        if constexpr (moves_registers<columns>) take_registers<232>();
        unsigned sent = 0;
        for_each_part([&](const Part& part, Position corner) {
            Sums<columns> sums;
            shared.ring.consume(step, steps_along(part.length), sums, pair.blocks());
            if (!part.is_whole()) {
                store_in_slot(sums, from(work.tile_in(slots, part.slot, part.corner), mine));
            } else if (c.pitch % vector_length == 0) {
                shared.outbox.send(sums, c_map, corner, sent);
            } else {
                shared.outbox.send_by_hand(sums, from(c, corner));
            }
        });
        shared.outbox.wait_until_empty();
    } else {
        if constexpr (moves_registers<columns>) give_up_registers<40>();
        if (uniform_warp() == rows / warp_rows && is_elected()) {
            for_each_part([&](const Part& part, Position corner) {
                shared.ring.produce(step, inputs, corner, part.first_k, part.first_k + part.length);
            });
        }
    }
    pair.meet();  // no block ends while the other may still arrive at its barriers
}

template <int rows, int columns>
void launch(const Operands& operands, const Plan& plan) {
    const Pair pair = {plan.tiling.blocks.row, plan.tiling.blocks.column};
    const unsigned clusters = std::min<unsigned>(plan.work.jobs(), operands.multiprocessors / pair.blocks());
    with_planned_rows(operands, plan, [&](auto a, auto b, auto c) {
        using T = typename decltype(c)::Element;
        const CUtensorMap c_map = c.pitch % vector_length == 0 ? tensor_map(c, warp_rows) : CUtensorMap{};
        launch_early(
            operands,
            {clusters * pair.blocks(), threads<rows, columns>, plan.tiling.shared_bytes, pair.blocks()},
            multiply<T, rows, columns>, paired_maps(a, b, rows, pair), c_map, c, plan.work,
            static_cast<float*>(operands.workspace));
        add_parts<T>(operands, plan);
    });
}

// Adds a size of tile: for one block, and for both ways of pairing two.
template <int rows, int columns>
void add_size(std::vector<Tiling>& tilings, Pace pace) {
    constexpr Position pairings[] = {{1, 1}, {2, 1}, {1, 2}};
    for (const Position blocks : pairings) {
        tilings.push_back({{rows * blocks.row, columns * blocks.column, depth},
                           threads<rows, columns>,
                           sizeof(Shared<__half, columns, rows>),
                           Reads::vectors,
                           pace,
                           launch<rows, columns>,
                           sixteen_bit,
                           blocks});
    }
}

inline std::vector<Tiling> tilings() {
    std::vector<Tiling> all;
    add_size<128, 320>(all, {1, 1900, 0, 4900, 1, 2});
    add_size<192, 192>(all, {1, 1730, 0, 5000, 1, 2});
    add_size<128, 256>(all, {1, 1390, 0, 3900, 1, 2});
    add_size<128, 192>(all, {1, 1100, 0, 2950, 1, 2.5});
    add_size<192, 128>(all, {1, 1100, 0, 3800, 1, 1.5});
    add_size<128, 128>(all, {1, 860, 0, 2400, 1, 2});
    add_size<64, 256>(all, {1, 980, 0, 2150, 1, 3});
    add_size<64, 192>(all, {1, 735, 0, 1900, 1, 3.3});
    add_size<64, 128>(all, {1, 570, 0, 1470, 1, 2.6});
    add_size<128, 64>(all, {1, 610, 0, 1450, 1, 2.8});
    return all;
}

}  // namespace matmul::wgmma_any_shape
