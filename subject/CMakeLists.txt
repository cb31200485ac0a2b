ptrfuzz_library(subject ptrfuzz-native ptrfuzz-gen)
