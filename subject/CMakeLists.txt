ptrfuzz_library(subject ptrfuzz-native ptrfuzz-gen)
set_source_files_properties(coverage/Blocks.cpp PROPERTIES COMPILE_DEFINITIONS
  PTRFUZZ_LLVM_LIBRARIES="${LLVM_LIBRARY_DIR}")
