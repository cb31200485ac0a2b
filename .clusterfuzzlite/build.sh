#!/bin/bash
# Builds the targets for ClusterFuzzLite and OSS-Fuzz, which run it in the root
# of the sources. An earlier build in $WORK/build is reused.
set -euo pipefail
: "${CXX:?}" "${CXXFLAGS?}" "${LIB_FUZZING_ENGINE:?}" "${OUT:?}" "${WORK:?}"

subjects=(laa gvn aa memoryssa loop-vectorize)
build=$WORK/build

# libLLVM's interface has libstdc++'s types in it. libFuzzer has a private
# libc++. An RPATH, unlike a RUNPATH, also finds the libraries' own libraries.
# A service's own flags may draw warnings, which would be errors here.
# shellcheck disable=SC2016 # $ORIGIN is the loader's.
cmake -S . -B "$build" -G Ninja \
  -DBUILD_TESTING=OFF \
  -DCMAKE_CXX_FLAGS="${CXXFLAGS//-stdlib=libc++/}${CXXFLAGS:+ -w}" \
  -DLIBFUZZER_LIBRARY="$LIB_FUZZING_ENGINE" \
  -DCMAKE_EXE_LINKER_FLAGS='-Wl,--disable-new-dtags,-rpath,$ORIGIN/lib'
cmake --build "$build" --target ptrfuzz-target

# The runner has the C library, and none of the others.
mkdir -p "$OUT/lib"
ldd "$build/ptrfuzz-target" |
  awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|resolv)\.so/ { print $3 }' |
  xargs cp --dereference --target-directory="$OUT/lib"

for subject in "${subjects[@]}"; do
  target=$OUT/ptrfuzz-target--$subject
  cp "$build/ptrfuzz-target" "$target"
  rm -f "${target}_seed_corpus.zip"
  zip --quiet --junk-paths "${target}_seed_corpus.zip" corpus/*
  cat >"$target.options" <<OPTIONS
[libfuzzer]
max_len = 262144

[asan]
allow_user_poisoning = 0
OPTIONS
done
