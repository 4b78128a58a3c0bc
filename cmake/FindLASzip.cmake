# Finds LASzip 3.4 or later, and defines LASzip::LASzip. Set LASzip_ROOT to look in a prefix of your own.
find_path(LASzip_INCLUDE_DIR laszip/laszip_api.h)
find_library(LASzip_LIBRARY laszip)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LASzip REQUIRED_VARS LASzip_LIBRARY LASzip_INCLUDE_DIR)
if(LASzip_FOUND AND NOT TARGET LASzip::LASzip)
  add_library(LASzip::LASzip UNKNOWN IMPORTED)
  # Version 3.5 includes its other headers without their folder.
  set_target_properties(
    LASzip::LASzip PROPERTIES IMPORTED_LOCATION "${LASzip_LIBRARY}"
                              INTERFACE_INCLUDE_DIRECTORIES "${LASzip_INCLUDE_DIR};${LASzip_INCLUDE_DIR}/laszip")
endif()
