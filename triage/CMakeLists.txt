ptrfuzz_library(triage ptrfuzz-store)
ptrfuzz_embed(ptrfuzz-triage report/page.html)
