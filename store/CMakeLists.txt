ptrfuzz_library(store ptrfuzz-subject ptrfuzz-native ptrfuzz-oracle)
ptrfuzz_embed(ptrfuzz-store known-bugs.json)
