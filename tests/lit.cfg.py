# Run one test with: /usr/lib/llvm-22/bin/lit -v build/tests/cli/check.ll

import os

import lit.formats

tests = os.path.dirname(__file__)

config.name = "ptrfuzz"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".c", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = tests
config.test_exec_root = os.path.join(config.ptrfuzz_build, "tests")
config.environment["PATH"] = os.pathsep.join(
    [
        config.ptrfuzz_build,
        os.path.join(tests, "tools"),
        config.llvm_tools,
        config.environment["PATH"],
    ]
)
config.substitutions.append(
    ("%{plugin}", os.path.join(config.ptrfuzz_build, "offset-aa.so"))
)
# scripts/test installs SVF there.
data = os.path.join(config.ptrfuzz_build, "data")
config.environment["XDG_DATA_HOME"] = data
config.substitutions.append(("%{wpa}", os.path.join(data, "ptrfuzz", "svf", "wpa")))
config.substitutions.append(("%{corpus}", os.path.join(tests, "..", "corpus")))
config.substitutions.append(("%{path}", config.environment["PATH"]))
config.substitutions.append(("%{build}", config.ptrfuzz_build))
config.substitutions.append(("%{llvm-include}", config.llvm_include))
