# Finds the programs from this file's real place, since bin/shakedown reaches it through a link.
get_filename_component(here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(SHAKEDOWN_BIN "${here}/../../../bin" ABSOLUTE)
include("${here}/suite/validation.cmake")
