// Every portable kernel, over awkward sizes, with its threads in both orders. The samples' own verifiers
// judge the results, and the sanitizers every access.
#include <algorithm>
#include <array>
#include <set>

#include "ctest/unit/support/catch.hpp"
#include "run.hpp"

using shakedown::format;
using Rungs = std::set<int>;

namespace {

// A new rung goes into one of its sample's two lists.
const Rungs portable_products = {1, 2, 3, 4, 5, 6, 7, 15, 16, 17, 18, 99};
const Rungs gpu_only_products = {8, 9, 10, 11, 12, 13, 14, 19, 20, 21, 22, 23, 24};
const Rungs portable_sums = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 99};
const Rungs gpu_only_sums = {};

Rungs listed_by(const Run& list) {
    Rungs numbers;
    for (const std::string& row : rows_with(list, " ")) numbers.insert(std::stoi(row));
    return numbers;
}

// --kernel=all runs what the CPU build lists and does not waive. That must be all of the shipped rungs but
// the GPU-only ones.
void check_lists(const std::string& sample, const Rungs& portable, Rungs gpu_only) {
    CHECK(listed_by(run(sample + " --list")) == portable);
    CHECK_FALSE(shakedown::contains(run(sample + " --kernel=all").err, "waived"));
    gpu_only.insert(portable.begin(), portable.end());
    CHECK(listed_by(run_from(SHIPPED_PROGRAMS, sample + " --list")) == gpu_only);
}

void require_pass_in_both_orders(const std::string& command) {
    for (const std::string order : {"STAND_IN_ORDER=forward ", "STAND_IN_ORDER=reverse "}) {
        const Run result = run(order + command);
        INFO(result.story());
        REQUIRE(verdict(result) == "PASS");
    }
}

}  // namespace

TEST_CASE("each rung of matrixMul runs on the CPU or is listed as GPU-only", "[matrixMul]") {
    check_lists("matrixMul --size=1", portable_products, gpu_only_products);
}

TEST_CASE("every portable rung multiplies any shape", "[matrixMul]") {
    // Tiles are 32 or 128 on a side and 16 or 32 deep, and a vector load takes 4 floats if rows are aligned.
    const std::vector<std::array<int, 3>> shapes = {
        {1, 1, 1},      {2, 3, 5},      {1, 131, 7},   {131, 1, 4},    {31, 33, 15},
        {33, 31, 17},   {32, 32, 32},   {37, 36, 131}, {127, 129, 33}, {129, 127, 31},
        {128, 128, 16}, {130, 132, 36}, {5, 8, 257}};
    for (const auto& [m, n, k] : shapes) {
        for (const int rung : portable_products) {
            if (rung == 18 && m * n > 1200) continue;  // the thin rung takes hundreds of blocks for a square
            require_pass_in_both_orders(
                format("matrixMul --kernel=%d --hA=%d --wB=%d --wA=%d", rung, m, n, k));
        }
    }
}

TEST_CASE("the pipelined rung multiplies with its larger tilings too", "[matrixMul]") {
    // With one multiprocessor, the tiling that wastes least wins: 64x128 here, and 128x256 where it fits.
    for (const char* sides :
         {"--hA=127 --wB=124", "--hA=63 --wB=255", "--hA=127 --wB=508", "--hA=255 --wB=255"}) {
        require_pass_in_both_orders(
            format("STAND_IN_GPUS=h100-slice matrixMul --kernel=7 --wA=67 %s", sides));
    }
    require_pass_in_both_orders("STAND_IN_GPUS=p400 matrixMul --kernel=7 --hA=128 --wB=256 --wA=1");
}

