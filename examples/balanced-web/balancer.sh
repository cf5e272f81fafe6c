#!/bin/sh
# Runs Traefik and Prometheus on loopback until it is interrupted. First: eval "$(drover env)"
set -eu
: "${DROVER_URL:?}" "${DROVER_READ_TOKEN:?}" "${WEB_PORT:=8080}" "${METRICS_PORT:=8082}" "${PROMETHEUS_PORT:=9090}"
work=$(mktemp -d)

cat >"$work/traefik.yml" <<YAML
global: { checkNewVersion: false, sendAnonymousUsage: false }
entryPoints:
  web: { address: "127.0.0.1:$WEB_PORT", asDefault: true }
  metrics: { address: "127.0.0.1:$METRICS_PORT" }
metrics:
  prometheus: { entryPoint: metrics }
providers:
  providersThrottleDuration: 500ms
  http:
    endpoint: $DROVER_URL/v1/discovery/traefik
    pollInterval: 1s
    headers: { Authorization: Bearer $DROVER_READ_TOKEN }
YAML

cat >"$work/prometheus.yml" <<YAML
global: { scrape_interval: 1s }
scrape_configs:
  - job_name: traefik
    static_configs: [{ targets: ["127.0.0.1:$METRICS_PORT"] }]
  - job_name: drover
    authorization: { type: Bearer, credentials: $DROVER_READ_TOKEN }
    static_configs: [{ targets: ["${DROVER_URL#http://}"] }]
  - job_name: instances
    http_sd_configs:
      - url: $DROVER_URL/v1/discovery/prometheus
        refresh_interval: 1s
        authorization: { type: Bearer, credentials: $DROVER_READ_TOKEN }
YAML

traefik --configFile="$work/traefik.yml" &
traefik=$!
prometheus --config.file="$work/prometheus.yml" --storage.tsdb.path="$work/data" \
  --web.listen-address="127.0.0.1:$PROMETHEUS_PORT" &
prometheus=$!
trap 'kill $traefik $prometheus' INT TERM
wait || wait
rm -rf "$work"
