# A libFuzzer target for each reader, with its seeds in Inputs/NAME. Without the
# sanitizers they get no coverage, and only serve to replay those.
if(PTRFUZZ_SANITIZE)
  foreach(library ir oracle subject store)
    target_compile_options(ptrfuzz-${library} PRIVATE
      -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
  endforeach()
endif()

find_package(Threads REQUIRED)
add_library(ptrfuzz-readers OBJECT Reader.cpp)
ptrfuzz_configure(ptrfuzz-readers ptrfuzz-store ${LIBFUZZER_LIBRARY}
                  Threads::Threads)
ptrfuzz_embed(ptrfuzz-readers Inputs/programs.ll)

function(ptrfuzz_reader name source)
  add_executable(fuzz-${name} ${source})
  ptrfuzz_configure(fuzz-${name} ptrfuzz-readers)
endfunction()

ptrfuzz_reader(scev Scev.cpp)
ptrfuzz_reader(opt-output OptOutput.cpp)
ptrfuzz_reader(markers Markers.cpp)
ptrfuzz_reader(records Records.cpp)
