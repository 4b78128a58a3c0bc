find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

# What needs no Kokkos is kept apart, so that a GPU compiler never has to parse it.
add_library(
  korral_driver_host OBJECT
  command_line.cpp
  common/jobs.cpp
  common/process.cpp
  common/progress.cpp
  common/run_files.cpp
  common/summary.cpp
  graph/input_ids.cpp
  particles/body_input.cpp
  particles/expected_fields.cpp
  particles/force_settings.cpp
  particles/particle_checks.cpp
  particles/run_recorder.cpp
  points/cloud_fields.cpp
  points/cloud_input.cpp
  points/cloud_output.cpp)
korral_configure_target(korral_driver_host)
set_source_files_properties(command_line.cpp common/summary.cpp PROPERTIES COMPILE_OPTIONS "${KORRAL_QUICK_OPTIONS}")
target_include_directories(korral_driver_host PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(korral_driver_host PUBLIC KORRAL_VERSION="${PROJECT_VERSION}")
target_link_libraries(korral_driver_host PUBLIC korral::io
                                         PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_library(
  korral_driver STATIC
  common/kokkos_session.cpp
  common/machine.cpp
  graph/graph_input.cpp
  graph/graph_jobs.cpp
  graph/search_jobs.cpp
  graph/structure_jobs.cpp
  particles/particle_jobs.cpp
  points/point_jobs.cpp
  spatial/spatial_jobs.cpp)
korral_configure_target(korral_driver)
target_link_libraries(korral_driver PUBLIC korral_driver_host korral::algorithms)

if(KORRAL_HAS_MPI)
  target_sources(korral_driver_host PRIVATE common/launch_mpi.cpp)
  target_compile_definitions(korral_driver_host PUBLIC KORRAL_HAS_MPI)
  target_link_libraries(korral_driver_host PUBLIC korral_mpi_host)
  target_link_libraries(korral_driver PUBLIC korral::mpi)
else()
  target_sources(korral_driver_host PRIVATE common/launch_alone.cpp)
endif()

add_executable(korral main.cpp)
# A sanitizer must keep its own operator new.
if(NOT KORRAL_SANITIZE)
  # Apart from Kokkos, so that nvcc sees it only where it compiles everything.
  add_library(korral_allocation OBJECT allocation.cpp)
  korral_configure_target(korral_allocation)
  target_link_libraries(korral PRIVATE korral_allocation)
endif()
add_executable(korral_demo demo.cpp)
foreach(program IN ITEMS korral korral_demo)
  korral_configure_target(${program})
  target_link_libraries(${program} PRIVATE korral_driver)
endforeach()

korral_use_precompiled(kokkos korral_driver korral korral_demo)
set_target_properties(korral_driver korral_driver_host PROPERTIES UNITY_BUILD ${KORRAL_UNITY} UNITY_BUILD_BATCH_SIZE 0)
