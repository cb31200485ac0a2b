#!/bin/sh
# Reads a campaign while it runs, and after it has been killed.
ptrfuzz fuzz --passes verify --time 0 --jobs 2 --seed 5 > /dev/null &
campaign=$!
until [ -e ptrfuzz-work/stats.json ]; do
  kill -0 "$campaign" || exit 1
  sleep 0.1
done
ptrfuzz status
kill -s KILL "$campaign"
wait "$campaign"
ptrfuzz status
