// The host's comparison and its count of votes, on what a modelled GPU stored.
#include "checks/table.hpp"
#include "ctest/unit/support/catch.hpp"
#include "problems.hpp"

using namespace cuda_doctor;
using namespace cuda_doctor::units;

namespace {

// Five SMs, of which number 3 is missing, that ran eight times and gave the host's own answers.
struct ModelledRun {
    explicit ModelledRun(const std::string& id) : problem(problem_of(id)) {
        for (unsigned quarter = 0; quarter < 5 * quarters_per_sm; ++quarter) {
            const bool present = quarter / quarters_per_sm != 3;
            stored.complete.push_back(present);
            stored.counts.insert(stored.counts.end(), warp_size, present ? 8 * one_run : 0);
            for (const Answer& answer : problem.answers) results.push_back(present ? answer.bits : 0);
        }
        stored.results = results.data();
    }

    Word& at(unsigned quarter, unsigned row, unsigned lane) {
        return results[(quarter * problem.rows() + row) * warp_size + lane];
    }
    [[nodiscard]] std::vector<SmFault> faults() const {
        return find_faults(problem, agreed_answers(problem, stored), stored);
    }

    Problem problem;
    Stored stored;
    std::vector<Word> results;
};

// Five SMs with a block of two groups each, whose warps start in different quarters.
struct ModelledVote {
    static constexpr unsigned threads = 2 * group_threads;

    ModelledVote() {
        for (unsigned short sm = 0; sm < 5; ++sm) {
            for (unsigned thread = 0; thread < threads; ++thread) {
                const unsigned digest = thread / group_threads * 1000 + thread % warp_size;
                ballots.push_back(
                    {digest, digest, sm, static_cast<unsigned short>(sm + thread / warp_size), 7});
            }
        }
    }

    Ballot& at(unsigned sm, unsigned warp, unsigned lane) {
        return ballots[sm * threads + warp * warp_size + lane];
    }
    [[nodiscard]] Vote count() const { return count_votes(ballots, threads, 7, 6); }

    std::vector<Ballot> ballots;
};

}  // namespace

TEST_CASE("the multiply-add chains stay finite, and tell lanes and a lost step apart") {
    const PoseChain pose = hottest_chain({});
    const Problem whole = pose(32768, 0);
    const Problem one_short = pose(32767, 0);
    std::set<Word> ends;
    for (std::size_t i = 0; i < whole.answers.size(); ++i) {
        CHECK(std::abs(value_of<float>(whole.answers[i].bits)) < 2);
        CHECK(whole.answers[i].bits != one_short.answers[i].bits);
        ends.insert(whole.answers[i].bits);
    }
    CHECK(ends.size() > whole.answers.size() / 2);
}

TEST_CASE("narrow formats round to the nearest, and a tie to even") {
    CHECK(fp16.encode(1) == 0x3C00);
    CHECK(fp16.encode(-65504) == 0xFBFF);
    CHECK(fp16.encode(1 + 0x1p-11) == 0x3C00);
    CHECK(fp16.encode(1 + 0x3p-11) == 0x3C02);
    CHECK(fp16.encode(2 - 0x1p-12) == 0x4000);
    CHECK(fp16.encode(0x3p-24) == 3);
    CHECK(fp16.encode(0) == 0);
    CHECK(fp16.encode_or_overflow(65519) == 0x7BFF);
    CHECK(fp16.encode_or_overflow(65520) == 0x7C00);
    CHECK(fp16.encode_or_overflow(-1e9) == 0xFC00);
    CHECK(e4m3.encode(448) == 0x7E);
    CHECK(bf16.decode(0xC049) == -3.140625);
    CHECK(fp32.encode(0.1) == bits_of(0.1F));
    CHECK(fp64.decode(bits_of(0.1)) == 0.1);
}

TEST_CASE("a stuck bit is traced to its SM, quarter, lane and instruction") {
    ModelledRun run("fp64");
    CHECK(run.faults().empty());
    CHECK(complete_sms(run.stored) == 4);

    const unsigned quarter = 4 * quarters_per_sm + 2;
    for (unsigned row = 1; row < run.problem.rows(); row += 9) run.at(quarter, row, 5) |= Word{1} << 40;
    run.stored.counts[quarter * warp_size + 5] += 3;
    const std::vector<SmFault> faults = run.faults();
    REQUIRE(faults.size() == 1);
    const SmFault& fault = faults[0];
    CHECK((fault.sm == 4 && fault.quarters == 1U << 2 && fault.lanes == 1U << 5));
    CHECK((fault.wrongly_set == Word{1} << 40 && fault.wrongly_clear == 0));
    CHECK((fault.runs == 8 && fault.wrong_runs == 3));
    CHECK(fault.instructions == std::vector<std::string>{"mul"});
    REQUIRE(fault.operands.size() == 4);
    CHECK(fault.expected ==
          bits_of(value_of<double>(fault.operands[0]) * value_of<double>(fault.operands[1])));
}

