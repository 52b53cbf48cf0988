// How a product is dealt out to blocks, and the choices of the cost model.
#include "0_Simple/matrixMul/cost.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "0_Simple/matrixMul/kernels/16_last_wave.cuh"
#include "0_Simple/matrixMul/plan.hpp"
#include "common/text.hpp"
#include "ctest/unit/support/catch.hpp"
#include "ctest/unit/support/fixtures.hpp"

using namespace matmul;

namespace {

void no_kernel(const Operands& /*operands*/, const Plan& /*plan*/) {}

constexpr std::array<Split, 2> splits = {split_k, last_wave::stream_k};
const Tiling square = {Cores::fp32, {64, 128, 16}, {32, 64}, 128, 3, 40 << 10, 1, Reads::elements, no_kernel};
const Tiling flat = {Cores::fp32, {16, 128, 16}, {16, 32}, 128, 3, 20 << 10, 1, Reads::elements, no_kernel};
const Tiling tensor = {Cores::wgmma,   {128, 256, 64}, {16, 256}, 320, 4, 96 << 10, 1,
                       Reads::vectors, no_kernel};

Problem on_h100(Type type, Shape shape, int most_shared_bytes = 227 << 10) {
    Problem problem = make_problem(type, shape, fixtures::modelled_h100(), most_shared_bytes);
    problem.features = features_of(90);
    problem.clusters_that_fit[2] = 66;
    problem.clusters_that_fit[4] = 30;
    return problem;
}

Plan plan_on_h100(Type type, Shape shape, const std::vector<Tiling>& tilings,
                  int most_shared_bytes = 227 << 10) {
    const Problem problem = on_h100(type, shape, most_shared_bytes);
    const std::vector<Plan> plans = possible_plans(tilings, {splits.begin(), splits.end()}, problem);
    REQUIRE_FALSE(plans.empty());
    return *std::min_element(plans.begin(), plans.end(), [&](const Plan& a, const Plan& b) {
        return modelled_seconds(a, problem) < modelled_seconds(b, problem);
    });
}

Tiling in_clusters(Tiling tiling, Cluster cluster) {
    tiling.cluster = cluster;
    return tiling;
}

std::string choice(Type type, Shape shape, const std::vector<Tiling>& tilings) {
    return describe(plan_on_h100(type, shape, tilings));
}

// Empty if the jobs cover each tile's k once and in order, in just the slots that are added up for that tile.
std::string fault_in(const Work& work) {
    std::map<std::pair<int, int>, std::vector<Part>> parts_of_tile;
    for (unsigned job = 0; job < work.jobs(); ++job) {
        for (Parts parts(work, job); parts.remain();) {
            const Part part = parts.next();
            parts_of_tile[{part.corner.row, part.corner.column}].push_back(part);
        }
    }
    if (parts_of_tile.size() != work.schedule.tiles()) return "a tile is missing";
    std::set<int> slots;
    for (unsigned tile = 0; tile < work.schedule.tiles(); ++tile) {
        const Position corner = work.schedule.corner(tile);
        const bool whole = tile < work.whole_tiles;
        int slot = whole ? -1 : static_cast<int>(work.first_slot(tile - work.whole_tiles));
        int k = 0;
        for (const Part& part : parts_of_tile[{corner.row, corner.column}]) {
            if (part.first_k != k || part.length <= 0) return "a gap, an overlap or an empty part";
            if (part.slot != slot++ || (!whole && !slots.insert(part.slot).second)) return "a wrong slot";
            k += part.length;
        }
        if (k != work.shape.k) return "k is not finished";
        if (!whole && slot - 1 != static_cast<int>(work.last_slot(tile - work.whole_tiles)))
            return "a wrong last slot";
        if (!whole &&
            slot * element_count(work.tile.rows, work.tile.columns) * sizeof(float) > work.slot_bytes())
            return "a slot beyond the workspace";
    }
    return "";
}

}  // namespace

TEST_CASE("however tiles are shared, every term is added once") {
    for (std::uint64_t trial = 0; trial < 300; ++trial) {
        const auto up_to = [&](int most, int which) {
            return 1 + static_cast<int>(shakedown::random_bits(trial, which) % most);
        };
        const Shape shape = {up_to(trial % 2 == 0 ? 70 : 5000, 0), up_to(300, 1),
                             up_to(trial % 3 == 0 ? 40 : 9000, 2)};
        const int workers = up_to(140, 3);
        CAPTURE(shape.m, shape.n, shape.k, workers);
        for (const Split share : splits) REQUIRE(fault_in(share({shape, square.tile}, workers)).empty());
    }
    for (const Split share : splits)
        CHECK(fault_in(share({{1, 300, longest_side}, square.tile}, 132)).empty());
}

TEST_CASE("sharing the last wave gives every block the same work, where splitting cannot") {
    const Work work = {{640, 1280, 16 * 132}, square.tile};  // 100 tiles
    CHECK(split_k(work, 132).sharing_jobs == 0);
    CHECK(last_wave::stream_k(work, 132).sharing_jobs == 132);
    CHECK(last_wave::stream_k(work, 132).share == 100);
}

TEST_CASE("tiles are split only where that is worth a second kernel") {
    using shakedown::contains;
    CHECK(contains(choice(Type::fp32, {256, 256, 65536}, {square}), "-K over "));
    CHECK(choice(Type::fp32, {1152, 1024, 2112}, {square}) ==
          "144 tiles of 64 x 128, 3 stages 16 deep, split-K of the last 12 over 132 blocks of 12 steps");
    CHECK(contains(choice(Type::fp32, {640, 1280, 8448}, {square}), "stream-K over 132 blocks of 400 steps"));
    CHECK(choice(Type::fp32, {768, 1408, 4096}, {square}) == "132 tiles of 64 x 128, 3 stages 16 deep");
    CHECK(choice(Type::fp32, {64, 128, 32}, {square}) == "1 tile of 64 x 128, 3 stages 16 deep");
}

