#include "checks/compare.hpp"

#include <bitset>

namespace cuda_doctor::units {
namespace {

constexpr std::size_t most_voters = 15;

// Spread over the GPU, so that one bad SM has one vote if there are many.
std::vector<const Word*> choose_voters(const Problem& problem, const Stored& stored) {
    std::vector<const Word*> all;
    for (std::size_t quarter = 0; quarter < stored.complete.size(); ++quarter) {
        if (stored.complete[quarter]) all.push_back(stored.results + quarter * problem.answers.size());
    }
    std::vector<const Word*> voters(std::min(all.size(), most_voters));
    for (std::size_t i = 0; i < voters.size(); ++i) voters[i] = all[i * all.size() / voters.size()];
    return voters;
}

// Boyer and Moore's vote: unlike words knock each other out, and a majority outlasts all the rest.
class Majority {
public:
    void add(Word word) {
        if (lead_ == 0) leader_ = word;
        lead_ += word == leader_ ? 1 : -1;
    }
    [[nodiscard]] Word leader() const { return leader_; }

private:
    Word leader_ = 0;
    int lead_ = 0;
};

// Whether each warp has the digests that its group's first warp has in the first block, and its lanes agree
// on all else.
bool is_unanimous(const std::vector<Ballot>& ballots, unsigned block_threads) {
    unsigned differences = 0;
    for (std::size_t first = 0; first < ballots.size(); first += warp_size) {
        const Ballot* const warp = &ballots[first];
        const Ballot* const model = &ballots[first % block_threads / group_threads * group_threads];
        for (unsigned lane = 0; lane < warp_size; ++lane) {
            const Ballot& own = warp[lane];
            differences |= (own.digest ^ model[lane].digest) | (own.copy ^ own.digest) | (own.sm ^ warp->sm) |
                           (own.warp_slot ^ warp->warp_slot) | (own.stamp ^ warp->stamp);
        }
    }
    return differences == 0;
}

// False for a NaN.
bool within_tolerance(Format format, Word got, Answer answer) {
    return got >> 1 < format.sign() &&
           std::abs(format.decode(got) - format.decode(answer.bits)) <= answer.tolerance;
}

// The operands of one lane in one case. Of the register file's hundreds, it is the first few.
std::vector<Word> operands_at(const Problem& problem, std::size_t place) {
    constexpr std::size_t most = 13;
    const std::size_t per_case = problem.stream == nullptr ? 0 : problem.operands.size() / warp_size / cases;
    const std::size_t first_row = place / warp_size / problem.instructions.size() * per_case;
    std::vector<Word> operands(std::min(per_case, most));
    for (std::size_t i = 0; i < operands.size(); ++i)
        operands[i] = problem.operands[(first_row + i) * warp_size + place % warp_size];
    return operands;
}

void note_wrong_result(SmFault& fault, const Problem& problem, std::size_t place, Word got, Word expected) {
    if (fault.wrong_results++ == 0) {
        fault.got = got;
        fault.expected = expected;
        fault.operands = operands_at(problem, place);
    }
    fault.wrongly_set |= got & ~expected;
    fault.wrongly_clear |= ~got & expected;
    const std::string& instruction = problem.instructions[place / warp_size % problem.instructions.size()];
    if (std::count(fault.instructions.begin(), fault.instructions.end(), instruction) == 0)
        fault.instructions.push_back(instruction);
}

void compare_quarter(SmFault& fault, unsigned quarter, const Problem& problem,
                     const std::vector<Word>& agreed, const Stored& stored) {
    const Word* results = stored.results + quarter * agreed.size();
    const bool complete = stored.complete[quarter];
    std::uint32_t lanes = 0;
    if (!std::equal(agreed.begin(), agreed.end(), results)) {
        for (std::size_t place = 0; place < agreed.size(); ++place) {
            const bool never_stored = !complete && results[place] == 0;
            if (results[place] == agreed[place] || never_stored) continue;
            lanes |= 1U << place % warp_size;
            note_wrong_result(fault, problem, place, results[place], agreed[place]);
        }
    }
    for (unsigned lane = 0; lane < warp_size; ++lane) {
        const Word count = stored.counts[quarter * warp_size + lane];
        if ((lanes >> lane & 1U) == 0 && count % one_run == 0) continue;
        fault.quarters |= 1U << quarter % quarters_per_sm;
        fault.lanes |= 1U << lane;
        fault.runs += count / one_run;
        fault.wrong_runs += count % one_run;
    }
}

}  // namespace

std::vector<Word> agreed_answers(const Problem& problem, const Stored& stored) {
    const std::vector<const Word*> voters = choose_voters(problem, stored);
    std::vector<Word> agreed(problem.answers.size());
    for (std::size_t place = 0; place < agreed.size(); ++place) {
        const Answer answer = problem.answers[place];
        agreed[place] = answer.bits;
        if (answer.tolerance == 0) continue;
        Majority most;
        for (const Word* results : voters) most.add(results[place]);
        if (within_tolerance(problem.format, most.leader(), answer)) agreed[place] = most.leader();
    }
    return agreed;
}

std::vector<SmFault> find_faults(const Problem& problem, const std::vector<Word>& agreed,
                                 const Stored& stored) {
    std::vector<SmFault> faults;
    for (unsigned sm = 0; sm < stored.complete.size() / quarters_per_sm; ++sm) {
        SmFault fault;
        fault.sm = sm;
        for (unsigned quarter = 0; quarter < quarters_per_sm; ++quarter)
            compare_quarter(fault, sm * quarters_per_sm + quarter, problem, agreed, stored);
        // At the end of a chain, the wrong bits say nothing of the bit that failed.
        if (problem.operations_per_thread > 0) fault.wrongly_set = fault.wrongly_clear = 0;
        if (fault.lanes != 0) faults.push_back(fault);
    }
    return faults;
}

unsigned complete_sms(const Stored& stored) {
    unsigned count = 0;
    for (auto first = stored.complete.begin(); first != stored.complete.end(); first += quarters_per_sm)
        count += std::count(first, first + quarters_per_sm, true) == quarters_per_sm ? 1 : 0;
    return count;
}

bool has_proven_fault(const CheckResult& result, unsigned sm) {
    return std::any_of(result.faults.begin(), result.faults.end(), [&](const SmFault& fault) {
        return fault.sm == sm && fault.wrong_runs > 0 && fault.wrong_results > 0;
    });
}

void add_faults(CheckResult& result, const std::vector<SmFault>& faults) {
    std::vector<SmFault>& kept = result.faults;
    for (const SmFault& fault : faults) {
        if (has_proven_fault(result, fault.sm)) continue;
        kept.erase(
            std::remove_if(kept.begin(), kept.end(), [&](const SmFault& old) { return old.sm == fault.sm; }),
            kept.end());
        kept.push_back(fault);
    }
}

Vote count_votes(const std::vector<Ballot>& ballots, unsigned block_threads, unsigned stamp,
                 unsigned sm_id_limit) {
    const unsigned groups = block_threads / group_threads;
    // On a healthy GPU, a warp's first lane speaks for the others.
    const unsigned stride = is_unanimous(ballots, block_threads) ? warp_size : 1;
    // Calls `visit` with each valid ballot, its group and its lane.
    const auto for_ballots = [&](const auto& visit) {
        for (std::size_t first = 0; first < ballots.size(); first += group_threads) {
            const unsigned group = first / group_threads % groups;
            for (unsigned thread = 0; thread < group_threads; thread += stride) {
                const Ballot& ballot = ballots[first + thread];
                if (ballot.stamp == stamp && ballot.copy == ballot.digest && ballot.sm < sm_id_limit)
                    visit(ballot, group, thread % warp_size);
            }
        }
    };
    std::vector<Majority> most(std::size_t{groups} * warp_size);
    for_ballots([&](const Ballot& ballot, unsigned group, unsigned lane) {
        most[group * warp_size + lane].add(ballot.digest);
    });

    Vote vote;
    vote.groups.resize(std::size_t{sm_id_limit} * quarters_per_sm);  // as sets of bits, until the end
    for_ballots([&](const Ballot& ballot, unsigned group, unsigned lane) {
        const unsigned quarter = ballot.warp_slot % quarters_per_sm;
        vote.groups[ballot.sm * quarters_per_sm + quarter] |= 1U << group;
        vote.tally.checked += stride;
        if (ballot.digest == most[group * warp_size + lane].leader()) return;
        ++vote.tally.wrong;
        Dissent& dissent = dissent_of(vote.dissents, ballot.sm);
        dissent.quarters |= 1U << quarter;
        dissent.lanes |= 1U << lane;
    });
    for (unsigned& seen : vote.groups) seen = std::bitset<32>(seen).count();
    return vote;
}

Dissent& dissent_of(std::vector<Dissent>& dissents, unsigned sm) {
    const auto found =
        std::find_if(dissents.begin(), dissents.end(), [&](const Dissent& one) { return one.sm == sm; });
    return found != dissents.end() ? *found : dissents.emplace_back(Dissent{sm});
}

}  // namespace cuda_doctor::units
