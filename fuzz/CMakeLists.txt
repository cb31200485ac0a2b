file(GLOB sources CONFIGURE_DEPENDS *.cpp campaign/*.cpp cluster/*.cpp
     corpus/*.cpp review/*.cpp)
add_library(ptrfuzz-fuzz STATIC ${sources})
ptrfuzz_configure(ptrfuzz-fuzz ptrfuzz-triage ptrfuzz-gen)

# The archive is linked by its path, so that g++ can build the target too.
set(runtimes ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/lib)
find_library(LIBFUZZER_LIBRARY REQUIRED NO_DEFAULT_PATH
  NAMES clang_rt.fuzzer-${CMAKE_SYSTEM_PROCESSOR} clang_rt.fuzzer
  PATHS ${runtimes}/linux ${runtimes}/${LLVM_HOST_TRIPLE})
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS target/*.cpp)
add_executable(ptrfuzz-target ${sources})
ptrfuzz_configure(ptrfuzz-target ptrfuzz-fuzz ${LIBFUZZER_LIBRARY}
                  Threads::Threads)
# An instrumented plugin or libLLVM calls these.
target_link_options(ptrfuzz-target PRIVATE
  "LINKER:--export-dynamic-symbol=__sanitizer_cov_*"
  "LINKER:--export-dynamic-symbol=__sancov_lowest_stack")