TEST_CASE("the planned rungs multiply with every size of tile, whole and split", "[matrixMul]") {
    std::string tables;
    for (const char* flags :
         {"17 --hA=3 --wB=131 --wA=40", "17 --hA=66 --wB=4 --wA=20", "18 --hA=2 --wB=1 --wA=2100",
          "18 --hA=5 --wB=1 --wA=300 --type=bf16", "18 --hA=1 --wB=3 --wA=70 --type=fp16"}) {
        const Run result = run(format("matrixMul --plan=all --kernel=%s", flags));
        INFO(result.story());
        CHECK(verdict(result) == "PASS");
        tables += result.out;
    }
    for (const char* plan : {"64 x 128, 3 stages 16 deep, split-K", "64 x 128, 3 stages 8 deep, stream-K",
                             "64 x 64, 3 stages 8 deep\n", "32 x 16, 3 stages 32 deep, split-K",
                             "1 x 128, 1 stage 64 deep, split-K", "4 x 1, 1 stage 2048 deep, split-K"}) {
        CAPTURE(plan, tables);
        CHECK(shakedown::contains(tables, plan));
    }
}

TEST_CASE("a plan that is listed can be forced", "[matrixMul]") {
    const Run result = run("matrixMul --size=9 --plans --plan=3");
    INFO(result.story());
    const std::string plan = rows_with(result, "Plan:   ").at(0).substr(8);
    const Words rows = rows_with(result, plan);
    CHECK(std::any_of(rows.begin(), rows.end(),
                      [](const std::string& row) { return shakedown::trim(row).rfind("3 ", 0) == 0; }));
    CHECK(verdict(result) == "PASS");
}

TEST_CASE("each rung of reduction runs on the CPU or is listed as GPU-only", "[reduction]") {
    check_lists("reduction --n=1", portable_sums, gpu_only_sums);
}

TEST_CASE("every rung sums any count", "[reduction]") {
    // A block of 256 threads takes 256, 512 or 4096 ints, by its rung. A wide load takes 4.
    for (const int n : {1, 2, 3, 5, 31, 33, 255, 256, 257, 511, 513, 1021, 4095, 4096, 4097, 8209}) {
        require_pass_in_both_orders(format("reduction --kernel=all --threads=256 --n=%d", n));
    }
    for (const char* type : {"float", "double"}) {
        for (const int n : {1, 257, 2047, 4099}) {
            require_pass_in_both_orders(
                format("reduction --kernel=all --threads=128 --type=%s --n=%d", type, n));
        }
    }
}

TEST_CASE("every rung sums with any block and grid", "[reduction]") {
    for (const char* flags : {"--n=67 --threads=1",                    // many passes
                              "--n=17417 --threads=32",                // more blocks than threads
                              "--n=4099 --threads=64 --maxblocks=3",   // several trips, the last one short
                              "--n=3583 --threads=128 --maxblocks=1",  // one block does it all
                              "--n=16411 --threads=1024",              // every warp that a block can have
                              "--n=5003 --cpufinal", "--n=5003 --threads=32 --cputhresh=7"}) {
        require_pass_in_both_orders(format("reduction --kernel=all %s", flags));
    }
}

TEST_CASE("the pricing kernels take every path of every option once", "[pricing]") {
    // A draw is 4 or 8 paths, a warp's run is 512 draws, and an option gets a warp for each 4096 draws.
    for (const int paths : {1, 3, 5, 7, 9, 127, 129, 2047, 2048, 2053, 4095, 4105, 16383, 16389, 32779}) {
        require_pass_in_both_orders(format("replay_prices --options=%d --paths=%d", 1 + paths % 5, paths));
    }
    require_pass_in_both_orders("replay_prices --options=37 --paths=13");  // the last has a launch to itself
    require_pass_in_both_orders(
        "replay_prices --options=1 --paths=540679");  // more warps than a warp has lanes
}

TEST_CASE("each sampling agrees with Black-Scholes", "[pricing]") {
    for (const char* sampling : {"plain", "antithetic", "stratified"}) {
        require_pass_in_both_orders(
            format("MonteCarloMultiGPU --options=131 --paths=4099 --accuracy=0.5 --sampling=%s", sampling));
    }
}

TEST_CASE("bandwidthTest fills, copies and checks any number of bytes", "[machines]") {
    // 4096 bytes fill a slot, so no padding hides an overrun.
    for (const char* flags :
         {"--size=1", "--start=7 --end=9 --increment=1 --memory=pageable", "--size=2049 --wc --cputiming",
          "--size=4096", "--size=65549 --bidirectional"}) {
        require_pass_in_both_orders(format("bandwidthTest %s", flags));
    }
}
