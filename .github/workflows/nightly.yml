name: Nightly

on:
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  sanitize:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: scripts/sanitize 300
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: sanitizer-reports
          path: build-sanitize/reports

  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: read
      # The corpus is an artifact of the night before.
      actions: read
    steps:
      # The next step looks for the base image in project.yaml.
      - uses: actions/checkout@v4
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c++
          sanitizer: address
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          github-token: ${{ secrets.GITHUB_TOKEN }}
          mode: batch
          sanitizer: address
          fuzz-seconds: 3600
