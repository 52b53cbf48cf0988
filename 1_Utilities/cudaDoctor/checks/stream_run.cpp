#include "checks/stream_run.hpp"

#include <map>

namespace cuda_doctor::units {

using namespace shakedown;

namespace {

constexpr double longest_launch_seconds = 0.1;  // far inside a display's time limit

// A fault in the integer units also strikes the making of operands and digests, and there a replay shows
// nothing. About a third of its strikes in the stream of the integer check are on the instructions under
// test.
constexpr int most_replays = 40;  // of windows
constexpr double seconds_for_replays = 4;
constexpr std::size_t most_suspects = 8;

struct Windows {
    unsigned first;
    unsigned count;
};

// Cuts `whole` into about eight pieces, and puts the first on top.
void push_pieces(std::vector<Windows>& stack, Windows whole) {
    const auto size = static_cast<unsigned>(ceil_div(whole.count, 8));
    for (unsigned left = whole.count; left > 0;) {
        const unsigned count = std::min(size, left);
        left -= count;
        stack.push_back({whole.first + left, count});
    }
}

class StreamRun {
public:
    StreamRun(Pose pose, const Effort& effort, Workspace& workspace, CheckResult& result)
        : pose_(pose),
          effort_(effort),
          workspace_(workspace),
          result_(result),
          problem_(pose(workspace.target, effort.seed, std::nullopt)),
          // Half of the SM's threads and registers are the load's.
          threads_(std::min(problem_.threads, effort.keep_load ? workspace.threads : 2 * workspace.threads)),
          blocks_(round_up(workspace.multiprocessors, problem_.cluster_blocks)) {
        // Beside a load, the GPU would give some SMs two blocks and others none. From SM 70 on, a block that
        // asks for over half of the shared memory, and leaves it unused, keeps a second one out.
        if (effort.keep_load) problem_.shared_bytes = workspace.target.shared_bytes / 2 + 1024;
    }

    void check_on_host() {
        if (problem_.sweep != nullptr) run_problem(problem_.sweep(workspace_.target, effort_.seed));
        const UnitRun run = run_problem(problem_);
        reached_ = run.reached();
        // A turn of the stream is eight times the work of that run's first launch.
        hurried_ = workspace_.launches == 1 || run.first_seconds() > 1;
        first_turns_ =
            static_cast<unsigned>(std::clamp(0.01 / run.first_seconds(), 1.0, hurried_ ? 1.0 : 4.0));
        if (hurried_) threads_ = group_threads;
        load_stream(problem_);
    }

    // Returns the operand sets of the quarter that got the fewest.
    std::uint64_t stream() {
        const unsigned groups = threads_ / group_threads;
        const std::uint64_t per_window = std::uint64_t{length()} * problem_.sets_per_case;
        std::vector<std::uint64_t> sets(reached_.size());
        std::uint64_t fewest = 0;
        const Stopwatch since_start;
        Windows next = {0, first_turns_ * groups};
        for (int stalls = 0; fewest < full_operand_sets;) {
            const std::uint64_t wanted =
                std::min<std::uint64_t>(next.count, ceil_div(full_operand_sets - fewest, per_window));
            next.count = std::min<std::uint64_t>(
                round_up(wanted, groups), problem_.windows_prepared - next.first % problem_.windows_prepared);
            const Vote vote = launch(next);
            note(vote, next);
            for (std::size_t quarter = 0; quarter < sets.size(); ++quarter)
                sets[quarter] += per_window * vote.groups[quarter] * (next.count / groups);
            const std::uint64_t before = std::exchange(fewest, fewest_where_reached(sets));
            if (fewest == before && ++stalls == 2) blocks_ *= surplus;

            const double left = std::min(effort_.seconds - since_start.seconds(), longest_launch_seconds);
            if (left <= 0 || hurried_ || vote.tally.checked == 0) break;
            next = {next.first + next.count,
                    static_cast<unsigned>(std::clamp(next.count * left / launch_seconds_, 1.0, 1e6))};
        }
        return fewest;
    }

