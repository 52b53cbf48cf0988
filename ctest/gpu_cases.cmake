# Further GPU cases, which test the samples more than the machine: every kernel, on awkward sizes.
# CTest reads this file after suite/validation.cmake.

foreach(type int float double)
    foreach(n 1 1021 1048577)
        gpu_case(reduction.all.${type}.${n} RUN reduction --kernel=all --type=${type} --n=${n})
    endforeach()
endforeach()
gpu_case(reduction.cpufinal RUN reduction --kernel=6 --n=1000003 --threads=64 --maxblocks=7 --cpufinal)

# Each shape is the rows of A, the inner size and the columns of B.
foreach(shape 1x1x1 127x131x137 257x264x520 2200000x3x5 8x300001x8 1000x8200x1000 91x9002x418 1x15456x10714
              232x37x17314 12068x61x333 2000x520x2008)
    string(REGEX REPLACE "(.+)x(.+)x(.+)" "--hA=\\1;--wA=\\2;--wB=\\3" sizes ${shape})
    gpu_case(matrixMul.all.fp32.${shape} RUN matrixMul --kernel=all ${sizes})
    foreach(type bf16 fp16)
        gpu_case(matrixMul.all.${type}.${shape} MAY_WAIVE RUN matrixMul --kernel=all --type=${type} ${sizes})
    endforeach()
endforeach()

# The cases above check the plan that was fastest. These check every plan.
foreach(type fp32 bf16 fp16)
    gpu_case(matrixMul.plans.${type} RUN matrixMul --plan=all --type=${type} --hA=457 --wA=1096 --wB=328)
endforeach()
gpu_case(matrixMul.plans.unaligned RUN matrixMul --plan=all --type=bf16 --hA=37 --wA=523 --wB=259)

# A rung that the GPU or the build lacks is waived, and the cases above still pass. On an SM 90 none may be.
execute_process(COMMAND "${SHAKEDOWN_BIN}/deviceQuery" OUTPUT_VARIABLE devices ERROR_QUIET TIMEOUT 60)
if(devices MATCHES "Major/Minor version number: +9\\.0")
    foreach(rung wgmma tma warp-specialised persistent async-stores wgmma-any-shape swapped-operands)
        gpu_case(matrixMul.hopper.${rung} RUN matrixMul --kernel=${rung} --type=bf16)
    endforeach()
    gpu_case(matrixMul.hopper.split RUN matrixMul --kernel=split)
    # Each height of rung 24 has a mainloop of its own. On 132 multiprocessors, these rows reach them all.
    foreach(rows 101 1457 1977 2241 2465 2737 3849)
        gpu_case(matrixMul.hopper.rows.${rows}
                 RUN matrixMul --kernel=24 --plan=all --no-cublas --type=bf16 --hA=${rows} --wA=72 --wB=1544)
    endforeach()
endif()

gpu_case(bandwidthTest.pageable RUN bandwidthTest --memory=pageable --cputiming)
gpu_case(bandwidthTest.range RUN bandwidthTest --wc --start=1 --end=3000007 --increment=1000002)
gpu_case(bandwidthTest.p2p MAY_WAIVE RUN bandwidthTest --p2p)

foreach(sampling plain antithetic stratified)
    gpu_case(MonteCarloMultiGPU.${sampling}.odd
             RUN MonteCarloMultiGPU --local --qatest --sampling=${sampling}
                 --scaling=strong --options=1021 --paths=100003)
endforeach()

find_program(mpirun mpirun)
if(mpirun AND EXISTS "${SHAKEDOWN_BIN}/MonteCarloMultiGPU_mpi.so")
    # The variables let Open MPI start in a container, as root and with one slot. Other MPIs ignore them.
    gpu_case(MonteCarloMultiGPU.mpi
             LAUNCHER env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
                      OMPI_MCA_rmaps_base_oversubscribe=1 "${mpirun}" -np 2
             RUN MonteCarloMultiGPU)
endif()

gpu_case(cudaDoctor.burn RUN cudaDoctor --burn=2)
