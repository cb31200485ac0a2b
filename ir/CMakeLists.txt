ptrfuzz_library(ir ptrfuzz-support)
