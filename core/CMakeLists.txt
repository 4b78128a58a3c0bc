# The include path alone, for code that needs korral::Error but not Kokkos or its compiler.
add_library(korral_headers INTERFACE)
target_include_directories(korral_headers INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")

add_library(korral_core STATIC src/host_tasks.cpp src/vendor_sort_buckets.cpp src/vendor_sort_floating.cpp
                               src/vendor_sort_signed.cpp src/vendor_sort_unsigned.cpp)
add_library(korral::core ALIAS korral_core)
korral_configure_target(korral_core)
korral_use_precompiled(kokkos korral_core)
target_link_libraries(korral_core PUBLIC korral_headers Kokkos::kokkos)
target_compile_definitions(
  korral_core PUBLIC $<$<BOOL:${KORRAL_ACTIVE_BACKEND}>:KORRAL_BACKEND_${KORRAL_ACTIVE_BACKEND}>
                     $<$<BOOL:${KORRAL_PURE_KOKKOS}>:KORRAL_PURE_KOKKOS>)
