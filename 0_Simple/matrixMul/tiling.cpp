#include "tiling.hpp"

#include <algorithm>
#include <cmath>

#include "common/text.hpp"

namespace matmul {

using namespace shakedown;

namespace {

bool suits(const Tiling& tiling, const Problem& problem) {
    const std::uint64_t down = ceil_div(problem.shape.m, tiling.tile.rows);
    const std::uint64_t across = ceil_div(problem.shape.n, tiling.tile.columns);
    const std::uint64_t steps = ceil_div(problem.shape.k, tiling.tile.depth);
    const auto fills = [](std::uint64_t count, int blocks) {
        return count >= static_cast<std::uint64_t>(blocks);
    };
    const Cluster cluster = tiling.cluster;
    // A product with more tiles is too large for any memory.
    return (tiling.types & only(problem.type)) != 0 && tiling.shared_bytes <= problem.most_shared_bytes &&
           workers_for(tiling, problem) > 0 && down * across < 2'000'000'000 && fills(down, cluster.down) &&
           fills(across, cluster.across) && fills(steps, cluster.deep);
}

// The height at which the busiest multiprocessor has the least to do. A tile's epilogue and its loads of B
// count for a few more rows, which favours fewer and higher tiles.
int best_rows(const Tiling& tiling, const Problem& problem) {
    constexpr int overhead_rows = 24;
    const std::uint64_t across = ceil_div(problem.shape.n, tiling.tile.columns * tiling.cluster.across);
    const int workers = std::max(workers_for(tiling, problem), 1);
    const auto busiest = [&](int rows) {
        const std::uint64_t down = ceil_div(problem.shape.m, rows * tiling.cluster.down);
        return ceil_div(down * across, workers) * (rows + overhead_rows);
    };
    int best = tiling.tile.rows;
    for (int rows = best; rows >= tiling.least_rows; rows -= 8) {
        if (busiest(rows) < busiest(best)) best = rows;
    }
    return best;
}

std::vector<Work> ways_to_deal(const Tiling& tiling, const std::vector<Split>& splits,
                               const Problem& problem) {
    const auto [rows, columns, depth] = tiling.tile;
    std::vector<Work> ways = {
        {problem.shape, {rows * tiling.cluster.down, columns * tiling.cluster.across, depth}}};
    if (tiling.cluster.deep > 1) return ways;
    const int workers = workers_for(tiling, problem);
    for (const Split split : splits) {
        for (const double jobs_each : {0.5, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0}) {
            if (jobs_each > std::max(tiling.resident, 3)) break;
            const Work work = split(ways.front(), static_cast<unsigned>(std::ceil(jobs_each * workers)));
            const bool known = std::any_of(ways.begin(), ways.end(), [&](const Work& other) {
                return other.whole_tiles == work.whole_tiles && other.share == work.share &&
                       other.steps == work.steps;
            });
            // If long jobs and short ones start together, the GPU may give one multiprocessor all long ones.
            const bool mixed =
                work.whole_tiles > 0 && work.whole_tiles < static_cast<unsigned>(tiling.resident * workers);
            if (!known && !mixed) ways.push_back(work);
        }
    }
    return ways;
}

std::vector<bool> padding_choices(const Tiling& tiling, int columns) {
    const Reads reads = tiling.reads;
    if (reads == Reads::elements || columns == aligned_pitch(columns)) return {false};
    if ((reads == Reads::vectors && columns % 8 != 0) || (reads == Reads::pairs && columns % 2 != 0))
        return {true};
    if (tiling.launch == nullptr) return {false};  // the early rungs pad only where they must
    return {false, true};
}

std::string count_of(std::uint64_t count, const char* thing) {
    return std::to_string(count) + " " + thing + (count == 1 ? "" : "s");
}

}  // namespace

int workers_for(const Tiling& tiling, const Problem& problem) {
    const int blocks = tiling.cluster.blocks();
    return blocks == 1 ? problem.multiprocessors : problem.clusters_that_fit[blocks];
}

std::vector<Plan> possible_plans(const std::vector<Tiling>& tilings, const std::vector<Split>& splits,
                                 const Problem& problem) {
    std::vector<Plan> plans;
    for (Tiling tiling : tilings) {
        if (tiling.least_rows > 0) tiling.tile.rows = best_rows(tiling, problem);
        if (!suits(tiling, problem)) continue;
        tiling.resident =
            std::min(tiling.resident, problem.most_shared_bytes / std::max(tiling.shared_bytes, 1));
        for (const Work& work : ways_to_deal(tiling, splits, problem)) {
            for (const bool pad_a : padding_choices(tiling, problem.shape.k)) {
                for (const bool pad_b : padding_choices(tiling, problem.shape.n))
                    plans.push_back({tiling, work, pad_a, pad_b});
            }
        }
    }
    return plans;
}

std::uint64_t workspace_bytes(const Plan& plan) {
    const auto [m, n, k] = plan.work.shape;
    return saturating_sum(
        {plan.work.slot_bytes(), plan.pad_a ? aligned_bytes(m, k) : 0, plan.pad_b ? aligned_bytes(k, n) : 0});
}

std::string describe(const Plan& plan) {
    const Work& work = plan.work;
    const Tile tile = plan.tiling.tile;
    const Cluster cluster = plan.tiling.cluster;
    std::string text = count_of(std::uint64_t{work.schedule.tiles()} * cluster.sharers(), "tile") +
                       format(" of %d x %d, ", tile.rows, tile.columns) +
                       count_of(plan.tiling.stages, "stage") + format(" %d deep", tile.depth);
    if (plan.tiling.least_rows > 0) text += ", operands swapped";
    if (cluster.sharers() > 1) text += format(", multicast %d x %d", cluster.down, cluster.across);
    if (cluster.deep > 1) text += format(", split-K by %d in clusters", cluster.deep);
    if (work.sharing_jobs > 0) {
        text += work.is_stream_k() ? ", stream-K" : ", split-K";
        if (work.whole_tiles > 0) text += format(" of the last %u", work.shared_tiles() * cluster.sharers());
        text += format(" over %u blocks", work.sharing_jobs * cluster.sharers());
        text += " of " + count_of(work.share, "step");
    }
    if (plan.pad_a) text += ", A padded";
    if (plan.pad_b) text += ", B padded";
    return text;
}

}  // namespace matmul
