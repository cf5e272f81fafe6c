# Web servers behind Traefik, sized by the request rate that Prometheus measures there.
# balancer.sh runs both programs.

terraform {
  required_providers {
    drover = { source = "drover.internal/drover/drover" }
  }
}

provider "drover" {
  region = "local"
}

variable "prometheus_port" {
  default = 9090
}

variable "jwebserver" {
  description = "The file server that comes with the JDK. Give its full path, unless it is in /usr/bin"
  default     = "jwebserver"
}

resource "drover_compute_instance_template" "shop" {
  name_prefix = "shop-"
  command = ["sh", "-c", <<-SH
    echo "$DROVER_INSTANCE" > index.html
    echo "shop_up 1" > metrics
    exec "$SERVER" -J-Xmx32m -J-XX:-UsePerfData -J-XX:TieredStopAtLevel=1 --port "$PORT" --output none
  SH
  ]
  env = { SERVER = var.jwebserver }

  lifecycle {
    create_before_destroy = true
  }
}

resource "drover_compute_health_check" "shop" {
  name               = "shop"
  check_interval_sec = 2
  timeout_sec        = 2
  healthy_threshold  = 1

  http_health_check {}
}

resource "drover_compute_region_instance_group_manager" "shop" {
  name = "shop"

  version {
    instance_template = drover_compute_instance_template.shop.id
  }

  auto_healing_policies {
    health_check      = drover_compute_health_check.shop.id
    initial_delay_sec = 60
  }
}

resource "drover_compute_backend_service" "shop" {
  name         = "shop"
  traefik_rule = "PathPrefix(`/`)"

  # Longer than Traefik takes to poll and reload, plus the slowest request.
  connection_draining_timeout_sec = 6

  backend {
    group                 = drover_compute_region_instance_group_manager.shop.instance_group
    balancing_mode        = "RATE"
    max_rate_per_instance = 10

    prometheus {
      url          = "http://127.0.0.1:${var.prometheus_port}"
      query        = "sum(rate(traefik_service_requests_total{service=\"shop@http\"}[5s]))"
      interval_sec = 1
    }
  }
}

resource "drover_compute_region_autoscaler" "shop" {
  name   = "shop"
  target = drover_compute_region_instance_group_manager.shop.id

  autoscaling_policy {
    min_replicas = 1
    max_replicas = 4

    # Short, so that there is something to watch. Leave it out in production.
    stabilization_period = 5

    load_balancing_utilization {
      target = 0.8
    }
  }
}
