# A fixed number of workers, in whichever zones have room. Unused reservations are taken first.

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

variable "size" {
  type = number
}

variable "machine_type" {
  type    = string
  default = null
}

variable "spot" {
  type    = bool
  default = false
}

variable "single_zone" {
  description = "For work whose instances talk to each other"
  type        = bool
  default     = false
}

data "drover_compute_zones" "this" {
  region = var.region
}

resource "drover_compute_region_instance_template" "this" {
  name_prefix  = "${var.name}-"
  region       = var.region
  command      = var.command
  machine_type = var.machine_type

  scheduling {
    provisioning_model = var.spot ? "SPOT" : "STANDARD"
  }

  lifecycle {
    create_before_destroy = true
  }
}

resource "drover_compute_region_instance_group_manager" "this" {
  name                             = var.name
  region                           = var.region
  target_size                      = var.size
  distribution_policy_zones        = data.drover_compute_zones.this.names
  distribution_policy_target_shape = var.single_zone ? "ANY_SINGLE_ZONE" : "ANY"

  version {
    instance_template = drover_compute_region_instance_template.this.id
  }
}

data "drover_compute_region_instance_group" "this" {
  self_link = drover_compute_region_instance_group_manager.this.instance_group
}

output "group" {
  value = drover_compute_region_instance_group_manager.this.id
}

output "instances_by_zone" {
  value = { for instance in data.drover_compute_region_instance_group.this.managed_instances : instance.zone => instance.name... }
}
