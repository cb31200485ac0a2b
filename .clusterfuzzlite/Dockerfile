FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04

# Ubuntu 24.04 has no LLVM 22, so that comes from the LLVM project's packages.
# ADD lets only root read a download, and apt reads keys as another user.
ADD https://apt.llvm.org/llvm-snapshot.gpg.key /etc/apt/trusted.gpg.d/llvm.asc
RUN chmod 644 /etc/apt/trusted.gpg.d/llvm.asc && \
    echo 'deb https://apt.llvm.org/noble/ llvm-toolchain-noble-22 main' \
      > /etc/apt/sources.list.d/llvm.list && \
    apt-get update && \
    apt-get install -y --no-install-recommends llvm-22-dev libpolly-22-dev \
      libz3-dev libzstd-dev zlib1g-dev libedit-dev libcurl4-openssl-dev \
      g++ ninja-build zip

COPY . $SRC/ptrfuzz
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/ptrfuzz
