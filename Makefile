# Builds every sample, and leaves the programs where older install guides look for them.
PROGRAMS_TO := bin/$(shell uname -m)/linux/release
include common/build.mk
