# For Traefik's file provider, beside several Drover servers. Traefik's HTTP provider takes one address, so it is pointed
# at Traefik's own entry point `drover`, which passes each poll to a server that is healthy.
http:
  routers:
    drover:
      entryPoints: [drover]
      rule: Path(`/v1/discovery/traefik`)
      service: drover
  services:
    drover:
      loadBalancer:
        serversTransport: drover
        passHostHeader: false
        healthCheck: { path: /healthz, interval: 1s, timeout: 1s }
        servers:
          - url: https://drover-1.example:8471
          - url: https://drover-2.example:8471
  serversTransports:
    drover:
      rootCAs: [/etc/drover/ca.pem]
      forwardingTimeouts: { dialTimeout: 1s, responseHeaderTimeout: 2s }
