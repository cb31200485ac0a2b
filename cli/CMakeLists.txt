file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(ptrfuzz ${sources})
ptrfuzz_configure(ptrfuzz ptrfuzz-fuzz)
set_source_files_properties(Main.cpp Manual.cpp PROPERTIES
  COMPILE_DEFINITIONS PTRFUZZ_VERSION="${PROJECT_VERSION}")
add_dependencies(ptrfuzz ptrfuzz-target)
