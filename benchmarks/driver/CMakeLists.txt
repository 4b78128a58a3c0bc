find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

# What needs no Kokkos is kept apart, so that a GPU compiler never has to parse it.
add_library(
  korral_driver_host OBJECT body_input.cpp cloud_input.cpp cloud_output.cpp command_line.cpp jobs.cpp
                            particle_checks.cpp progress.cpp run_recorder.cpp summary.cpp vertex_names.cpp)
korral_configure_target(korral_driver_host)
target_compile_definitions(korral_driver_host PUBLIC KORRAL_VERSION="${PROJECT_VERSION}")
target_link_libraries(korral_driver_host PUBLIC korral::io
                                         PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_library(korral_driver STATIC graph_input.cpp graph_jobs.cpp kokkos_session.cpp machine.cpp
                                 particle_jobs.cpp point_jobs.cpp search_jobs.cpp)
korral_configure_target(korral_driver)
target_include_directories(korral_driver INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(korral_driver PUBLIC korral_driver_host korral::algorithms)

if(KORRAL_HAS_MPI)
  target_sources(korral_driver_host PRIVATE launch_mpi.cpp)
  target_compile_definitions(korral_driver_host PUBLIC KORRAL_HAS_MPI)
  target_link_libraries(korral_driver_host PUBLIC korral_mpi_host)
  target_link_libraries(korral_driver PUBLIC korral::mpi)
else()
  target_sources(korral_driver_host PRIVATE launch_alone.cpp)
endif()

add_executable(korral main.cpp)
# A sanitizer must keep its own operator new.
if(NOT KORRAL_SANITIZE)
  # Apart from Kokkos, since nvcc would compile an operator new for the device too.
  add_library(korral_allocation OBJECT allocation.cpp)
  korral_configure_target(korral_allocation)
  target_link_libraries(korral PRIVATE korral_allocation)
endif()
add_executable(korral_demo demo.cpp)
foreach(program IN ITEMS korral korral_demo)
  korral_configure_target(${program})
  target_link_libraries(${program} PRIVATE korral_driver)
endforeach()
