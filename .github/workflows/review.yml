# Copy this file into a repository of LLVM, and set the variable
# PTRFUZZ_REPOSITORY there to the OWNER/NAME of ptrfuzz. docs/review.md explains it.
name: ptrfuzz review

on:
  pull_request:
    paths:
      - 'llvm/include/llvm/Analysis/**'
      - 'llvm/lib/Analysis/**'
      - 'llvm/lib/Transforms/**'

permissions:
  contents: read

concurrency:
  group: ptrfuzz-review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  # This job runs the pull request's code, so it gets no right to write.
  review:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 300
    defaults:
      run:
        shell: bash
    env:
      CCACHE_DIR: /tmp/ccache
    steps:
      - run: apt-get update && apt-get install -y git ccache cmake ninja-build g++ python3 zstd
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.PTRFUZZ_REPOSITORY }}
          path: ptrfuzz
          persist-credentials: false
      # This is the merge of the pull request. Its first parent lacks the patch.
      - uses: actions/checkout@v4
        with:
          path: llvm-project
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: /tmp/ccache
          key: ptrfuzz-review-${{ github.event.pull_request.base.sha }}
          restore-keys: ptrfuzz-review-
      - name: Build opt without and with the patch
        run: |
          build() {
            git -C llvm-project checkout --quiet --detach "$1"
            cmake -S llvm-project/llvm -B build -G Ninja -DCMAKE_BUILD_TYPE=Release \
              -DLLVM_ENABLE_ASSERTIONS=ON -DLLVM_CCACHE_BUILD=ON \
              -DLLVM_TARGETS_TO_BUILD='X86;AArch64;AMDGPU;Mips;PowerPC'
            ninja -C build opt
            cp build/bin/opt "$2"
          }
          build "$GITHUB_SHA^1" opt-old
          build "$GITHUB_SHA" opt-new
      - name: Review
        run: |
          mapfile -d '' tests < <(git -C llvm-project diff -z --name-only --diff-filter=d HEAD^1 HEAD \
            -- 'llvm/test/Analysis/*.ll' 'llvm/test/Transforms/*.ll')
          status=0
          ptrfuzz/scripts/run review --opt ./opt-new --baseline ./opt-old --jobs all \
            "${tests[@]/#/llvm-project/}" >comment.md || status=$?
          cat comment.md >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: ptrfuzz-review
          path: |
            comment.md
            ptrfuzz-work

  # The token of a pull request from a fork cannot write, so that has only the summary.
  comment:
    needs: review
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-24.04
    permissions:
      pull-requests: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      NUMBER: ${{ github.event.pull_request.number }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: ptrfuzz-review
      - run: gh pr comment "$NUMBER" --body-file comment.md
