// The programs as they ship, with the real CUDA runtime, on a machine whose driver is missing or broken.
#include "ctest/unit/support/catch.hpp"
#include "run.hpp"

using shakedown::contains;

namespace {

Words samples() {
    Words names = small_runs();
    for (std::string& name : names) name = shakedown::split(name, ' ').front();
    return names;
}

}  // namespace

TEST_CASE("a driver that cannot start gives one verdict, its error and status 69", "[startup]") {
    const std::string failing_with = "LD_LIBRARY_PATH=driver STAND_IN_INIT_STATUS=";
    const std::vector<std::pair<std::string, std::string>> drivers = {
        {"LD_LIBRARY_PATH=no_driver", "35 (cudaErrorInsufficientDriver)"},
        {failing_with + "100", "100 (cudaErrorNoDevice)"},
        {failing_with + "802", "802 (cudaErrorSystemNotReady)"},
        {failing_with + "803", "803 (cudaErrorSystemDriverMismatch)"},
        {failing_with + "999", "999 (cudaErrorUnknown)"}};
    for (const std::string& sample : samples()) {
        for (const auto& [environment, error] : drivers) {
            for (const char* style : {"", " --json"}) {
                const Run result =
                    run_from(SHIPPED_PROGRAMS, shakedown::join({environment, sample + style}, " "));
                INFO(result.story());
                CHECK(result.status == 69);
                CHECK(verdict(result) == "FAIL");
                if (sample == "cudaDoctor") continue;  // it names the cause, which depends on this machine
                CHECK(contains(result.out, "CUDA error " + error));
                CHECK(contains(result.out + result.err, "cudaDoctor"));
            }
        }
    }
}

TEST_CASE("help and bad flags need no driver", "[startup]") {
    for (const std::string& sample : samples()) {
        const std::string command = "LD_LIBRARY_PATH=no_driver " + sample;
        const Run help = run_from(SHIPPED_PROGRAMS, command + " --help");
        INFO(help.story());
        CHECK(help.status == 0);
        CHECK(rows_with(help, "Result = ").empty());

        const Run refused = run_from(SHIPPED_PROGRAMS, command + " --devcie=0");
        INFO(refused.story());
        CHECK(refused.status == 64);
        CHECK(verdict(refused) == "FAIL");
        CHECK(contains(refused.err, "--device"));
    }
}
