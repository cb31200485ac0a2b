ptrfuzz_library(subject ptrfuzz-native ptrfuzz-gen)
set_source_files_properties(coverage/Blocks.cpp PROPERTIES COMPILE_DEFINITIONS
  PTRFUZZ_LLVM_LIBRARIES="${LLVM_LIBRARY_DIR}")
set_source_files_properties(Subject.cpp PROPERTIES COMPILE_DEFINITIONS
  PTRFUZZ_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
