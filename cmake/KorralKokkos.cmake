# Finds Kokkos and Kokkos Kernels, and sets KORRAL_ACTIVE_BACKEND.

if(NOT TARGET Kokkos::kokkos)
  # No version argument: the check below has the clearer message.
  find_package(Kokkos QUIET)
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR "Kokkos was not found. Set Kokkos_ROOT to an installed Kokkos 4.6 to 5.x, "
                        "or on Debian run cmake/quickstart setup.")
  endif()
endif()
include(KorralParentKokkos)
set(kokkos_place "${Kokkos_DIR}")
if(TARGET kokkoscore)
  set(kokkos_place "this project")
endif()
if(Kokkos_VERSION AND (Kokkos_VERSION VERSION_LESS 4.6 OR Kokkos_VERSION VERSION_GREATER_EQUAL 6))
  message(FATAL_ERROR "Korral needs Kokkos 4.6 to 5.x, but has ${Kokkos_VERSION} from ${kokkos_place}.")
endif()

string(TOUPPER "${KORRAL_BACKEND}" KORRAL_ACTIVE_BACKEND)
if(NOT KORRAL_ACTIVE_BACKEND)
  # Kokkos' own order of preference.
  foreach(device IN ITEMS CUDA HIP SYCL OPENMP THREADS HPX SERIAL)
    if(Kokkos_ENABLE_${device})
      set(KORRAL_ACTIVE_BACKEND ${device})
      break()
    endif()
  endforeach()
elseif(NOT KORRAL_ACTIVE_BACKEND MATCHES "^(CUDA|HIP|OPENMP|SERIAL)$")
  message(FATAL_ERROR "KORRAL_BACKEND is '${KORRAL_BACKEND}'; choose CUDA, HIP, OPENMP or SERIAL.")
elseif(NOT Kokkos_ENABLE_${KORRAL_ACTIVE_BACKEND})
  message(FATAL_ERROR "KORRAL_BACKEND=${KORRAL_ACTIVE_BACKEND}, but the Kokkos in ${kokkos_place} "
                      "has only: ${Kokkos_DEVICES}. Set Kokkos_ROOT to one built with "
                      "Kokkos_ENABLE_${KORRAL_ACTIVE_BACKEND}=ON, and configure with --fresh.")
endif()
message(STATUS "Korral: backend ${KORRAL_ACTIVE_BACKEND}, Kokkos ${Kokkos_VERSION}")

if(NOT TARGET Kokkos::kokkoskernels)
  find_package(KokkosKernels REQUIRED)
endif()

if(NOT KORRAL_ACTIVE_BACKEND MATCHES "^(CUDA|HIP|SYCL)$")
  if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
    message(WARNING "This Kokkos has a GPU backend, under which SIMD on the CPU is one lane wide. "
                    "For full speed on ${KORRAL_ACTIVE_BACKEND}, use a Kokkos built without one.")
  elseif(NOT TARGET kokkoscore) # A parent project's Kokkos can't be linked before it is built.
    include(CheckCXXSourceCompiles)
    include(CMakePushCheckState)
    block(SCOPE_FOR VARIABLES)
      cmake_reset_check_state()
      set(CMAKE_CXX_STANDARD 20)
      set(CMAKE_REQUIRED_LIBRARIES Kokkos::kokkos)
      check_cxx_source_compiles(
        "#include <Kokkos_SIMD.hpp>
         static_assert(Kokkos::Experimental::simd<float>::size() > 1);
         int main() {}"
        KORRAL_KOKKOS_HAS_SIMD)
    endblock()
    if(NOT KORRAL_KOKKOS_HAS_SIMD)
      message(WARNING "Kokkos' SIMD is one lane wide, so forces will be about ten times slower. "
                      "Build Kokkos for your CPU, for example with Kokkos_ARCH_NATIVE=ON.")
    endif()
  endif()
endif()
