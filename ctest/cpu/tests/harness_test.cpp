// The CPU build is worth only as much as the bugs that it exposes.
#include <tuple>

#include "ctest/unit/support/catch.hpp"
#include "run.hpp"

TEST_CASE("each planted bug shows, in the same way on every run", "[harness]") {
    const std::string wrong = "Result = FAIL";
    const std::string right = "Result = PASS";
    const std::string stuck = "waits for threads that never come";
    const std::string overrun = "AddressSanitizer: heap-buffer-overflow";
    const std::string past_array = "index 64 out of bounds";
    const std::string leaked = "never released";
    const std::string unreachable = "cudaErrorIllegalAddress";
    const std::vector<std::tuple<std::string, std::string, std::string>> forward_and_reverse = {
        {"none", right, right},
        {"early-read", wrong, right},
        {"early-overwrite", right, wrong},
        {"divergent-barrier", stuck, stuck},
        {"shared-overrun", past_array, past_array},
        {"global-overrun", overrun, overrun},
        {"missing-tail", wrong, wrong},
        {"copy-not-awaited", wrong, wrong},
        {"absent-lane", wrong, wrong},
        {"host-does-not-wait", wrong, wrong},
        {"wrong-gpu", unreachable, unreachable},
        {"leak", leaked, leaked}};
    for (const auto& [bug, forward, reverse] : forward_and_reverse) {
        for (const auto& [order, sign] : {std::pair("forward", forward), std::pair("reverse", reverse)}) {
            const Run result = run(shakedown::format(
                "ASAN_OPTIONS=symbolize=0 STAND_IN_GPUS=h100,h100 STAND_IN_ORDER=%s planted_bugs --bug=%s",
                order, bug.c_str()));
            INFO(result.story());
            CHECK(shakedown::contains(result.out + result.err, sign));
            CHECK((verdict(result) == "PASS") == (sign == right));
        }
    }
}
