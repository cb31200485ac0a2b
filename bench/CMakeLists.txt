file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ptrfuzz-bench ${sources})
ptrfuzz_configure(ptrfuzz-bench ptrfuzz-fuzz)
add_dependencies(ptrfuzz-bench ptrfuzz ptrfuzz-target)
