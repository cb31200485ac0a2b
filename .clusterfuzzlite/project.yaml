language: c++
base_os_version: ubuntu-24-04
# MemorySanitizer would need an LLVM and a Z3 that are built with it.
sanitizers:
  - address
  - undefined
