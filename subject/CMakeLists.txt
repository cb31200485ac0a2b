ptrfuzz_library(subject ptrfuzz-replay ptrfuzz-gen)
set_source_files_properties(Subject.cpp PROPERTIES COMPILE_DEFINITIONS
  PTRFUZZ_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
