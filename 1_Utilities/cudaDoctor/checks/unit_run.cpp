#include "checks/unit_run.hpp"

#include "common/device.hpp"
#include "common/timing.hpp"

namespace cuda_doctor::units {

using namespace shakedown;

namespace {

constexpr double seconds_for_launches = 0.25;  // far more than a real GPU needs
constexpr int most_tries = 3;                  // to reach every SM

// The host compares the results of this many quarters. The rest compare their own with the same answers, and
// are fetched only if someone saw a difference.
constexpr std::size_t sampled_quarters = 32;

// The table has a word for each operand set of a full stream, or for a slow GPU just enough to fill constant
// memory.
constexpr unsigned full_table_bits = 15;
constexpr unsigned least_table_bits = 7;

constexpr unsigned fewest_steps = 32;
constexpr unsigned most_steps = 32768;
constexpr double long_enough_seconds = 0.0005;  // a launch itself takes a few microseconds

}  // namespace

Workspace make_workspace(const Gpu& gpu) {
    Workspace workspace;
    Target& target = workspace.target;
    const DeviceBuffer<Target> described(1);
    Target* const address = described.data();
    CUDA_CHECK(cudaMemset(address, 0, sizeof target));
    const Job describe = [&](std::uint64_t) { launch_describe_target(address); };
    workspace.launches = std::min(
        repeats_to_fill(seconds_for_launches, time_jobs({describe}, nullptr, 0).front()), full_launches);
    // Where there is time for only one launch, as on a CPU that models a GPU, each quarter gets only one
    // warp.
    if (workspace.launches == 1) workspace.threads = group_threads;
    CUDA_CHECK(cudaMemcpy(&target, address, sizeof target, cudaMemcpyDeviceToHost));
    workspace.multiprocessors = gpu.multiprocessors;
    target.sm_id_limit = std::max(target.sm_id_limit, workspace.multiprocessors);
    target.shared_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu.index);
    target.table_bits = workspace.launches == 1 ? least_table_bits : full_table_bits;
    return workspace;
}

void Workspace::fill_table(std::uint64_t seed) {
    if (table_seed == seed) return;
    std::vector<Word> words(std::size_t{warp_size} << target.table_bits);
    if (!table) {
        const std::size_t most_threads = round_up(multiprocessors, 2) * surplus * 2 * threads;
        table.emplace(words.size() + most_threads * (cells_per_thread + sizeof(Ballot) / sizeof(Word)));
        CUDA_CHECK(cudaMemset(table->data(), 0, table->bytes()));  // initcheck does not see the TMA's stores
        cells = table->data() + words.size();
        ballots = reinterpret_cast<Ballot*>(cells + most_threads * cells_per_thread);
    }
    for (unsigned entry = 0; entry < words.size(); ++entry) words[entry] = table_word(seed, entry);
    CUDA_CHECK(cudaMemcpy(table->data(), words.data(), words.size() * sizeof(Word), cudaMemcpyHostToDevice));
    table_seed = seed;
}

Buffers Workspace::buffers_for(const Problem& problem, unsigned window) {
    Buffers buffers;
    buffers.cells = cells;
    buffers.rows = problem.rows();
    buffers.size = problem.size;
    buffers.table = table ? table->data() : nullptr;
    buffers.table_bits = target.table_bits;
    if (problem.prepare != nullptr) problem.prepare(buffers, window, kept[problem.prepare]);
    return buffers;
}

UnitRun::UnitRun(Problem problem, Workspace& workspace)
    : problem_(std::move(problem)),
      workspace_(&workspace),
      buffers_(workspace.buffers_for(problem_, problem_.first_window)),
      blocks_(round_up(workspace.multiprocessors, problem_.cluster_blocks) * problem_.blocks_per_sm),
      threads_(std::min(workspace.threads, problem_.threads)) {
    const std::size_t quarters = workspace.target.sm_id_limit * quarters_per_sm;
    stored_.complete.resize(quarters);
    stored_.counts.resize(quarters * warp_size);
    place_buffers();
    load_cases(problem_);  // from PTX that can take seconds, which must not count as a slow launch below

    Word* const answers = const_cast<Word*>(std::exchange(buffers_.answers, nullptr));
    const Stopwatch since_start;
    std::size_t sampled = std::min(quarters, sampled_quarters);
    for (int tries = 0; tries < most_tries && complete_sms(stored_) < workspace.multiprocessors; ++tries) {
        if (tries == 1) blocks_ *= surplus;
        enqueue();
        download(stored_.counts.size() + sampled * problem_.answers.size());
        for (std::size_t quarter = 0; quarter < quarters; ++quarter)
            stored_.complete[quarter] = workspace.host[quarter * warp_size] != 0;
    }
    first_seconds_ = since_start.seconds();
    counted_.assign(workspace.host.get(), workspace.host.get() + stored_.counts.size());
    runs_enqueued_ = 0;

    // Under MPS, the first SMs may be out of reach.
    if (const auto first = stored_.complete.begin();
        sampled < quarters && std::count(first, first + sampled, true) < static_cast<int>(sampled / 2)) {
        sampled = quarters;
        download(stored_.counts.size() * (1 + problem_.rows()));
    }
    Stored sample = stored_;
    sample.complete.resize(sampled);
    agreed_ = agreed_answers(problem_, sample);
    doubtful_ = !find_faults(problem_, agreed_, sample).empty();
    std::vector<Word> upload(agreed_.size());
    std::transform(agreed_.begin(), agreed_.end(), upload.begin(), rotated);
    CUDA_CHECK(cudaMemcpy(answers, upload.data(), upload.size() * sizeof(Word), cudaMemcpyHostToDevice));
    buffers_.answers = answers;
}