TEST_CASE("where bits are open, the SMs must agree with each other and stay within the host's bound") {
    ModelledRun run(GENERATE("special", "mma_bf16", "wgmma_fp8", "mma_fp64"));
    const unsigned row = run.problem.instructions.size();  // the second case has full fractions
    const auto in_all_quarters = [&](Word flipped) {
        for (unsigned quarter = 0; quarter < run.stored.complete.size(); ++quarter) {
            if (run.stored.complete[quarter]) run.at(quarter, row, 7) ^= flipped;
        }
    };
    in_all_quarters(1);
    CHECK(run.faults().empty());

    run.at(0, row, 7) ^= 1;  // the first voter, and the host's own bits
    REQUIRE(run.faults().size() == 1);
    CHECK(run.faults()[0].sm == 0);
    run.at(0, row, 7) ^= 1;

    in_all_quarters(run.problem.format.one_above_fraction());
    CHECK(run.faults().size() == 4);
    in_all_quarters(~run.at(0, row, 7) & (run.problem.format.sign() - 1));  // a NaN
    CHECK(run.faults().size() == 4);
}

TEST_CASE("an exact result is wrong even if every SM agrees on it") {
    ModelledRun run(GENERATE("fp32", "mma_int8"));
    for (unsigned quarter = 0; quarter < 3 * quarters_per_sm; ++quarter) run.at(quarter, 2, 0) ^= 1;
    CHECK(run.faults().size() == 3);
}

TEST_CASE("a quarter that was reached only by later launches is judged on what it stored") {
    ModelledRun run("integer");
    run.at(3 * quarters_per_sm, 30, 1) = 12345;
    REQUIRE(run.faults().size() == 1);
    CHECK(run.faults()[0].wrong_results == 1);
}

TEST_CASE("a lane whose digest differs is outvoted, even if it is the first to vote") {
    ModelledVote vote;
    CHECK(vote.count().dissents.empty());
    const unsigned sm = GENERATE(0, 3);
    Ballot& ballot = vote.at(sm, 0, 9);
    ballot.copy = ballot.digest ^= 1U << 31;
    const Vote counted = vote.count();
    CHECK((counted.tally.checked == vote.ballots.size() && counted.tally.wrong == 1));
    REQUIRE(counted.dissents.size() == 1);
    const Dissent& dissent = counted.dissents[0];
    CHECK((dissent.sm == sm && dissent.quarters == 1U << sm && dissent.lanes == 1U << 9));
}

TEST_CASE("a ballot that is stale, or was spoilt on its way, blames no SM and is not counted") {
    ModelledVote vote;
    vote.at(1, 0, 0).digest ^= 4;
    vote.at(1, 0, 1).stamp = 6;
    vote.at(1, 0, 2).sm = 6;
    const Vote counted = vote.count();
    CHECK(counted.dissents.empty());
    CHECK(counted.tally.checked == vote.ballots.size() - 3);
}

TEST_CASE("one odd ballot is seen in any lane, though all others agree") {
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        const auto count_with = [&](void (*spoil)(Ballot&)) {
            ModelledVote vote;
            spoil(vote.at(4, 7, lane));
            return vote.count();
        };
        const std::size_t all = ModelledVote().ballots.size();
        CHECK(count_with([](Ballot&) {}).tally.checked == all);
        CHECK(count_with([](Ballot& ballot) { ballot.copy = ++ballot.digest; }).tally.wrong == 1);
        CHECK(count_with([](Ballot& ballot) { ++ballot.copy; }).tally.checked == all - 1);
        CHECK(count_with([](Ballot& ballot) { ++ballot.stamp; }).tally.checked == all - 1);
        CHECK(count_with([](Ballot& ballot) { ballot.sm = 6; }).tally.checked == all - 1);
    }
}

TEST_CASE("a quarter is credited with the groups that it ran, and only once with each") {
    ModelledVote vote;
    for (unsigned thread = 0; thread < ModelledVote::threads; ++thread) vote.at(4, 0, thread).sm = 3;
    for (unsigned lane = 0; lane < warp_size; ++lane) vote.at(0, 5, lane).warp_slot = 0;
    CHECK(vote.count().groups ==
          std::vector<unsigned>{2, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 0, 0, 0, 0, 0, 0, 0, 0});
}

TEST_CASE("a replay keeps the first proof against an SM, in place of a mere suspicion") {
    const auto fault = [](unsigned sm, std::uint64_t wrong_results, Word got) {
        return SmFault{sm, 1, 1, 1, 0, 8, 8, wrong_results, {}, got};
    };
    CheckResult result;
    add_faults(result, {fault(17, 0, 1)});
    CHECK_FALSE(has_proven_fault(result, 17));
    add_faults(result, {fault(17, 1, 2)});
    add_faults(result, {fault(17, 1, 3), fault(18, 0, 4)});
    REQUIRE(result.faults.size() == 2);
    CHECK((has_proven_fault(result, 17) && result.faults[0].got == 2 && !has_proven_fault(result, 18)));
}
