// The samples on modelled machines: no GPU, many, unequal ones, and ones that are out of order.
#include <sys/stat.h>

#include <fstream>
#include <set>

#include "ctest/unit/support/catch.hpp"
#include "run.hpp"

using shakedown::contains;
using Figures = std::vector<double>;

namespace {

const std::string eight_gpus = "h100,h100,h100,h100,h100,h100,h100,h100";
const std::string doctor = "cudaDoctor --sysroot=no_files --json";
const std::string pricing = "MonteCarloMultiGPU --paths=1024 --sampling=stratified --accuracy=0.5 --json";

Words gpus_used(const Run& run) {
    return each(run, "devices", "index");
}

// The GPUs of those findings or measurements whose `member` has that value.
std::set<std::string> devices_of(const Run& run, const std::string& list, const std::string& member,
                                 const std::string& value) {
    const Words values = each(run, list, member);
    const Words devices = each(run, list, "device");
    std::set<std::string> found;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i] == value) found.insert(devices[i]);
    }
    return found;
}

}  // namespace

TEST_CASE("every sample passes on 1, 3 and 8 GPUs, and says so if there is none", "[machines]") {
    for (const std::string& sample : small_runs()) {
        run_on("", sample + " --json", 69);
        run_on("p400", sample);
        CHECK(gpus_used(run_on("p400,h100,a100", sample + " --device=all --json")) == Words{"0", "1", "2"});
        CHECK(gpus_used(run_on(eight_gpus, sample + " --device=7,2 --json")) == Words{"7", "2"});
        CHECK(finding_ids(run_on("h100", sample + " --device=1 --json", 64)) == Words{"bad-device-argument"});
    }
}

TEST_CASE("no sample passes if one of its GPUs is out of order, and each names that GPU", "[machines]") {
    for (const std::string& sample : small_runs()) {
        for (const std::string bad :
             {"gtx750", "a100:prohibited", "a100:full", "a100:idle", "a100:corrupting"}) {
            // It allocates nothing and copies nothing.
            if (sample == "simplePrintf" && (bad == "a100:full" || bad == "a100:corrupting")) continue;
            const Run result = run_on("h100," + bad, sample + " --device=all --json", 1);
            INFO(result.story());
            CHECK(contains(result.out, "GPU 1 (Modelled"));
            if (bad == "gtx750") CHECK(finding_ids(result) == Words{"no-kernel-image"});
        }
    }
}

TEST_CASE("a GPU that fails does not keep the later ones from being checked", "[machines]") {
    for (const std::string sample : {"matrixMul --size=9", "reduction --n=3000"}) {
        const Run result = run_on("gtx750,h100,a100:prohibited", sample + " --device=all --json", 1);
        CHECK(finding_ids(result) == Words{"no-kernel-image", "cuda-error"});
        CHECK(measured(result, "time").size() == 1);
    }
}

TEST_CASE("each full or failing GPU gets its own finding, and those after it are still tested",
          "[machines]") {
    const std::vector<std::pair<std::string, std::string>> samples_and_proof = {
        {"bandwidthTest --size=100", "device_to_device"},
        {"bandwidthTest --size=100 --p2p", "peer_access_to_0"},
        {"deviceQuery", "kernel_passed"},
        {"matrixMul --size=9", "time"},
        {"MonteCarloMultiGPU --options=16 --paths=1024 --sampling=stratified --accuracy=0.5",
         "retested_options"},
        {"reduction --n=3000", "time"}};
    for (const auto& [sample, proof] : samples_and_proof) {
        const Run result = run_on("h100,h100:full,h100:idle,gtx750,h100", sample + " --device=all --json", 1);
        INFO(result.story());
        CHECK(devices_of(result, "findings", "severity", "error") == std::set<std::string>{"1", "2", "3"});
        CHECK(devices_of(result, "measurements", "name", proof).count("4") == 1);
        CHECK(measured(result, proof).back() > 0);
    }
}

TEST_CASE("a pair of GPUs that fails does not keep the other pairs from being timed", "[machines]") {
    const std::string gpus = "h100,h100:cut-off,h100";
    const Run result = run_on(gpus, "bandwidthTest --size=9 --p2p --json", 1);
    CHECK(finding_ids(result) == Words{"wrong-result", "wrong-result"});
    CHECK(measured(result, "peer_access_to_0") == Figures{1, 1});
    CHECK(measured(result, "peer_access_to_1").empty());
    CHECK(rows_with(run_on(gpus, "bandwidthTest --size=9 --p2p", 1), "failed").size() == 4);
}

