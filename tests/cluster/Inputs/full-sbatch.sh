#!/bin/sh
# Takes the array, and then reaches a limit.
case "$*" in
*--test-only*) ;;
*--array=*) echo '77;east' ;;
*)
  echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2
  exit 1
  ;;
esac
