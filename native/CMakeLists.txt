ptrfuzz_library(native)