    void replay() {
        const Stopwatch since_start;
        std::size_t suspects = 0;
        for (const auto& [sm, stretches] : outvoted_) {
            if (effort_.blamed.count(sm) != 0 || ++suspects > most_suspects) continue;
            std::vector<Windows> stack;  // what is left to search, with the earliest windows on top
            for (auto stretch = stretches.rbegin(); stretch != stretches.rend(); ++stretch)
                push_pieces(stack, *stretch);
            for (int replays = 0; !stack.empty() && replays < most_replays &&
                                  !has_proven_fault(result_, sm) &&
                                  since_start.seconds() < seconds_for_replays;) {
                const Windows piece = stack.back();
                stack.pop_back();
                if (!outvoted_again(sm, piece)) continue;
                if (piece.count > 1) {
                    push_pieces(stack, piece);
                    continue;
                }
                ++replays;
                for (unsigned part = 0; part < parts_of_window && !has_proven_fault(result_, sm); ++part)
                    run_problem(pose_(workspace_.target, effort_.seed, piece.first * parts_of_window + part));
            }
        }
    }

private:
    [[nodiscard]] unsigned length() const { return hurried_ ? cases : window_cases; }

    // Waits for the default stream, and meanwhile tends the load of a burn-in.
    void wait() const {
        while (effort_.keep_load && cudaStreamQuery(nullptr) == cudaErrorNotReady) effort_.keep_load();
        CUDA_CHECK(cudaStreamSynchronize(nullptr));
    }

    UnitRun run_problem(Problem problem) {
        UnitRun run(std::move(problem), workspace_);
        const std::uint64_t launches = run.repeat([this] { wait(); });
        result_.launches = {std::max(launches, result_.launches.value_or(Amount{}).done), full_launches};
        run.collect(result_);
        return run;
    }

    Vote launch(Windows windows) {
        const Buffers buffers = workspace_.buffers_for(problem_, windows.first);
        const auto turns = static_cast<unsigned>(ceil_div(windows.count, threads_ / group_threads));
        const Stretch stretch = {effort_.seed, windows.first,      windows.count,     turns,
                                 length(),     ++workspace_.stamp, workspace_.ballots};
        const Stopwatch since_launch;
        launch_stream(problem_, blocks_, threads_, buffers, stretch);
        wait();
        launch_seconds_ = since_launch.seconds();
        std::vector<Ballot>& ballots = workspace_.host_ballots;
        ballots.resize(std::size_t{blocks_} * threads_);
        CUDA_CHECK(cudaMemcpy(ballots.data(), stretch.ballots, ballots.size() * sizeof(Ballot),
                              cudaMemcpyDeviceToHost));
        return count_votes(ballots, threads_, stretch.stamp, workspace_.target.sm_id_limit);
    }

    void note(const Vote& vote, Windows windows) {
        result_.check.add(std::uint64_t{blocks_} * threads_, vote.tally);
        for (const Dissent& dissent : vote.dissents) {
            outvoted_[dissent.sm].push_back(windows);
            Dissent& kept = dissent_of(result_.dissents, dissent.sm);
            kept.quarters |= dissent.quarters;
            kept.lanes |= dissent.lanes;
        }
    }

    bool outvoted_again(unsigned sm, Windows windows) {
        const std::vector<Dissent> dissents = launch(windows).dissents;
        const bool again =
            std::any_of(dissents.begin(), dissents.end(), [&](const Dissent& one) { return one.sm == sm; });
        dissent_of(result_.dissents, sm).repeated |= again;
        return again;
    }

    [[nodiscard]] std::uint64_t fewest_where_reached(const std::vector<std::uint64_t>& sets) const {
        std::optional<std::uint64_t> fewest;
        for (std::size_t quarter = 0; quarter < sets.size(); ++quarter) {
            if (reached_[quarter]) fewest = std::min(sets[quarter], fewest.value_or(UINT64_MAX));
        }
        return fewest.value_or(0);
    }

    Pose pose_;
    const Effort& effort_;
    Workspace& workspace_;
    CheckResult& result_;
    Problem problem_;
    unsigned threads_;
    unsigned blocks_;
    unsigned first_turns_ = 1;
    double launch_seconds_ = 0;  // of the last
    bool hurried_ = false;       // there is time for only one launch
    std::vector<bool> reached_;  // for each quarter, by the cases that the host checks
    std::map<unsigned, std::vector<Windows>> outvoted_;  // by SM
};

}  // namespace

double check_unit(Pose pose, const Effort& effort, Workspace& workspace, CheckResult& result) {
    workspace.fill_table(effort.seed);
    StreamRun run(pose, effort, workspace, result);
    run.check_on_host();
    const Stopwatch since_start;
    const std::uint64_t sets = run.stream();
    const double seconds = since_start.seconds();
    // What a burn-in adds is beyond the full test.
    Amount& amount = result.operand_sets ? *result.operand_sets : result.operand_sets.emplace();
    amount = {amount.done + sets, amount.full + (effort.keep_load ? 0 : full_operand_sets)};
    run.replay();
    return seconds;
}

}  // namespace cuda_doctor::units
