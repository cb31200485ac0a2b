#!/bin/bash
# array.sh WORK: submits four tasks, cancels one that runs, and awaits the report.
set -eu
work=$1

await() {
  for _ in $(seq 900); do
    "$@" && return
    sleep 0.2
  done
  echo "never true: $*" >&2
  exit 1
}
has_judged() { grep -qsE '^    "programs": [1-9]' "$work"/tasks/slurm-*-2-*/task.json; }
is_empty() { [[ ! $(squeue --noheader) ]]; }

exits 2 ptrfuzz fuzz --slurm 4 --sbatch=--partition=none --work refused 2>&1
exits 2 ptrfuzz fuzz --slurm 1002 --work refused 2>&1
is_empty
test ! -e refused

# The time starts with each task, so none has ended when one is cancelled.
ptrfuzz fuzz --slurm 4 --time 8s --sync 1s --seed 40 --work "$work" \
  --analysis aa --seeds seed.ll --known-bugs "my bugs.json" \
  --no-default-known-bugs --sbatch=--partition=test | tee submitted
array=$(sed -nE '1s/Submitted job ([0-9]+).*/\1/p' submitted)
await has_judged
scancel "${array}_2"
await is_empty
scontrol --oneliner show job "${array}_2" | grep -oE 'JobState=\S+'
