// A plugin that cannot be used is refused before any work, with the cause.
// DEFINE: %{compile} = clang -shared -fPIC %s
// DEFINE: %{check} = exits 2 ptrfuzz check %S/../cli/Inputs/reload.ll
// DEFINE: %{says} = 2>&1 | FileCheck %s --implicit-check-not=@reload

// RUN: %{check} --load-pass-plugin %t.absent %{says} -DWHY="No such file"
// RUN: %{check} --load-pass-plugin %s %{says} -DWHY="invalid ELF header"
// RUN: %{compile} -o %t.plain.so
// RUN: %{check} --load-pass-plugin %t.plain.so %{says} -DWHY="entry point not found"
// RUN: %{compile} -DOLD -o %t.old.so
// RUN: %{check} --load-pass-plugin %t.old.so %{says} -DWHY="Wrong API version"
// RUN: %{compile} -DLACKS -o %t.lacks.so
// RUN: %{check} --load-pass-plugin %t.lacks.so %{says} -DWHY="undefined symbol: ofAnotherRelease"
// RUN: %{compile} -DABORTS -o %t.aborts.so
// RUN: %{check} --load-pass-plugin %t.aborts.so %{says} -DWHY="loading it died of SIGABRT"
// RUN: exits 2 ptrfuzz fuzz --work %t.work --load-pass-plugin %t.old.so %{says} -DWHY="Wrong API version"
// CHECK: is no pass plugin for LLVM 22: {{.*}}[[WHY]]

// RUN: %{check} --load-pass-plugin %{plugin} --aa-pipeline other-aa %{says} --check-prefix=NAME
// RUN: %{check} --load-pass-plugin %{plugin} --passes other-aa %{says} --check-prefix=NAME
// NAME: unknown {{.*}} 'other-aa'

#ifdef OLD
struct Info {
  unsigned APIVersion;
  const char *Name, *Version;
  void (*Register)(void *);
};
struct Info llvmGetPassPluginInfo(void) { return (struct Info){1, "old", "1"}; }
#endif

#ifdef LACKS
void ofAnotherRelease(void);
void use(void) { ofAnotherRelease(); }
#endif

#ifdef ABORTS
__attribute__((constructor)) void start(void) { __builtin_abort(); }
#endif
