// What AddressSanitizer must know, whichever flags have brought it in. Every
// program links this file itself, since nothing calls it.

// NOLINTNEXTLINE(readability-identifier-naming,misc-use-internal-linkage)
extern "C" const char *__asan_default_options() {
  // LLVM's bump allocator is inline. Our copy would poison a whole slab, and
  // that in a libLLVM without the sanitizer hands it out still poisoned.
  return "allow_user_poisoning=0:"
         // Its usual exit status is that of a finding.
         "abort_on_error=1";
}
