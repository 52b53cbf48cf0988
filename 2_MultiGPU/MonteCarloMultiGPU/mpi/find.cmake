# Sets MPI_CXX_FOUND if there is an MPI that works. One that does not must not stop the build.
# FindMPI ends the whole run if mpicxx names a missing folder, as it does without MPI's development package.
find_program(MPI_CXX_COMPILER mpicxx HINTS ${MPI_HOME} ENV MPI_HOME ENV I_MPI_ROOT PATH_SUFFIXES bin)
set(mpicxx_status 0)
if(MPI_CXX_COMPILER)
    set(probe "${CMAKE_CURRENT_BINARY_DIR}/mpi_probe")
    file(WRITE "${probe}.cpp" "#include <mpi.h>\nint main() { return MPI_Finalize(); }\n")
    execute_process(COMMAND "${MPI_CXX_COMPILER}" "${probe}.cpp" -o "${probe}"
                    RESULT_VARIABLE mpicxx_status OUTPUT_QUIET ERROR_QUIET)
endif()

if(mpicxx_status EQUAL 0)
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI QUIET COMPONENTS CXX)
else()
    message(STATUS "${MPI_CXX_COMPILER} cannot build a program, so MonteCarloMultiGPU is built without MPI")
endif()
