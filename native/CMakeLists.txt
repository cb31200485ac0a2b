ptrfuzz_library(native ptrfuzz-oracle)
ptrfuzz_embed(ptrfuzz-native replay/Runtime.c)
