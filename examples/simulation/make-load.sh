#!/bin/sh
# Prints a made-up shop's requests a second, every 15 minutes from Monday 1 March 2027: a morning rush on weekdays, an
# evening peak every day, and a little noise that is the same at each run.
# usage: make-load.sh [DAYS]
awk -v days="${1:-14}" 'function bump(hour, at, width) { return exp(-((hour - at) / width) ^ 2) }
BEGIN {
  print "timestamp,value"
  noise = 1
  for (row = 0; row <= days * 96; row++) {
    hour = row % 96 / 4
    weekday = int(row / 96) % 7 < 5
    noise = noise * 16807 % 2147483647
    load = 150 + 900 * bump(hour, 14, 5) + 1100 * bump(hour, 20, 1.2) + weekday * 1500 * bump(hour, 9, 0.8)
    printf "%.0f,%d\n", 1803859200 + row * 900, load * (0.98 + 0.04 * noise / 2147483647)
  }
}'
