# This folder also builds alone, so it can be copied to start a plugin.
cmake_minimum_required(VERSION 3.25)
project(offset-aa LANGUAGES C CXX)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

# LLVM's symbols come from the program that loads the plugin.
add_library(offset-aa MODULE OffsetAA.cpp)
target_compile_features(offset-aa PRIVATE cxx_std_17)
target_include_directories(offset-aa SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_options(offset-aa PRIVATE -fno-rtti)
set_target_properties(offset-aa PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
