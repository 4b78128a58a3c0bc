# The installed package. Each component has its own targets file, so that a project needs only the
# dependencies of those that it asks for.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Korral")

function(korral_install_component component)
  foreach(name IN ITEMS ${component} ${ARGN})
    set_target_properties(korral_${name} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS korral_${name} EXPORT ${component} INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  endforeach()
  install(EXPORT ${component} NAMESPACE korral:: FILE korral_${component}.cmake DESTINATION "${config_dir}")
endfunction()

korral_install_component(core headers)
korral_install_component(algorithms)
set(components core algorithms)
if(KORRAL_BUILD_IO)
  korral_install_component(io)
  install(FILES cmake/FindLASzip.cmake cmake/FindLZF.cmake DESTINATION "${config_dir}")
  list(APPEND components io)
endif()
if(KORRAL_HAS_MPI)
  korral_install_component(mpi mpi_host)
  list(APPEND components mpi)
endif()
install(DIRECTORY core/include/ algorithms/include/ TYPE INCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC)

configure_file(cmake/KorralConfig.cmake.in KorralConfig.cmake @ONLY)
# What is written against a release keeps working in every later one.
write_basic_package_version_file(KorralConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/KorralConfig.cmake" "${PROJECT_BINARY_DIR}/KorralConfigVersion.cmake"
              cmake/KorralParentKokkos.cmake DESTINATION "${config_dir}")

if(KORRAL_BUILD_PROGRAMS AND Kokkos_UNPACKED_LIBRARIES)
  # This Kokkos was unpacked for the build, and may go with the checkout. So the program gets a copy.
  set(private_dir "${CMAKE_INSTALL_LIBEXECDIR}/korral")
  install(TARGETS korral DESTINATION "${private_dir}")
  if(KORRAL_HAS_LASZIP)
    file(GLOB laszip_libraries "${LASzip_LIBRARY}.*")
  endif()
  install(PROGRAMS ${Kokkos_UNPACKED_LIBRARIES} ${laszip_libraries} DESTINATION "${private_dir}")
  file(RELATIVE_PATH from_bin "/${CMAKE_INSTALL_BINDIR}" "/${private_dir}")
  configure_file(cmake/debian/korral.in launcher/korral @ONLY)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/launcher/korral" TYPE BIN)
elseif(KORRAL_BUILD_PROGRAMS)
  set_target_properties(korral PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS korral)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  string(TOLOWER "korral-${PROJECT_VERSION}-${KORRAL_ACTIVE_BACKEND}-${CMAKE_SYSTEM_PROCESSOR}"
                 CPACK_PACKAGE_FILE_NAME)
  include(CPack)
endif()
