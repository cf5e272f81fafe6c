#!/bin/sh
# Runs jobs one at a time. On SIGTERM it finishes the job in hand, and exits.
stopping=
trap 'stopping=yes' TERM

# Fails if the runner is draining, or if the server cannot be asked.
report() {
  [ "$REPORT_BUSY" != true ] ||
    curl -fsS -X POST -H "Authorization: Bearer $DROVER_INSTANCE_TOKEN" "$DROVER_URL/v1/self/$1"
}

until [ "$stopping" ]; do
  for job in "$QUEUE"/waiting/*; do
    if [ -e "$job" ] && [ -z "$stopping" ] && report busy; then
      mine=$QUEUE/running/${job##*/}
      # Only one runner's move succeeds.
      mv "$job" "$mine" 2>/dev/null && sh "$mine" && mv "$mine" "$QUEUE/done/"
      until report idle || [ "$stopping" ]; do sleep 1; done
    fi
  done
  sleep 0.2
done
