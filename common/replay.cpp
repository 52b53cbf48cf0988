#include "common/replay.hpp"

#include <algorithm>
#include <chrono>
#include <optional>

#include "common/numbers.hpp"
#include "common/owners.hpp"

namespace shakedown {
namespace {

using Graph = std::unique_ptr<CUgraph_st, ReleaseWith<cudaGraphDestroy>>;
using RunnableGraph = std::unique_ptr<CUgraphExec_st, ReleaseWith<cudaGraphExecDestroy>>;

constexpr double longest_rotation_seconds = 0.05;  // a job so slow gains nothing from the cache

struct Effort {
    double batch_seconds;
    int rounds;
};

struct Entrant {
    const Job* job;
    double seconds;  // for one call, as far as is known
};

Event record_event() {
    Event event = make_event();
    CUDA_CHECK(cudaEventRecord(event.get(), cudaStreamPerThread));
    return event;
}

// Too long by the host's part, but good enough to size a batch.
Entrant enter(const Job& job) {
    job(0);  // the first call also loads the kernel
    const Event start = record_event();
    job(1);
    const Event stop = record_event();
    return {&job, seconds_between(start.get(), stop.get())};
}

// Null if the job does something that a graph cannot hold.
RunnableGraph capture(const Job& job, std::uint64_t calls) {
    CUDA_CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeThreadLocal));
    std::exception_ptr failure;
    try {
        for (std::uint64_t turn = 0; turn < calls; ++turn) job(turn);
    } catch (...) {
        failure = std::current_exception();
    }
    cudaGraph_t captured = nullptr;
    const cudaError_t status = cudaStreamEndCapture(cudaStreamPerThread, &captured);
    const Graph graph(captured);
    // A failure that has nothing to do with capturing comes again when the job is next called.
    if (failure || status != cudaSuccess) {
        cudaGetLastError();
        return nullptr;
    }
    cudaGraphExec_t runnable = nullptr;
    CUDA_CHECK(cudaGraphInstantiateWithFlags(&runnable, captured, 0));
    return RunnableGraph(runnable);
}

// The median seconds per call of each entrant, or nothing if one cannot be captured.
std::optional<std::vector<double>> replay(const std::vector<Entrant>& entrants, std::uint64_t sets,
                                          Effort effort) {
    std::vector<RunnableGraph> batches;
    std::vector<double> calls;
    for (const auto& [job, seconds] : entrants) {
        auto count =
            static_cast<std::uint64_t>(std::clamp(effort.batch_seconds / seconds, 1.0, most_calls_per_batch));
        // With whole rotations, no batch starts on an input that the one before has just used.
        if (seconds * static_cast<double>(sets) < longest_rotation_seconds) count = round_up(count, sets);
        batches.push_back(capture(*job, count));
        if (!batches.back()) return std::nullopt;
        calls.push_back(static_cast<double>(count));
    }

    // Nothing waits until all rounds are enqueued, so the host stays ahead. Round 0 is the warm-up.
    std::vector<Event> ends;
    for (int round = 0; round <= effort.rounds; ++round) {
        for (const RunnableGraph& batch : batches) {
            CUDA_CHECK(cudaGraphLaunch(batch.get(), cudaStreamPerThread));
            ends.push_back(record_event());
        }
    }
    std::vector<double> medians;
    for (std::size_t i = 0; i < batches.size(); ++i) {
        std::vector<double> seconds;
        for (std::size_t end = batches.size() + i; end < ends.size(); end += batches.size())
            seconds.push_back(seconds_between(ends[end - 1].get(), ends[end].get()) / calls[i]);
        medians.push_back(median(seconds));
    }
    return medians;
}

}  // namespace

Timings time_replays(const std::vector<Job>& jobs, std::uint64_t sets, int most_rounds) {
    if (jobs.empty()) return {{}, true};
    // Hundreds of jobs get shorter batches, since the graphs of all are built and kept at once.
    const double batch_seconds = std::clamp(0.4 / static_cast<double>(jobs.size()), 0.0005, 0.004);
    std::vector<Entrant> entrants;
    double round_seconds = 0;
    for (const Job& job : jobs) {
        entrants.push_back(enter(job));
        round_seconds += std::max(entrants.back().seconds, batch_seconds);
    }
    const auto affordable =
        static_cast<int>(seconds_per_job * static_cast<double>(jobs.size()) / round_seconds);
    const int rounds = std::max(fewest_rounds, std::min(affordable, most_rounds));
    if (const auto seconds = replay(entrants, sets, {batch_seconds, rounds})) return {*seconds, true};
    return {time_jobs(jobs, nullptr, most_rounds), false};
}

std::vector<Placing> race(const std::vector<Job>& jobs, std::uint64_t sets, double most_seconds) {
    if (jobs.size() == 1) return {{0, 0}};
    const auto start = std::chrono::steady_clock::now();
    const auto seconds_left = [&] {
        return most_seconds - std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    const auto faster = [](const Entrant& a, const Entrant& b) { return a.seconds < b.seconds; };

    std::vector<Entrant> field;
    for (const Job& job : jobs) {
        if (field.empty() || seconds_left() > most_seconds / 4) field.push_back(enter(job));
    }
    std::sort(field.begin(), field.end(), faster);

    // A short heat for all, and a longer final for the best. Long jobs are told apart by their one call.
    for (const auto& [places, effort] : {std::pair(field.size(), Effort{0.0007, 3}), {4, Effort{0.003, 7}}}) {
        std::vector<Entrant> runners;
        double spare = seconds_left();
        for (std::size_t i = 0; i < std::min(places, field.size()); ++i) {
            spare -= (effort.rounds + 1) * std::max(field[i].seconds, effort.batch_seconds);
            if (spare > 0) runners.push_back(field[i]);
        }
        const auto seconds = runners.size() > 1 ? replay(runners, sets, effort) : std::nullopt;
        if (!seconds) break;
        for (std::size_t i = 0; i < runners.size(); ++i) runners[i].seconds = (*seconds)[i];
        std::sort(runners.begin(), runners.end(), faster);
        std::copy(runners.begin(), runners.end(), field.begin());
    }

    std::vector<Placing> placings;
    placings.reserve(field.size());
    for (const auto& [job, seconds] : field)
        placings.push_back({static_cast<std::size_t>(job - jobs.data()), seconds});
    return placings;
}

}  // namespace shakedown
