#!/bin/sh
# Pushes the number of waiting and running jobs. Run it at least once a minute, after: eval "$(drover env)"
# usage: count-jobs.sh QUEUE
set -eu
jobs=$(find "$1/waiting" "$1/running" -type f | wc -l)
curl -fsS -H "Authorization: Bearer $DROVER_TOKEN" -d "$jobs" "$DROVER_URL/v1/groups/runners/metrics/jobs"
