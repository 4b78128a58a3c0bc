cmake_minimum_required(VERSION 3.25)
project(Example CXX)

find_package(Korral REQUIRED COMPONENTS algorithms)
add_executable(app app.cpp)
target_link_libraries(app PRIVATE korral::algorithms)
