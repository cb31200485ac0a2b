#!/bin/bash
# kill-task.sh LOG COMMAND...: kills COMMAND once it has announced a finding.
set -eu
log=$1
shift
"$@" >"$log" &
for _ in $(seq 1200); do
  ! grep -q '^finding: ' "$log" || break
  sleep 0.05
done
kill -KILL $!
wait $! || true
