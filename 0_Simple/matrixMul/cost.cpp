#include "cost.hpp"

#include <algorithm>
#include <cmath>

#include "common/text.hpp"

namespace matmul {
namespace {

// Like the paces, these are fitted to timings on an H100 or an H200.
constexpr double start_seconds = 2.5e-6;    // from the launch to the first arithmetic, and after the last
constexpr double pair_seconds = 2.4e-6;     // more, for blocks that start and end in pairs
constexpr double padding_seconds = 1.5e-6;  // for the kernel that pads
constexpr double adding_seconds = 2.5e-6;   // for the kernel that adds up the parts
constexpr double call_seconds = 3.3e-6;     // that the host needs for each launch

constexpr double memory_efficiency = 0.86;
constexpr double intake_per_cycle = 58;  // bytes that a multiprocessor can take in
constexpr double cache_per_cycle = 46;   // bytes that the L2 cache delivers for each, when all are reading

// How many times its size each of these moves through memory, or takes as long as if it did.
constexpr double padded_matrix_trips = 2.2;
constexpr double slot_trips = 1.4;
constexpr double straddling_c_trips = 1.4;  // a write to part of a sector must first read the rest

// Blocks that share a tile unevenly are at different k, so their reads no longer reach the cache together.
constexpr double out_of_step_reads = 1.5;

// A row of B of 16 bytes counts as this many, since all multiprocessors then ask for the same few lines.
// The kernels that shift their rows suffer half as much.
constexpr double tiny_row_bytes = 700;

// A box of B is 64 columns wide. If B is narrower, a further box holds only zeros, and counts as this many.
constexpr double empty_box_loads = 3;

// Reads are served in sectors of 32 bytes and lines of 128. A row that straddles them takes this much longer.
double straddling(std::uint64_t row_bytes) {
    if (row_bytes % 16 != 0) return 4.4;
    if (row_bytes % 32 != 0) return 2.6;
    return row_bytes % 128 != 0 ? 1.4 : 1;
}

double times(double count, double group) {
    return std::ceil(count / group);
}

int blocks_per_tile(const Tiling& tiling) {
    return tiling.blocks.row * tiling.blocks.column;
}

bool cuts_unevenly(const Work& work) {
    return work.sharing_jobs > 0 && work.slices == 0;
}

// The times that a plan would take if one thing alone held it up.
class Limits {
public:
    Limits(const Plan& plan, const Problem& problem)
        : plan_(plan),
          problem_(problem),
          bytes_(element_bytes(problem.type)),
          workers_(problem.multiprocessors / blocks_per_tile(plan.tiling)) {}

    [[nodiscard]] double a_bytes() const { return bytes_of(problem_.shape.m, problem_.shape.k); }
    [[nodiscard]] double b_bytes() const { return bytes_of(problem_.shape.k, problem_.shape.n); }

    [[nodiscard]] double slot_bytes() const {
        const Work& work = plan_.work;
        return (work.sharing_jobs + (cuts_unevenly(work) ? work.shared_tiles() : 0.0)) * rows() * columns() *
               4;
    }

    // The arithmetic of the busiest multiprocessor. Small blocks fill its four quarters only in groups.
    [[nodiscard]] double arithmetic() const {
        const Pace& pace = plan_.tiling.pace;
        const int group = std::max(1, 4 * shakedown::warp_size / plan_.tiling.threads);
        double steps =
            steps_in_groups_of(group) * group * pace.step + steps_in_groups_of(pace.resident) * pace.stall;
        if (b_row_bytes() % 16 != 0 || a_row_bytes() % 16 != 0) steps *= pace.unaligned_step;
        if (!has(problem_.features, feature::async_copy)) steps *= pace.without_async_copies;

        const Work& work = plan_.work;
        double parts = times(work.whole_tiles, workers_) +
                       times(work.sharing_jobs, workers_) * (cuts_unevenly(work) ? 2 : 1);
        parts *= pace.part * (problem_.shape.n * bytes_ % 16 != 0 ? pace.unaligned_part : 1);
        return (steps + parts) * 2 * 128 * problem_.multiprocessors / problem_.fp32_flops;
    }

