ptrfuzz_library(subject ptrfuzz-oracle)