TEST_CASE("the slices of a cluster cover k once, and none is empty") {
    for (unsigned count = 2; count <= most_cluster_blocks; ++count) {
        for (const int k : {64 * static_cast<int>(count) - 63, 513, 1000, 4096, longest_side}) {
            const Work work = {{1, 1, k}, tensor.tile};
            int covered = 0;
            for (unsigned slice = 0; slice < count; ++slice) {
                const Part part = work.slice_of(Parts(work, 0).next(), slice, count);
                REQUIRE((part.first_k == covered && part.length > 0 && part.is_whole()));
                covered += part.length;
            }
            REQUIRE(covered == k);
        }
    }
}

TEST_CASE("a cluster needs work for each of its blocks, and room on the GPU") {
    const auto possible = [](Shape shape, Cluster cluster) {
        return !possible_plans({in_clusters(tensor, cluster)}, {}, on_h100(Type::bf16, shape)).empty();
    };
    CHECK((possible({129, 8, 64}, {2, 1, 1}) && !possible({128, 8, 64}, {2, 1, 1})));
    CHECK((possible({8, 264, 64}, {1, 2, 1}) && !possible({8, 256, 64}, {1, 2, 1})));
    CHECK((possible({8, 8, 200}, {1, 1, 4}) && !possible({8, 8, 192}, {1, 1, 4})));
    CHECK_FALSE(possible({8, 8, 4096}, {1, 1, 8}));

    // 30 clusters of four fit, so 32 take two waves.
    const std::vector<Tiling> both = {in_clusters(tensor, {1, 1, 2}), in_clusters(tensor, {1, 1, 4})};
    CHECK(choice(Type::bf16, {768, 1280, 8192}, both) ==
          "30 tiles of 128 x 256, 4 stages 64 deep, split-K by 4 in clusters");
    CHECK(plan_on_h100(Type::bf16, {1024, 1024, 8192}, both).tiling.cluster.deep == 2);
}

TEST_CASE("a tile of any height gets the one that fills the last wave") {
    const auto rows_for = [](Shape shape, Cluster cluster = {}) {
        Tiling swapped = in_clusters(tensor, cluster);
        swapped.tile = {160, 128, 64};
        swapped.least_rows = 72;
        const std::vector<Plan> plans = possible_plans({swapped}, {}, on_h100(Type::bf16, shape));
        REQUIRE(plans.size() == 1);
        CHECK(plans[0].work.tile.rows == plans[0].tiling.tile.rows * cluster.down);
        CHECK(shakedown::contains(describe(plans[0]), "operands swapped"));
        return plans[0].tiling.tile.rows;
    };
    CHECK(rows_for({3136, 512, 4608}) == 96);              // 33 x 4 tiles
    CHECK(rows_for({3136, 512, 4608}, {2, 1, 1}) == 104);  // 17 x 4 pairs would not fit
    CHECK(rows_for({1576, 3072, 768}) == 144);             // two waves
    CHECK(rows_for({1, 1, 1}) == 72);
    CHECK(rows_for({longest_side, 1, 1}) == 160);
}

TEST_CASE("the tensor cores' rate does not follow that of the fp32 cores") {
    Tiling mma = tensor;
    mma.cores = Cores::mma;
    const auto seconds = [&](int sm) {
        Problem problem = on_h100(Type::bf16, {8192, 8192, 8192});
        problem.sm = sm;
        return modelled_seconds({mma, {problem.shape, mma.tile}}, problem);
    };
    CHECK(seconds(89) > 2 * seconds(90));
    CHECK(seconds(89) > 2 * seconds(80));
    // An RTX 4090's are twice as fast as its fp32 cores.
    CHECK(seconds(89) > operations({8192, 8192, 8192}) / (2 * on_h100(Type::bf16, {}).fp32_flops));
}

TEST_CASE("the tile follows the shape, and fits the GPU") {
    CHECK(plan_on_h100(Type::fp32, {8, 14336, 4096}, {square, flat}).work.tile.rows == 16);
    CHECK(plan_on_h100(Type::fp32, {4096, 4096, 4096}, {flat, square}).work.tile.rows == 64);
    CHECK(plan_on_h100(Type::bf16, {4096, 4096, 4096}, {flat, tensor}).work.tile.rows == 128);
    CHECK(plan_on_h100(Type::bf16, {4096, 4096, 4096}, {tensor, flat}, 64 << 10).work.tile.rows == 16);
}

TEST_CASE("rows are padded if the kernel cannot read them, or if the copy saves more than it takes") {
    const auto padded = [](Shape shape, Reads reads) {
        Tiling tiling = tensor;
        tiling.reads = reads;
        const Plan plan = plan_on_h100(Type::bf16, shape, {tiling});
        CHECK(workspace_bytes(plan) >= (plan.pad_b ? 2 * element_count(shape.k, shape.n) : 0));
        return std::string(plan.pad_a ? "A" : "") + (plan.pad_b ? "B" : "");
    };
    CHECK(padded({4096, 4096, 4096}, Reads::vectors).empty());
    CHECK(padded({1, 4097, 4099}, Reads::vectors) == "AB");
    CHECK(padded({1, 4097, 4096}, Reads::elements).empty());
    CHECK(padded({5000, 5000, 4096}, Reads::vectors) == "B");
    CHECK(padded({1, 5000, 4096}, Reads::vectors).empty());
}