TEST_CASE("a switch that is given =no does what leaving it out does", "[machines]") {
    const std::vector<std::pair<std::string, std::string>> samples_and_switches = {
        {"bandwidthTest --size=100",
         " --bidirectional=no --p2p=no --wc=no --csv=no --cputiming=no --classic=no"},
        {"deviceQuery", " --list-only=no"},
        {"matrixMul --size=9", " --awkward=no"},
        {"MonteCarloMultiGPU --options=8 --paths=1024 --sampling=stratified --accuracy=0.5",
         " --qatest=no --local=no"},
        {"reduction --n=3000", " --cpufinal=no --shmoo=no --awkward=no"}};
    for (const auto& [sample, switches] : samples_and_switches)
        CHECK(run_on("h100", sample + switches).out == run_on("h100", sample).out);
}

TEST_CASE("a cuBLAS that is there and cannot be loaded fails matrixMul", "[startup]") {
    if (contains(run_from(SHIPPED_PROGRAMS, "LD_LIBRARY_PATH=no_driver matrixMul --json").out,
                 "not in this build")) {
        SUCCEED("this build has no cuBLAS");
        return;
    }
    const std::string folder = CPU_BUILD "/broken_cublas";
    mkdir(folder.c_str(), 0777);
    for (int major = 12; major < 20; ++major)
        std::ofstream(folder + "/libcublas.so." + std::to_string(major)) << "torn";
    const Run result = run_from(SHIPPED_PROGRAMS, "LD_LIBRARY_PATH=broken_cublas matrixMul --json");
    CHECK(result.status == 1);
    CHECK(finding_ids(result) == Words{"cublas-error"});

    const Run without =
        run_from(SHIPPED_PROGRAMS, "LD_LIBRARY_PATH=broken_cublas matrixMul --json --no-cublas");
    CHECK(contains(without.out, "left out by --no-cublas"));
    CHECK_FALSE(contains(without.out, "cublas-error"));
}

TEST_CASE("the default is the fastest GPU that works, and any name of a GPU chooses it", "[machines]") {
    CHECK(gpus_used(run_on("p400,a100,h100", "simplePrintf --json")) == Words{"2"});
    CHECK(gpus_used(run_on("gtx750,h100:prohibited,p400", "simplePrintf --json")) == Words{"2"});
    CHECK(gpus_used(run_on("p400,h100", "bandwidthTest --size=100 --json")) == Words{"0"});
    for (const std::string name : {"1", "p400", "GPU-a1", "0000:31:00.0"}) {
        CHECK(gpus_used(run_on("h100,p400,a100", "simplePrintf --json --device=" + name)) == Words{"1"});
    }
}

TEST_CASE("a GPU's name stays text in JSON and beside CSV", "[machines]") {
    for (const std::string& sample : small_runs()) {
        const Run result = run_on("h100:misnamed", sample + " --json");
        CHECK(each(result, "devices", "name") == Words{"Odd \"GPU\", %s \\ \xef\xbf\xbd"});
    }
    for (const std::string csv : {"bandwidthTest --size=100 --csv", "reduction --n=4 --shmoo"}) {
        Words odd = rows_with(run_on("h100:misnamed", csv), ",");
        const Words plain = rows_with(run_on("h100", csv), ",");
        REQUIRE(contains(odd.front(), "Odd \"GPU\", %s \\ \xff"));
        odd.erase(odd.begin());
        CHECK(odd == plain);
    }
}

TEST_CASE("deviceQuery has a peer row for each ordered pair, and goes on past a bad GPU", "[machines]") {
    CHECK(rows_with(run_on("h100", "deviceQuery"), "Peer access").empty());
    CHECK(rows_with(run_on(eight_gpus, "deviceQuery"), "Peer access").size() == 56);
    const Run mixed = run_on("h100,p400,h100", "deviceQuery");
    CHECK(rows_with(mixed, ") : No").size() == 4);
    CHECK(rows_with(mixed, ") : Yes") ==
          Words{"> Peer access from Modelled H100 (GPU0) -> Modelled H100 (GPU2) : Yes",
                "> Peer access from Modelled H100 (GPU2) -> Modelled H100 (GPU0) : Yes"});

    CHECK(measured(run_on("gtx750,h100,h100:prohibited,p400", "deviceQuery --json", 1), "kernel_passed") ==
          Figures{0, 1, 0, 1});
    run_on("gtx750,h100:prohibited", "deviceQuery --list-only");
}

TEST_CASE("bandwidthTest's figures are the bytes over the events' time", "[machines]") {
    // A modelled copy takes a quarter of a second. Within a GPU its bytes count twice, and GPUs are summed.
    const Run result = run_on("h100,a100", "bandwidthTest --size=25000 --device=all --classic");
    CHECK(rows_with(result, "25000\t") == Words{"25000\t\t\t0.2", "25000\t\t\t0.2", "25000\t\t\t0.4"});
}

