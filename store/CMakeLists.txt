ptrfuzz_library(store ptrfuzz-subject ptrfuzz-native ptrfuzz-oracle)
