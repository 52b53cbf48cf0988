// How a product is dealt out to blocks, and the choices of the cost model.
#include "0_Simple/matrixMul/cost.hpp"

#include <map>
#include <set>

#include "0_Simple/matrixMul/kernels/16_last_wave.cuh"
#include "0_Simple/matrixMul/plan.hpp"
#include "ctest/unit/support/catch.hpp"
#include "ctest/unit/support/fixtures.hpp"

using namespace matmul;

namespace {

constexpr std::array<Sharing, 2> sharings = {split_inner_side, last_wave::share};
const Tiling square = {{64, 128, 16}, 128, 40 << 10, Reads::elements, {1, 1300, 0, 1700}};
const Tiling flat = {{16, 128, 16}, 128, 20 << 10, Reads::elements, {1, 400, 0, 500}};
const Tiling tensor = {{128, 256, 64}, 288, 96 << 10, Reads::vectors, {1, 1400, 0, 3900}};

Plan plan_on_h100(Type type, Shape shape, const std::vector<Tiling>& tilings,
                  int most_shared_bytes = 227 << 10) {
    return cheapest_plan(
        tilings, {sharings.begin(), sharings.end()},
        make_problem(type, shape, fixtures::modelled_h100(), features_of(90), most_shared_bytes));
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
        for (const Sharing share : sharings) REQUIRE(fault_in(share({shape, square.tile}, workers)).empty());
    }
    for (const Sharing share : sharings)
        CHECK(fault_in(share({{1, 300, longest_side}, square.tile}, 132)).empty());
}

TEST_CASE("sharing the last wave gives every block the same work, where splitting cannot") {
    const Work work = {{640, 1280, 16 * 132}, square.tile};  // 100 tiles
    CHECK(split_inner_side(work, 132).sharing_jobs == 0);
    CHECK(last_wave::share(work, 132).sharing_jobs == 132);
    CHECK(last_wave::share(work, 132).share == 100);
}

TEST_CASE("tiles are shared only where that is worth a second kernel") {
    CHECK(choice(Type::fp32, {256, 256, 65536}, {square}) == "8 tiles of 64 x 128, shared among 264 blocks");
    CHECK(choice(Type::fp32, {1152, 1024, 2112}, {square}) ==
          "144 tiles of 64 x 128, the last 12 shared among 132 blocks");
    CHECK(choice(Type::fp32, {768, 1408, 4096}, {square}) == "132 tiles of 64 x 128");
    CHECK(choice(Type::fp32, {64, 128, 32}, {square}) == "1 tile of 64 x 128");
}

TEST_CASE("the tile follows the shape, and fits the GPU") {
    CHECK(plan_on_h100(Type::fp32, {8, 14336, 4096}, {square, flat}).work.tile.rows == 16);
    CHECK(plan_on_h100(Type::fp32, {4096, 4096, 4096}, {flat, square}).work.tile.rows == 64);
    CHECK(plan_on_h100(Type::bf16, {4096, 4096, 4096}, {flat, tensor}).work.tile.rows == 128);
    CHECK(plan_on_h100(Type::bf16, {4096, 4096, 4096}, {tensor, flat}, 64 << 10).work.tile.rows == 16);
}

TEST_CASE("a narrow B gets tiles that leave little to fill, and that read it seldom") {
    const Tiling low = {{64, 128, 64}, 160, 200 << 10, Reads::vectors, {1, 570, 0, 1470}};
    const Tiling tall = {{128, 64, 64}, 288, 200 << 10, Reads::vectors, {1, 610, 0, 1450}};
    CHECK(plan_on_h100(Type::bf16, {24, 48, 449336}, {low, tall}).work.tile.columns == 64);
    CHECK(plan_on_h100(Type::bf16, {24, 128, 449336}, {low, tall}).work.tile.columns == 128);

    const Tiling thin = {{64, 16, 64}, 128, 44 << 10, Reads::shifted_vectors, {4, 240, 470, 1900}};
    Tiling paired = tall;
    paired.tile.rows *= 2;
    paired.blocks = {2, 1};
    CHECK(plan_on_h100(Type::bf16, {10552, 8, 13432}, {thin, paired}).work.tile.rows == 256);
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

TEST_CASE("a product too large for any memory still gets a plan, so that it can be refused for its size") {
    const Plan plan = plan_on_h100(Type::bf16, {longest_side, longest_side, longest_side}, {tensor});
    CHECK(plan.work.sharing_jobs == 0);
    CHECK(workspace_bytes(plan) == 0);
}
