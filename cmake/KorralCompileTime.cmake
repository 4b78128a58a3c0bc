# Parsing Kokkos takes about 4 s a source, so Korral's own build precompiles it.
# CMAKE_DISABLE_PRECOMPILE_HEADERS=ON turns that off.

# GPU compilers can't use a precompiled header, and a parent project's flags are unknown.
set(KORRAL_PRECOMPILES OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS
   AND NOT (Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL))
  set(KORRAL_PRECOMPILES ON)
endif()

# Defines the precompiled header `name`. It serves only sources with the same OPTIONS.
function(korral_add_precompiled name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LIBRARIES;OPTIONS")
  if(KORRAL_PRECOMPILES)
    file(CONFIGURE OUTPUT precompiled_${name}.cpp CONTENT "")
    add_library(korral_precompiled_${name} OBJECT EXCLUDE_FROM_ALL
                "${CMAKE_CURRENT_BINARY_DIR}/precompiled_${name}.cpp")
    korral_configure_target(korral_precompiled_${name})
    set_target_properties(korral_precompiled_${name} PROPERTIES UNITY_BUILD OFF)
    target_link_libraries(korral_precompiled_${name} PRIVATE ${arg_LIBRARIES})
    target_compile_options(korral_precompiled_${name} PRIVATE ${arg_OPTIONS})
    target_precompile_headers(
      korral_precompiled_${name} PRIVATE ${arg_HEADERS} <algorithm> <filesystem> <functional> <map> <numeric>
      <optional> <ranges> <span> <sstream> <variant> <vector>)
  endif()
endfunction()

function(korral_use_precompiled name)
  foreach(target IN LISTS ARGN)
    if(KORRAL_PRECOMPILES)
      # CMake would give an executable -fPIE, under which a header built with -fPIC is refused.
      set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
      target_compile_options(${target} PRIVATE ${CMAKE_CXX_COMPILE_OPTIONS_PIC})
      target_precompile_headers(${target} REUSE_FROM korral_precompiled_${name})
    endif()
  endforeach()
endfunction()

korral_add_precompiled(standard)
korral_add_precompiled(kokkos HEADERS <Kokkos_Core.hpp> <Kokkos_SIMD.hpp> LIBRARIES Kokkos::kokkos)

# For tests, examples and flag parsing, whose time is mostly their compilation. The library keeps -O3.
set(KORRAL_QUICK_OPTIONS $<$<CONFIG:Release>:-O1>)
if(KORRAL_ACTIVE_BACKEND MATCHES "^(CUDA|HIP|SYCL)$")
  set(KORRAL_QUICK_OPTIONS "")
endif()

# The sources of a test or of the program compile as one, and so instantiate Kokkos' templates once.
# CMAKE_UNITY_BUILD=OFF turns that off, and ON extends it to the library.
set(KORRAL_UNITY ON)
if(DEFINED CMAKE_UNITY_BUILD)
  set(KORRAL_UNITY ${CMAKE_UNITY_BUILD})
endif()
