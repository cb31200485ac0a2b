ptrfuzz_library(replay ptrfuzz-oracle)
ptrfuzz_embed(ptrfuzz-replay Runtime.c)
