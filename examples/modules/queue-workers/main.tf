# Workers that follow the length of a queue, down to none. Push it with `drover metrics write NAME jobs COUNT`.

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

variable "max_replicas" {
  type = number
}

variable "jobs_per_worker" {
  type    = number
  default = 1
}

variable "longest_job_sec" {
  description = "How long a worker is given to finish when the group shrinks"
  type        = number
  default     = 3600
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
  name                             = var.name
  region                           = var.region
  distribution_policy_target_shape = "BALANCED"

  version {
    instance_template = drover_compute_region_instance_template.this.id
  }

  drain_policy {
    timeout_sec    = var.longest_job_sec
    stop_grace_sec = var.longest_job_sec
  }
}

resource "drover_compute_region_autoscaler" "this" {
  name   = var.name
  region = var.region
  target = drover_compute_region_instance_group_manager.this.id

  autoscaling_policy {
    min_replicas = 0
    max_replicas = var.max_replicas

    metric {
      name                       = "jobs"
      single_instance_assignment = var.jobs_per_worker
    }
  }
}

data "drover_compute_region_autoscaler" "this" {
  self_link = drover_compute_region_autoscaler.this.id
}

output "group" {
  value = drover_compute_region_instance_group_manager.this.id
}

output "recommended_size" {
  value = data.drover_compute_region_autoscaler.this.recommended_size
}

output "warnings" {
  value = data.drover_compute_region_autoscaler.this.status_details[*].type
}
