#!/bin/sh
# Runs a campaign, and stops its worker for a few seconds on the way.
"$@" &
campaign=$!
sleep 1
# shellcheck disable=SC2013 # The paths have no blanks.
for status in $(grep -lsx "PPid:.$campaign" /proc/[0-9]*/status); do
  worker=$(basename "$(dirname "$status")")
  kill -s STOP "$worker"
  sleep 3
  kill -s CONT "$worker"
done
wait "$campaign"
test $? -le 2
