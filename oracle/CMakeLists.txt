ptrfuzz_library(oracle ptrfuzz-ir ${Z3_LIBRARY})