TEST_CASE("bandwidthTest copies between each ordered pair of GPUs", "[machines]") {
    const Run result = run_on("h100,p400,h100", "bandwidthTest --size=1000 --p2p --json");
    CHECK(measured(result, "peer_access_to_0") == Figures{0, 1});
    CHECK(measured(result, "peer_access_to_1") == Figures{0, 0});
    CHECK(measured(result, "peer_access_to_2") == Figures{1, 0});
    CHECK(measured(result, "peer_bandwidth_to_1") == Figures{4e-6, 4e-6});
    CHECK(measured(result, "peer_latency_to_1") == Figures{250'000, 250'000});
    CHECK(rows_with(run_on(eight_gpus, "bandwidthTest --size=8 --p2p"), "GPU 7 ").size() >= 2);
    run_on("h100", "bandwidthTest --size=100 --p2p", 2);
}

TEST_CASE("options are shared by speed", "[machines]") {
    // The modelled cards have 512, 256 and 128 cores.
    CHECK(measured(run_on("h100,a100,p400", pricing + " --options=70"), "shard_options") ==
          Figures{40, 20, 10});
    CHECK(measured(run_on(eight_gpus, pricing + " --options=3 --scaling=weak"), "shard_options") ==
          Figures(8, 3));
    CHECK(finding_ids(run_on(eight_gpus, pricing + " --options=5"), "warning") == Words{"idle-gpus"});
}

TEST_CASE("prices are bit-identical for any method and any split", "[machines]") {
    const std::string command = pricing + " --options=37";
    const Figures alone = measured(run_on("h100", command), "price_checksum");
    REQUIRE(alone.size() == 1);
    CHECK(measured(run_on("h100", command + " --seed=2"), "price_checksum") != alone);
    for (const std::string method : {" --method=streamed", " --method=threaded"}) {
        const std::string by_method = command + method;
        CHECK(measured(run_on("h100", by_method + " --device=0,0,0"), "price_checksum") == alone);
        CHECK(measured(run_on("p400,h100,a100", by_method), "price_checksum") == alone);
        CHECK(measured(run_on(eight_gpus, by_method), "price_checksum") == alone);
    }
}

TEST_CASE("cudaDoctor names what is wrong with a GPU, and nothing else", "[machines]") {
    const std::vector<std::pair<std::string, std::string>> ailments = {{"gtx750", "no-kernel-image"},
                                                                       {"h100:prohibited", "compute-mode"},
                                                                       {"h100:full", "device-memory-full"},
                                                                       {"h100:hanging", "driver-hang"}};
    for (const auto& [gpu, id] : ailments) {
        const std::string deadline = id == "driver-hang" ? " --timeout=1" : "";
        CHECK(finding_ids(run_on(gpu, doctor + deadline, 1)) == Words{id});
    }
    CHECK(contains(run_on("gtx750,p400", doctor, 1).out, "CUDA_VISIBLE_DEVICES="));
}

TEST_CASE("cudaDoctor warns of a slow GPU, and fails it only on request", "[machines]") {
    CHECK_FALSE(finding_ids(run_on("p400", doctor), "warning").empty());
    run_on("p400", doctor + " --min-link-rate=1", 1);
    run_on("p400,p400", doctor + " --expect-gpus=2");
    run_on("p400,p400", doctor + " --expect-gpus=3", 1);
}

TEST_CASE("cudaDoctor's memory test covers words that do not fill its grid", "[machines]") {
    // On the other models both the words and the grid's threads are a power of two.
    CHECK(finding_ids(run_on("h100-3sm", doctor)).empty());
}

TEST_CASE("cudaDoctor's longer tests cover what they claim", "[machines]") {
    CHECK(measured(run_on("p400", doctor + " --thorough"), "memory_tested").at(0) >= 14 << 20);  // of 16 MiB
    const Figures burnt = measured(run_on("p400,h100:idle,p400", doctor + " --burn=1", 1), "burn_time");
    REQUIRE(burnt.size() == 2);
    CHECK((burnt[0] > 0 && burnt[1] >= 1));
}

TEST_CASE("data that is lost between two GPUs is noticed", "[machines]") {
    run_on("h100,h100", doctor + " --peer");
    CHECK(finding_ids(run_on("h100,h100:cut-off", doctor + " --peer", 1)) == Words{"p2p-broken"});
    CHECK(finding_ids(run_on("h100,h100:cut-off", "bandwidthTest --size=9 --p2p --json", 1)) ==
          Words{"wrong-result"});
}
