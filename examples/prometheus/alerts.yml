# Alert rules for Drover's /metrics. A standby answers with its leader's figures, so each rule takes the largest over
# the servers that are scraped.
groups:
  - name: drover
    rules:
      - alert: DroverGroupShort
        expr: max by (project, location, group) (drover_group_missing_instances) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.group }} is short of {{ $value }} serving instances"
          description: "`drover explain {{ $labels.group }} --project {{ $labels.project }}` says why."

      - alert: DroverGroupCrashLooping
        expr: max by (project, location, group) (drover_group_crash_looping) == 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "Instances of {{ $labels.group }} keep failing"
          description: "See `drover groups errors {{ $labels.group }} --project {{ $labels.project }}`."

      - alert: DroverRolloutStalled
        expr: max by (project, location, group) (drover_group_rollout_stalled) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The rollout of {{ $labels.group }} cannot go on"
          description: "`drover explain {{ $labels.group }} --project {{ $labels.project }}` says why."

      - alert: DroverUnknownInstances
        expr: max by (project, location, group) (drover_group_has_unknown_instances) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Instances of {{ $labels.group }} run that the store does not know"
          description: "End them with `drover groups stop-unknown {{ $labels.group }} --project {{ $labels.project }}`."

      # A zone that has been drained or forgotten is expected to be away.
      - alert: DroverZoneDown
        expr: max by (region, zone) (drover_zone_up) == 0 unless max by (region, zone) (drover_zone_draining) == 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "The zone {{ $labels.zone }} is down or cannot be reached"
          description: "`drover zones list` says why."

      - alert: DroverBackgroundFaults
        expr: max(increase(drover_faults_total[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "A background task of Drover has failed"
          description: "`drover faults` lists the failures since the leader started, and the servers' logs have earlier ones."

      - alert: DroverAbsent
        expr: absent(drover_commits_total)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "No Drover server that leads can be scraped"
          description: "Instances keep running, but nothing is repaired or resized."
