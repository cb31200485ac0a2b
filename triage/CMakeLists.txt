ptrfuzz_library(triage ptrfuzz-store)
