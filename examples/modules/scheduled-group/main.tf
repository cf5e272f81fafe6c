# A regional group that follows a calendar, and optionally its CPU. A new command is rolled out with no loss of capacity.

terraform {
  required_providers {
    drover = { source = "drover.internal/drover/drover" }
  }
}

variable "name" {
  type = string
}

variable "region" {
  type = string
}

variable "command" {
  description = "What each instance runs"
  type        = list(string)
}

variable "min_replicas" {
  type    = number
  default = 0
}

variable "max_replicas" {
  type = number
}

variable "time_zone" {
  type    = string
  default = "UTC"
}

variable "schedules" {
  description = "By name: cron text, the window's length, and the fewest instances inside it"
  type        = map(object({ schedule = string, hours = number, replicas = number }))
}

variable "cpu_target" {
  description = "With one, the group keeps at least one instance"
  type        = number
  default     = null
}

resource "drover_compute_region_instance_template" "this" {
  name_prefix = "${var.name}-"
  region      = var.region
  command     = var.command

  lifecycle {
    create_before_destroy = true
  }
}

resource "drover_compute_region_instance_group_manager" "this" {
  name   = var.name
  region = var.region

  version {
    instance_template = drover_compute_region_instance_template.this.id
  }

  update_policy {
    type                  = "PROACTIVE"
    max_unavailable_fixed = 0
  }
}

resource "drover_compute_region_autoscaler" "this" {
  name   = var.name
  region = var.region
  target = drover_compute_region_instance_group_manager.this.id

  autoscaling_policy {
    min_replicas = var.min_replicas
    max_replicas = var.max_replicas

    dynamic "cpu_utilization" {
      for_each = var.cpu_target[*]
      content {
        target = cpu_utilization.value
      }
    }

    dynamic "scaling_schedules" {
      for_each = var.schedules
      content {
        name                  = scaling_schedules.key
        schedule              = scaling_schedules.value.schedule
        time_zone             = var.time_zone
        duration_sec          = ceil(scaling_schedules.value.hours * 3600)
        min_required_replicas = scaling_schedules.value.replicas
      }
    }
  }
}

data "drover_compute_region_autoscaler" "this" {
  self_link = drover_compute_region_autoscaler.this.id
}

check "autoscaler" {
  assert {
    condition     = data.drover_compute_region_autoscaler.this.status != "ERROR"
    error_message = join(" ", data.drover_compute_region_autoscaler.this.status_details[*].message)
  }
}

output "group" {
  value = drover_compute_region_instance_group_manager.this.id
}

output "recommended_size" {
  value = data.drover_compute_region_autoscaler.this.recommended_size
}

output "next_starts" {
  value = { for name, status in data.drover_compute_region_autoscaler.this.scaling_schedule_status : name => status.next_starts }
}
