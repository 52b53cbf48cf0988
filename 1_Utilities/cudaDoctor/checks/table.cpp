#include "checks/table.hpp"

namespace cuda_doctor {

using namespace units;

const Rows& health_checks() {
    static const Rows table = [] {
        constexpr Needs host_bus{0, false, true, true};
        const Rows rates = {{"arithmetic", "Arithmetic", {}, nullptr, check_arithmetic},
                            {"memory", "Memory", {}, nullptr, check_memory},
                            {"copies", "Copies", host_bus, nullptr, check_copies}};
        Rows all;
        for (const Rows& part :
             {first_rows(), arithmetic_rows(), path_rows(), copy_rows(), mma_rows(), wgmma_rows(), rates})
            all.insert(all.end(), part.begin(), part.end());
        return all;
    }();
    return table;
}

void check_arithmetic(Rig& rig, CheckResult& result) {
    Readings& readings = rig.bench.readings;
    // Finding the chain's length also brings an idle GPU's clocks up for the timing.
    UnitRun run = start_chain(fp32_chain(), rig.seed(), rig.workspace(), result);
    if (!rig.burning()) {
        run.time(timing_rounds);
        run.enqueue_for(sampling_seconds);
        readings.computing = rig.bench.nvml.sample(readings.gpu.pci_address);
    }
    run.collect(result);
    if (!rig.burning()) readings.flops = run.operations_per_second();
}

}  // namespace cuda_doctor
