# Writes FILE, which tells find_package that a package has VERSION.
include(CMakePackageConfigHelpers)
write_basic_package_version_file("${FILE}" VERSION "${VERSION}" COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
