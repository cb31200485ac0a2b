ptrfuzz_library(gen ptrfuzz-oracle)
