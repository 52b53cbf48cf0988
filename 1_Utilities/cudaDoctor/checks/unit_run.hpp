// Running a unit's problem on every SM of the current GPU.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>

#include "checks/compare.hpp"
#include "checks/launches.hpp"
#include "common/gpu.hpp"
#include "common/owners.hpp"

namespace cuda_doctor::units {

// A quarter has four warps in a launch. A fault that strikes one warp in 16 escapes 256 of them once in 10^7.
constexpr int full_launches = 64;

// Nothing obliges the GPU to give each SM a block. If one is missed, the grid grows by this factor.
constexpr unsigned surplus = 4;

class Stopwatch {
public:
    Stopwatch() : start_(std::chrono::steady_clock::now()) {}

    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    }

private:
    std::chrono::steady_clock::time_point start_;
};

// What the runs of one GPU have in common. One run at a time may use it. Its memory is kept from run to run,
// since freeing memory waits for all of the GPU's work.
struct Workspace {
    Target target;
    unsigned multiprocessors = 0;
    int launches = 0;  // of each problem
    unsigned threads = unit_threads;
    std::optional<shakedown::DeviceBuffer<Word>> device = {};
    std::unique_ptr<Word[]> host = {};  // as large, but mostly never touched

    // The rest serves the problems that are made of cases, and is allocated with the first table.
    void fill_table(std::uint64_t seed);
    Buffers buffers_for(const Problem& problem, unsigned window);

    std::optional<shakedown::DeviceBuffer<Word>> table = {};  // and after it the cells and the ballots
    std::optional<std::uint64_t> table_seed = {};
    Word* cells = nullptr;
    Ballot* ballots = nullptr;
    std::vector<Ballot> host_ballots = {};
    unsigned stamp = 0;
    std::map<Prepare, std::shared_ptr<void>> kept = {};
};

Workspace make_workspace(const shakedown::Gpu& gpu);

class UnitRun {
public:
    // Has every quarter store its results, and settles the answers that later launches compare with.
    UnitRun(Problem problem, Workspace& workspace);

    // These return at once, the second with the number of operations in its chains.
    void enqueue(cudaStream_t stream = nullptr);
    double enqueue_for(double seconds, cudaStream_t stream = nullptr);
    // Runs as many of the full number of launches as there is time for, and returns that number.
    int repeat(const std::function<void()>& wait);
    // Adds the launches since the last call to `result`. It waits for the default stream only.
    void collect(CheckResult& result);

    // Measures `launch_seconds`, and returns it.
    double time(int most_rounds);

    [[nodiscard]] double operations_per_second() const;
    [[nodiscard]] const std::vector<bool>& reached() const { return stored_.complete; }
    [[nodiscard]] double first_seconds() const {
        return first_seconds_;
    }  // of the launch that stores every result

private:
    void place_buffers();
    void download(std::size_t words);

    Problem problem_;
    Workspace* workspace_;
    Buffers buffers_;
    unsigned blocks_;
    unsigned threads_;
    double first_seconds_ = 0;
    Stored stored_;
    std::vector<Word> agreed_;
    std::vector<Word> counted_;  // as of the last collection
    std::uint64_t runs_enqueued_ = 0;
    double launch_seconds_ = 0;
    bool doubtful_ = false;  // the host has seen a wrong result, and has yet to look at all
};

// A chain of as many steps as make a launch last about a millisecond, so that it is short on a slow GPU too.
UnitRun start_chain(PoseChain pose, std::uint64_t seed, Workspace& workspace, CheckResult& result);

// How often to repeat a job of `each` seconds to fill `seconds`; few enough to fit the driver's queue.
int repeats_to_fill(double seconds, double each);

}  // namespace cuda_doctor::units
