add_subdirectory(driver)
add_subdirectory(suites)
