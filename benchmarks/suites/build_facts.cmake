# Runs at each build, and touches OUTPUT only when a value has changed.
execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
                WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}" OUTPUT_VARIABLE commit
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [[
#include "suites/build_facts.hpp"

char const* const korral::bench::commit = "@commit@";
char const* const korral::bench::compiler = R"(@COMPILER@)";
]] @ONLY)
