ptrfuzz_library(oracle ${Z3_LIBRARY})
