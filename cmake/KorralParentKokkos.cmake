# A Kokkos that is built within the project keeps in its own directory what its package would set.
if(TARGET kokkoscore)
  get_target_property(_korral_kokkos_source kokkoscore SOURCE_DIR)
  get_directory_property(Kokkos_VERSION DIRECTORY "${_korral_kokkos_source}" DEFINITION Kokkos_VERSION)
  get_directory_property(Kokkos_DEVICES DIRECTORY "${_korral_kokkos_source}" DEFINITION KOKKOS_ENABLED_DEVICES)
endif()
