# A user's project. It finds Korral's COMPONENTS, or fetches Korral from REPOSITORY.
cmake_minimum_required(VERSION 3.25)
project(Consumer CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(OWN_KOKKOS)
  find_package(Kokkos 4.6 REQUIRED)
  set_property(TARGET Kokkos::kokkos APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS PARENTS_KOKKOS)
  set(CMAKE_DISABLE_FIND_PACKAGE_Kokkos ON)
endif()

if(KOKKOS_SOURCE)
  add_subdirectory("${KOKKOS_SOURCE}" kokkos)
endif()

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(Korral GIT_REPOSITORY "${REPOSITORY}" GIT_TAG main)
  FetchContent_MakeAvailable(Korral)
else()
  find_package(Korral ${VERSION} REQUIRED COMPONENTS ${COMPONENTS} OPTIONAL_COMPONENTS ${OPTIONAL})
endif()

function(add_example name)
  foreach(library IN LISTS ARGN)
    if(NOT TARGET ${library})
      return()
    endif()
  endforeach()
  add_executable(${name} "${EXAMPLES}/${name}.cpp")
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

add_example(ordered_print korral::core)
add_example(five_jobs korral::algorithms)
add_example(thin_a_file korral::algorithms korral::io)
add_example(on_ranks korral::mpi)

# It is never built; the test compares its flags with the others'.
add_library(kokkos_alone OBJECT EXCLUDE_FROM_ALL "${EXAMPLES}/project/app.cpp")
target_link_libraries(kokkos_alone PRIVATE Kokkos::kokkos)
