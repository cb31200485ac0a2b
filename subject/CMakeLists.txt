ptrfuzz_library(subject ptrfuzz-replay ptrfuzz-gen)
target_compile_definitions(ptrfuzz-subject PRIVATE
  PTRFUZZ_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
