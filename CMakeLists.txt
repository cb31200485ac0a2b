cmake_minimum_required(VERSION 3.25)

# Prefer the compiler that matches the LLVM and libFuzzer we link.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 c++)
endif()

# C is here because LLVM's CMake package probes with it.
project(ptrfuzz VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Assertions stay on: a wrong verdict costs more than they do.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
# libLLVM links the system's Z3, so a second copy must not enter the process.
find_path(Z3_INCLUDE_DIR z3++.h REQUIRED)
find_library(Z3_LIBRARY z3 REQUIRED)

add_library(ptrfuzz-options INTERFACE)
target_include_directories(ptrfuzz-options INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(ptrfuzz-options SYSTEM
                           INTERFACE ${LLVM_INCLUDE_DIRS} ${Z3_INCLUDE_DIR})
target_compile_options(ptrfuzz-options INTERFACE
                       -Wall -Wextra -Werror -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 raises these falsely in code inlined from LLVM's and its own headers.
  target_compile_options(ptrfuzz-options INTERFACE
                         -Wno-maybe-uninitialized -Wno-free-nonheap-object)
endif()
target_link_libraries(ptrfuzz-options INTERFACE LLVM)

option(PTRFUZZ_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
if(PTRFUZZ_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer")
  target_compile_options(ptrfuzz-options INTERFACE
                         -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(ptrfuzz-options INTERFACE -fsanitize=address,undefined)
endif()

# LLVM's IR headers are most of every file's compile time.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Precompiled.cpp CONTENT "")
add_library(ptrfuzz-precompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(ptrfuzz-precompiled PRIVATE ptrfuzz-options)
target_precompile_headers(ptrfuzz-precompiled PRIVATE
  <llvm/Analysis/LoopInfo.h> <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h>
  <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>
  <llvm/Support/FormatVariadic.h> <llvm/Support/JSON.h>)

add_library(ptrfuzz-sanitizer-defaults OBJECT support/SanitizerDefaults.cpp)

# Gives a target the project's options, and the libraries that follow its name.
function(ptrfuzz_configure target)
  target_link_libraries(${target} PUBLIC ptrfuzz-options ${ARGN})
  target_precompile_headers(${target} REUSE_FROM ptrfuzz-precompiled)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "EXECUTABLE")
    target_link_libraries(${target} PRIVATE ptrfuzz-sanitizer-defaults)
  endif()
endfunction()

# Makes the library ptrfuzz-NAME from every source below the current folder.
function(ptrfuzz_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(ptrfuzz-${name} STATIC ${sources})
  ptrfuzz_configure(ptrfuzz-${name} ${ARGN})
endfunction()

# Compiles a file into a target. "FILE.inc", by the file's path from the root,
# then holds its text as a string literal. So nothing is looked up at run time.
function(ptrfuzz_embed target)
  foreach(file ${ARGN})
    file(READ ${file} text)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}
         ${CMAKE_CURRENT_SOURCE_DIR}/${file})
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${name}.inc
         CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} SYSTEM
                             PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()

# Each folder may use only those before it.
foreach(folder support ir oracle gen replay subject engine store triage fuzz
               cli bench)
  add_subdirectory(${folder})
endforeach()

add_subdirectory(docs/plugin)

# The seeds are built in as well, as a list of string literals.
file(GLOB seeds CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} corpus/*)
ptrfuzz_embed(ptrfuzz-fuzz ${seeds})
list(TRANSFORM seeds REPLACE "(.+)" "#include \"\\1.inc\"")
list(JOIN seeds "\n,\n" seeds)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/corpus.inc
     CONTENT "@seeds@\n" @ONLY)

include(scripts/Packaging.cmake)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
