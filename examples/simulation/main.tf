# A policy to replay, with and without prediction. docs/simulation.md has the commands.

terraform {
  required_providers {
    drover = { source = "drover.internal/drover/drover" }
  }
}

provider "drover" {
  region = "us-central1"
}

variable "predictive" {
  default = false
}

resource "drover_compute_instance_template" "shop" {
  name         = "shop"
  machine_type = "e2-standard-4"
}

resource "drover_compute_region_instance_group_manager" "shop" {
  name = "shop"

  version {
    instance_template = drover_compute_instance_template.shop.id
  }
}

resource "drover_compute_region_autoscaler" "shop" {
  name   = "shop"
  target = drover_compute_region_instance_group_manager.shop.id

  autoscaling_policy {
    min_replicas    = 3
    max_replicas    = 60
    cooldown_period = 600

    cpu_utilization {
      target            = 0.7
      predictive_method = var.predictive ? "OPTIMIZE_AVAILABILITY" : "NONE"
    }

    scaling_schedules {
      name                  = "nightly-export"
      schedule              = "0 2 * * *"
      duration_sec          = 3600
      min_required_replicas = 9
    }
  }
}
