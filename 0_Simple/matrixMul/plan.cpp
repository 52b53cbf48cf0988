#include "plan.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "common/text.hpp"
#include "cost.hpp"
#include "peer.hpp"

namespace matmul {

using namespace shakedown;

namespace {

constexpr std::size_t shortlist_length = 40;

// The plans of all rungs that run, best first. A plan that several rungs have gets one number.
std::vector<Candidate> numbered_plans(const std::vector<Rung>& ladder, const Problem& problem) {
    std::vector<Candidate> all;
    for (const Rung& rung : ladder) {
        if (!takes(rung, problem.type) || !has(problem.features, needs(rung, problem.type))) continue;
        for (const Plan& plan : possible_plans(rung.tilings, rung.splits, problem))
            all.push_back({&rung, plan, static_cast<int>(all.size()), modelled_seconds(plan, problem)});
    }
    // Of equals, the lower rung stays first.
    std::sort(all.begin(), all.end(), [](const Candidate& a, const Candidate& b) {
        return std::pair(a.modelled_seconds, a.number) < std::pair(b.modelled_seconds, b.number);
    });
    std::map<std::pair<std::uintptr_t, std::string>, int> numbers;
    for (Candidate& each : all) {
        const auto kernel = reinterpret_cast<std::uintptr_t>(each.plan->tiling.launch);
        const int next = static_cast<int>(numbers.size()) + 1;
        each.number = numbers.try_emplace({kernel, describe(*each.plan)}, next).first->second;
    }
    return all;
}

// Those of one rung, or of any. A plan then counts for the lowest rung that has it.
std::vector<Candidate> plans_of(std::optional<int> rung, const std::vector<Candidate>& all) {
    std::vector<Candidate> plans;
    std::set<int> seen;
    for (const Candidate& each : all) {
        if ((!rung || rung == each.rung->name.number) && seen.insert(each.number).second)
            plans.push_back(each);
    }
    return plans;
}

Shortlist shortlist(std::vector<Candidate> plans) {
    // Only a product that is too large for any memory has no plan.
    if (plans.empty()) {
        throw Refusal(Outcome::bad_usage,
                      {"size-too-large", Severity::error, "This product needs more memory than a GPU has.",
                       "", "Use a smaller size."});
    }
    plans.resize(std::min(plans.size(), shortlist_length), plans.front());
    return plans;
}

std::vector<Shortlist> forced_plans(const std::vector<Candidate>& plans, const PlanChoice& choice) {
    std::vector<Shortlist> forced;
    for (const Candidate& each : plans) {
        if (choice.all || choice.number == each.number) forced.push_back({each});
    }
    if (!forced.empty()) return forced;
    if (plans.empty())
        throw usage_refusal("This kernel has no plan for this product.", "Leave out --plan, or --kernel.");
    throw usage_refusal(
        format("There is no plan %d for these sizes, this type and this kernel.", choice.number.value_or(0)),
        "Use --plans in place of --plan, to list those that there are.");
}

std::uint64_t workspace_for(const Candidate& candidate, Shape shape) {
    if (candidate.rung->workspace_bytes != nullptr) return candidate.rung->workspace_bytes(shape);
    return candidate.plan ? workspace_bytes(*candidate.plan) : 0;
}

std::uint64_t set_bytes(Type type, Shape shape, std::uint64_t guard_bytes) {
    const auto [m, n, k] = shape;
    return saturating_sum(
        {matrix_bytes(type, m, k), matrix_bytes(type, k, n), matrix_bytes(type, m, n), 3 * guard_bytes});
}

MemoryPlan plan_memory(const std::vector<Shortlist>& rungs, const Problem& problem, Rotation rotation,
                       std::uint64_t guard_bytes) {
    MemoryPlan plan = {rotation, 0, guard_bytes};
    for (const Shortlist& candidates : rungs) {
        for (const Candidate& each : candidates)
            plan.workspace_bytes = std::max(plan.workspace_bytes, workspace_for(each, problem.shape));
    }
    plan.device_bytes = saturating_sum(
        {saturating_product({set_bytes(problem.type, problem.shape, guard_bytes), rotation.sets}),
         plan.workspace_bytes});
    // The host holds a copy of C and the fp64 product.
    plan.host_bytes = saturating_product(
        {element_count(problem.shape.m, problem.shape.n), element_bytes(problem.type) + sizeof(double)});
    return plan;
}

}  // namespace

Problem make_problem(Type type, Shape shape, const Gpu& gpu, int most_shared_bytes) {
    Problem problem = {type, shape, 0, gpu.multiprocessors, most_shared_bytes, gpu.l2_bytes};
    // The estimates are typical of recent GPUs: 1.5 GHz, 128 cores in a multiprocessor, and 40 operations
    // in the time that a byte takes. They can only cost speed.
    problem.clock_hz = gpu.clock_khz > 0 ? gpu.clock_khz * 1e3 : 1.5e9;
    problem.fp32_flops = peak_fp32_flops(gpu).value_or(2 * 128 * problem.clock_hz * gpu.multiprocessors);
    problem.memory_bytes_per_second = peak_memory_bytes_per_second(gpu).value_or(problem.fp32_flops / 40);
    problem.sm = gpu.sm();
    return problem;
}

Selection choose_rungs(const std::vector<Rung>& ladder, const KernelChoice& kernel, const PlanChoice& plan,
                       const Problem& problem) {
    const bool by_default = !kernel.all && !kernel.number;
    Selection selection;
    std::vector<const Rung*> runnable;
    for (const Rung& rung : ladder) {
        if (!takes(rung, problem.type) || (kernel.number && kernel.number != rung.name.number)) continue;
        if (by_default && rung.tilings.empty()) continue;
        (has(problem.features, needs(rung, problem.type)) ? runnable : selection.waived).push_back(&rung);
    }
    // If no rung can be the default, the lowest says what the type needs at least.
    if (by_default) selection.waived.resize(runnable.empty() && !selection.waived.empty() ? 1 : 0);
    if (runnable.empty()) return selection;

    const std::vector<Candidate> all = numbered_plans(ladder, problem);
    selection.plans = plans_of(kernel.number, all);
    if (plan.all || plan.number) {
        selection.runnable = forced_plans(selection.plans, plan);
    } else if (by_default) {
        selection.runnable = {shortlist(selection.plans)};
    } else {
        for (const Rung* rung : runnable) {
            selection.runnable.push_back(
                rung->launch != nullptr ? Shortlist{{rung}} : shortlist(plans_of(rung->name.number, all)));
        }
    }
    return selection;
}

std::vector<Shape> awkward_shapes(int multiprocessors) {
    // Two tiles of 32 x 32 for each multiprocessor. Warps drift apart, and races show, only on a busy GPU.
    const int busy = 32 * static_cast<int>(std::ceil(std::sqrt(2 * multiprocessors)));
    return {{32, 32, 32},    // whole tiles
            {64, 32, 96},    // three different sides, so that no two can be mixed up
            {32, 64, 33},    // k just past a tile
            {33, 32, 16},    // m just past a tile
            {32, 35, 16},    // rows of B and C that do not start on 16 bytes
            {1, 1, 1},       // less than any tile
            {3, 5, 2},       //
            {1, 259, 7},     // one row
            {259, 1, 7},     // one column
            {5, 3, 1031},    // a long sum
            {127, 129, 31},  // either side of a large tile
            {busy + 1, busy + 4, 132}};
}

Shape reference_panel(Shape shape) {
    constexpr int side = 2048;
    Shape panel = {std::min(shape.m, side), std::min(shape.n, side), std::min(shape.k, side)};
    // Where two sides are short the third grows, or a thin product would take thousands of tiny panels.
    panel.m = std::min(shape.m, side * side / std::max(panel.n, panel.k));
    panel.n = std::min(shape.n, side * side / std::max(panel.m, panel.k));
    panel.k = std::min(shape.k, side * side / std::max(panel.m, panel.n));
    return panel;
}

std::uint64_t matrix_bytes(Type type, int rows, int columns) {
    return saturating_product({element_count(rows, columns), element_bytes(type)});
}

MemoryPlan plan_timed_run(const std::vector<Shortlist>& rungs, const Problem& problem, bool with_cublas) {
    const Rotation rotation = plan_rotation(set_bytes(problem.type, problem.shape, 0), problem.l2_bytes);
    MemoryPlan plan = plan_memory(rungs, problem, rotation, 0);
    if (with_cublas) {
        const auto [m, n, k] = reference_panel(problem.shape);
        const std::uint64_t elements = element_count(m, k) + element_count(k, n) + element_count(m, n);
        plan.device_bytes =
            saturating_sum({plan.device_bytes, elements * sizeof(double), peer_workspace_bytes});
    }
    return plan;
}

MemoryPlan plan_awkward_run(const std::vector<Shortlist>& rungs, const Problem& problem, bool guarded) {
    // Room for a tile of 256 x 256 that hangs over the last row.
    const auto [m, n, k] = problem.shape;
    const std::uint64_t guard_bytes = matrix_bytes(problem.type, 256, std::max(n, k) + 1);
    return plan_memory(rungs, problem, {}, guarded ? guard_bytes : 0);
}

}  // namespace matmul
