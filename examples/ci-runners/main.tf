# CI runners: two during office hours, one for each job at any time, and none when there is nothing to do.
# A job is a shell script in QUEUE/waiting. count-jobs.sh tells Drover how many there are.

terraform {
  required_providers {
    drover = { source = "drover.internal/drover/drover" }
  }
}

provider "drover" {
  region = "local"
}

variable "queue" {
  description = "A folder with the folders waiting, running and done, which the runners' user can write to"
  type        = string
}

variable "office_hours" {
  default = "0 9 * * Mon-Fri"
}

variable "report_busy" {
  description = "Whether runners tell Drover when they have a job, so that idle ones go first"
  default     = true
}

variable "stabilization_period" {
  default = 120
}

resource "drover_compute_instance_template" "runner" {
  name_prefix = "runner-"
  command     = ["sh", "-c", file("${path.module}/runner.sh")]
  env         = { QUEUE = var.queue, REPORT_BUSY = var.report_busy }

  lifecycle {
    create_before_destroy = true
  }
}

resource "drover_compute_region_instance_group_manager" "runners" {
  name = "runners"

  version {
    instance_template = drover_compute_instance_template.runner.id
  }

  # Both outlast the longest job: one for runners that report, the other for those that only understand SIGTERM.
  drain_policy {
    timeout_sec    = 3600
    stop_grace_sec = 3600
  }
}

resource "drover_compute_region_autoscaler" "runners" {
  name   = "runners"
  target = drover_compute_region_instance_group_manager.runners.id

  autoscaling_policy {
    min_replicas         = 0
    max_replicas         = 20
    stabilization_period = var.stabilization_period

    metric {
      name                       = "jobs"
      single_instance_assignment = 1
    }

    scaling_schedules {
      name                  = "office-hours"
      schedule              = var.office_hours
      time_zone             = "Europe/Berlin"
      duration_sec          = 8 * 3600
      min_required_replicas = 2
      except_dates          = ["2027-12-24", "2027-12-31"]
    }
  }
}