    // Its loads. The blocks of a pair make half of them each.
    [[nodiscard]] double intake() const {
        const double of_a = rows() * (reads_vectors() ? straddling(a_row_bytes()) : 1);
        const double of_b = columns() * (reads_vectors() ? straddling(b_row_bytes()) : 1) * sector_waste();
        const bool narrow = plan_.tiling.reads == Reads::vectors && problem_.shape.n < 64;
        const double zeros = narrow ? empty_box_loads * std::max(plan_.work.tile.columns - 64, 0) : 0;
        const double step =
            (of_a + of_b + zeros) * bytes_of(1, std::min(problem_.shape.k, plan_.work.tile.depth));
        return steps_in_groups_of(1) * step / blocks_per_tile(plan_.tiling) / intake_per_cycle /
               problem_.clock_hz;
    }

    // A is read from the cache once for each column of tiles, and B once for each row of them.
    [[nodiscard]] double cache() const {
        const Work& work = plan_.work;
        double reads = a_bytes() * times(problem_.shape.n, work.tile.columns) +
                       b_bytes() * times(problem_.shape.m, work.tile.rows) * sector_waste();
        if (reads_vectors() && problem_.shape.n <= 8) {
            const double row_bytes = tiny_row_bytes / (plan_.tiling.reads == Reads::shifted_vectors ? 2 : 1);
            reads += row_bytes * problem_.shape.k * times(problem_.shape.m, work.tile.rows);
        }
        if (cuts_unevenly(work)) reads *= 1 + out_of_step_reads * work.shared_tiles() / work.schedule.tiles();
        return reads / (cache_per_cycle * problem_.multiprocessors * problem_.clock_hz);
    }

    // Each matrix passes through memory once.
    [[nodiscard]] double memory() const {
        const double c_trips = problem_.shape.n * bytes_ % 32 != 0 ? straddling_c_trips : 1;
        // Tiles side by side share the lines that straddle them, unless they are at different k.
        const double b_trips = cuts_unevenly(plan_.work) && b_row_bytes() % 128 != 0 ? out_of_step_reads : 1;
        return (a_bytes() + b_trips * b_bytes() + c_trips * bytes_of(problem_.shape.m, problem_.shape.n)) /
               (memory_efficiency * problem_.memory_bytes_per_second);
    }

private:
    [[nodiscard]] double bytes_of(int height, int width) const {
        return static_cast<double>(element_count(height, width)) * static_cast<double>(bytes_);
    }

    // What a tile holds of a small matrix.
    [[nodiscard]] double rows() const { return std::min(problem_.shape.m, plan_.work.tile.rows); }
    [[nodiscard]] double columns() const { return std::min(problem_.shape.n, plan_.work.tile.columns); }

    [[nodiscard]] bool reads_vectors() const {
        return plan_.tiling.reads == Reads::vectors || plan_.tiling.reads == Reads::shifted_vectors;
    }
    [[nodiscard]] std::uint64_t a_row_bytes() const { return plan_.pad_a ? 128 : problem_.shape.k * bytes_; }
    [[nodiscard]] std::uint64_t b_row_bytes() const { return plan_.pad_b ? 128 : problem_.shape.n * bytes_; }

    // A tile narrower than a sector still fetches whole sectors of B.
    [[nodiscard]] double sector_waste() const {
        return std::max(1.0, std::min(32.0 / bytes_of(1, 1), 1.0 * problem_.shape.n) / columns());
    }

    // The steps of the busiest multiprocessor, counting those of `group` jobs as one.
    [[nodiscard]] double steps_in_groups_of(int group) const {
        const Work& work = plan_.work;
        return times(work.whole_tiles, workers_ * group) * work.steps +
               times(work.sharing_jobs, workers_ * group) * work.share;
    }

