ptrfuzz_library(support)
