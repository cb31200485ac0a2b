file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(ptrfuzz-bench ${sources})
ptrfuzz_configure(ptrfuzz-bench ptrfuzz-fuzz)
add_dependencies(ptrfuzz-bench ptrfuzz ptrfuzz-target)
set_source_files_properties(support/Cases.cpp PROPERTIES COMPILE_DEFINITIONS
  PTRFUZZ_CASES="${PROJECT_SOURCE_DIR}/tests/cases/unsound")
