# The algorithms are templates. These sources compile them once for the configured backend and the
# usual types, so that a program which calls them compiles quickly.
add_library(
  korral_algorithms STATIC
  src/graph/bfs.cpp
  src/graph/degree_sum.cpp
  src/graph/from_edges.cpp
  src/particles/direct_sum.cpp
  src/particles/generators.cpp
  src/particles/reference.cpp
  src/points/decimate_double.cpp
  src/points/decimate_float.cpp
  src/points/generators.cpp)
add_library(korral::algorithms ALIAS korral_algorithms)
korral_configure_target(korral_algorithms)
target_include_directories(korral_algorithms PUBLIC include)
target_link_libraries(korral_algorithms PUBLIC korral::core Kokkos::kokkoskernels)
# Contraction would make generated inputs depend on the processor.
set_source_files_properties(src/particles/generators.cpp src/points/generators.cpp
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
