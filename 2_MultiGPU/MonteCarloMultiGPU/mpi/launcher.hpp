// Noticing mpirun or srun, and only then loading MPI.
#pragma once

#include <filesystem>
#include <memory>

#include "link.hpp"

namespace monte_carlo {

struct Launch {
    int rank = 0;
    int size = 1;
};

// From the variables that Open MPI, MPICH and its relatives, and Slurm set for each process.
Launch launch_from_environment();

// MonteCarloMultiGPU_mpi.so, in the folder of the running program.
std::filesystem::path module_path();

// Refuses if the module does not load, or was built for another MPI than the launcher's.
std::unique_ptr<Link> open_link(const Launch& launch, const std::filesystem::path& module);

}  // namespace monte_carlo
