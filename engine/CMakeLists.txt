ptrfuzz_library(engine ptrfuzz-subject)
