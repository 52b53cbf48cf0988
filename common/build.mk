# Lets `make` drive CMake, which holds all the build logic, and copies the programs to $(PROGRAMS_TO).
#
#   make [CUDA_PATH=/usr] [SMS="75 86"] [HOST_COMPILER=g++-12] [CMAKE_FLAGS=-DNAME=VALUE]
#   make clean

PROGRAMS_TO ?= .
# A build folder only works where it was made, so a copy of this folder gets a new one.
BUILD := build-make/$(firstword $(shell pwd | cksum))
# The recipes read these from the environment, where spaces and quotes need no care.
export CUDA_PATH SMS HOST_COMPILER

.PHONY: all clean
all:
	@cmake -S . -B $(BUILD) -G "Unix Makefiles" -DCUDA_PATH="$$CUDA_PATH" -DSMS="$$SMS" \
	    -DCMAKE_CUDA_HOST_COMPILER="$${HOST_COMPILER:-$$CUDAHOSTCXX}" $(CMAKE_FLAGS)
	@$(MAKE) --no-print-directory -C $(BUILD)
	@mkdir -p $(PROGRAMS_TO)
	cp -f $(BUILD)/bin/* $(PROGRAMS_TO)

clean:
	rm -rf $(addprefix $(PROGRAMS_TO)/,$(notdir $(wildcard build-make/*/bin/*))) build-make
