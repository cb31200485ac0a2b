ptrfuzz_library(store ptrfuzz-engine)
ptrfuzz_embed(ptrfuzz-store known-bugs.json)

# The program of each report is the example of its known bug.
file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/reports/*/program.ll
     ${PROJECT_SOURCE_DIR}/reports/*/reduced.ll)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${programs})
set(examples "")
foreach(program ${programs})
  file(READ ${program} text)
  cmake_path(GET program PARENT_PATH folder)
  cmake_path(GET folder FILENAME id)
  string(APPEND examples "{\"${id}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/examples.inc
     CONTENT "@examples@" @ONLY)
