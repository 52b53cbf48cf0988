// Pricing over MPI. Rank 0 asks and every rank answers, itself included. A failure is an answer like any
// other, so no rank is left waiting for one that gave up.
#pragma once

#include <functional>
#include <memory>

#include "../pricer.hpp"
#include "common/report.hpp"
#include "link.hpp"

namespace monte_carlo {

// Makes the pricer for a rank's own GPUs, which adds them to the report that it is given.
using MakePricer = std::function<std::unique_ptr<Pricer>(shakedown::Report&)>;

// For rank 0. The other ranks are dismissed when the pricer is destroyed.
std::unique_ptr<Pricer> make_cluster_pricer(Link& link, const MakePricer& make_local,
                                            shakedown::Report& report);

// For the other ranks. Returns when they are dismissed.
void serve(Link& link, const MakePricer& make_local);

// Takes the GPUs that each rank sees, and returns those that each uses. Ranks that see the same GPUs deal
// them out, and share one only if there are too few to go round.
std::vector<std::vector<Shard>> deal_gpus(const std::vector<std::vector<Shard>>& seen);

}  // namespace monte_carlo
