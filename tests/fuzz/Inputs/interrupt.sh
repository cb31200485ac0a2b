#!/bin/sh
# Sends the signal $1 to a running campaign, and counts its workers.
ptrfuzz fuzz --passes early-cse --inputs 1 --solver-budget 0 --seed 1 --time 0 --jobs 2 --work "$1" &
campaign=$!
until [ -e "$1/stats.json" ]; do
  kill -0 "$campaign" || exit 1
  sleep 0.1
done
workers=$(grep -lsx "PPid:.$campaign" /proc/[0-9]*/status)
kill -s "$1" "$campaign"
wait "$campaign"
status=$?
before=0
after=0
for worker in $workers; do
  before=$((before + 1))
  [ -e "$worker" ] && after=$((after + 1))
done
echo "status $status, $before workers before, $after after"