// The counts and the results come first, so that one copy fetches both.
void UnitRun::place_buffers() {
    const std::size_t counts = stored_.counts.size();
    const std::size_t stored = counts * (1 + problem_.rows());
    const std::size_t given = problem_.operands.size() + problem_.answers.size();
    const std::size_t words = stored + given;
    auto& device = workspace_->device;
    if (!device || device->size() < words) {
        device.emplace(words);
        workspace_->host.reset(new Word[words]);
    }
    stored_.results = workspace_->host.get() + counts;

    Word* const start = device->data();
    Word* const operands = start + stored;
    buffers_.operands = operands;
    buffers_.answers = operands + problem_.operands.size();
    buffers_.results = start + counts;
    buffers_.counts = start;
    CUDA_CHECK(cudaMemset(start, 0, stored * sizeof(Word)));
    CUDA_CHECK(cudaMemcpy(operands, problem_.operands.data(), problem_.operands.size() * sizeof(Word),
                          cudaMemcpyHostToDevice));
}

void UnitRun::download(std::size_t words) {
    CUDA_CHECK(
        cudaMemcpy(workspace_->host.get(), buffers_.counts, words * sizeof(Word), cudaMemcpyDeviceToHost));
}

void UnitRun::enqueue(cudaStream_t stream) {
    launch_cases(problem_, blocks_, threads_, buffers_, stream);
    runs_enqueued_ += std::uint64_t{blocks_} * threads_;
}

// They take milliseconds, except under a tool such as compute-sanitizer.
int UnitRun::repeat(const std::function<void()>& wait) {
    const Stopwatch since_start;
    int done = 0;
    do {
        for (const int goal = std::clamp(4 * done, 1, workspace_->launches); done < goal; ++done) enqueue();
        wait();
    } while (done < workspace_->launches && since_start.seconds() < seconds_for_launches);
    return done;
}

double UnitRun::enqueue_for(double seconds, cudaStream_t stream) {
    const int launches = repeats_to_fill(seconds, launch_seconds_);
    for (int launch = 0; launch < launches; ++launch) enqueue(stream);
    return problem_.operations_per_thread * blocks_ * threads_ * launches;
}

void UnitRun::collect(CheckResult& result) {
    download(counted_.size());
    Tally tally;
    for (std::size_t i = 0; i < counted_.size(); ++i) {
        const Word count = stored_.counts[i] = workspace_->host[i] - counted_[i];
        counted_[i] += count;
        tally.checked += count / one_run;
        tally.wrong += count % one_run;
    }
    if (std::exchange(doubtful_, false) || tally.wrong > 0) {
        download(counted_.size() * (1 + problem_.rows()));
        const std::vector<SmFault> faults = find_faults(problem_, agreed_, stored_);
        tally.wrong = std::max<std::uint64_t>(tally.wrong, faults.size());
        add_faults(result, faults);
    }
    result.check.add(std::exchange(runs_enqueued_, 0), tally);
    result.sms_reached = std::max(result.sms_reached.value_or(0), complete_sms(stored_));
}

double UnitRun::time(int most_rounds) {
    return launch_seconds_ = time_jobs({[&](std::uint64_t) { enqueue(); }}, nullptr, most_rounds).front();
}

double UnitRun::operations_per_second() const {
    return problem_.operations_per_thread * blocks_ * threads_ / launch_seconds_;
}

UnitRun start_chain(PoseChain pose, std::uint64_t seed, Workspace& workspace, CheckResult& result) {
    for (unsigned steps = fewest_steps;; steps *= 4) {
        UnitRun run(pose(steps, seed), workspace);
        if (run.time(0) >= long_enough_seconds || steps >= most_steps) return run;
        run.collect(result);
    }
}

int repeats_to_fill(double seconds, double each) {
    return static_cast<int>(std::clamp(seconds / each, 1.0, 250.0));
}

}  // namespace cuda_doctor::units