    const Plan& plan_;
    const Problem& problem_;
    std::uint64_t bytes_;
    int workers_;
};

bool fits(const Tiling& tiling, const Problem& problem) {
    const double tiles =
        times(problem.shape.m, tiling.tile.rows) * times(problem.shape.n, tiling.tile.columns);
    return (tiling.types & only(problem.type)) != 0 && tiling.shared_bytes <= problem.most_shared_bytes &&
           blocks_per_tile(tiling) <= problem.multiprocessors && tiles < 1e9;
}

std::vector<Work> ways_to_deal(const Tiling& tiling, const std::vector<Sharing>& sharings,
                               const Problem& problem) {
    std::vector<Work> ways = {{problem.shape, tiling.tile}};
    const int workers = problem.multiprocessors / blocks_per_tile(tiling);
    for (const Sharing share : sharings) {
        for (const double jobs_each : {0.5, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0}) {
            if (jobs_each > std::max(tiling.pace.resident, 3)) break;
            const Work work = share(ways.front(), static_cast<unsigned>(std::ceil(jobs_each * workers)));
            // If long jobs and short ones start together, the GPU may give one multiprocessor all long ones.
            if (work.whole_tiles == 0 ||
                work.whole_tiles >= static_cast<unsigned>(tiling.pace.resident * workers))
                ways.push_back(work);
        }
    }
    return ways;
}

std::vector<bool> padding_choices(Reads reads, int columns) {
    if (reads == Reads::elements || columns == aligned_pitch(columns)) return {false};
    if ((reads == Reads::vectors && columns % 8 != 0) || (reads == Reads::pairs && columns % 2 != 0))
        return {true};
    return {false, true};
}

}  // namespace

double modelled_seconds(const Plan& plan, const Problem& problem) {
    // The limits overlap, but not perfectly: this is a little more than the largest of them.
    const Limits limits(plan, problem);
    double fourth_powers = 0;
    for (const double limit : {limits.arithmetic(), limits.intake(), limits.cache(), limits.memory()})
        fourth_powers += std::pow(limit, 4);
    double seconds = start_seconds + std::pow(fourth_powers, 0.25);
    if (blocks_per_tile(plan.tiling) > 1) seconds += pair_seconds;

    int launches = 1;
    const auto add_kernel = [&](double to_start, double bytes) {
        if (bytes == 0) return;
        seconds += to_start + bytes / problem.memory_bytes_per_second;
        ++launches;
    };
    add_kernel(padding_seconds, padded_matrix_trips * ((plan.pad_a ? limits.a_bytes() : 0) +
                                                       (plan.pad_b ? limits.b_bytes() : 0)));
    add_kernel(adding_seconds, slot_trips * limits.slot_bytes());
    return std::max(seconds, launches * call_seconds);
}

Plan cheapest_plan(const std::vector<Tiling>& tilings, const std::vector<Sharing>& sharings,
                   const Problem& problem) {
    // No tiling fits only if the product is too large for any memory, which is refused later.
    Plan best = {tilings.front(), {problem.shape, tilings.front().tile}, false, false, HUGE_VAL};
    for (Tiling tiling : tilings) {
        if (!fits(tiling, problem)) continue;
        const int room = problem.most_shared_bytes / std::max(tiling.shared_bytes, 1);
        tiling.pace.resident = std::min(tiling.pace.resident, room);
        for (const Work& work : ways_to_deal(tiling, sharings, problem)) {
            for (const bool pad_a : padding_choices(tiling.reads, problem.shape.k)) {
                for (const bool pad_b : padding_choices(tiling.reads, problem.shape.n)) {
                    Plan plan = {tiling, work, pad_a, pad_b};
                    plan.seconds = modelled_seconds(plan, problem);
                    if (plan.seconds < best.seconds) best = plan;
                }
            }
        }
    }
    return best;
}

std::uint64_t workspace_bytes(const Plan& plan) {
    const auto [m, n, k] = plan.work.shape;
    return shakedown::saturating_sum(
        {plan.work.slot_bytes(), plan.pad_a ? aligned_bytes(m, k) : 0, plan.pad_b ? aligned_bytes(k, n) : 0});
}

std::string describe(const Plan& plan) {
    using shakedown::format;
    const Work& work = plan.work;
    const bool paired = blocks_per_tile(plan.tiling) > 1;
    std::string text = format("%u tile%s of %d x %d", work.schedule.tiles(),
                              work.schedule.tiles() == 1 ? "" : "s", work.tile.rows, work.tile.columns);
    if (paired) text += " for pairs of blocks";
    if (work.sharing_jobs > 0) {
        text += work.whole_tiles > 0 ? format(", the last %u", work.shared_tiles()) : ",";
        text += format(" shared among %u %s", work.sharing_jobs, paired ? "pairs" : "blocks");
    }
    if (plan.pad_a) text += ", A padded";
    if (plan.pad_b) text += ", B padded";
    return text;
}

}  // namespace matmul
