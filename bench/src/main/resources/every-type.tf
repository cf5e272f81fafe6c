terraform {
  required_providers {
    drover = { source = "drover.internal/drover/drover" }
  }
}

provider "drover" {
  region = "us-central1"
  zone   = "us-central1-a"
}

variable "size" {
  default = 1
}

resource "drover_zone" "x" {
  name     = "tf-a"
  region   = "tf"
  capacity = var.size
}

resource "drover_quota" "x" {
  name   = "tf"
  region = "us-east1"
  limit  = var.size
}

resource "drover_compute_reservation" "x" {
  name = "tf"
  specific_reservation {
    count = var.size
    instance_properties { machine_type = "e2-medium" }
  }
}

resource "drover_compute_resource_policy" "x" {
  name = "tf"
  group_placement_policy { collocation = "COLLOCATED" }
}

resource "drover_compute_instance_template" "x" {
  name         = "tf"
  machine_type = "e2-medium"
}

resource "drover_compute_health_check" "x" {
  name        = "tf"
  timeout_sec = var.size
  tcp_health_check {}
}

resource "drover_compute_instance_group_manager" "x" {
  for_each           = toset(["tf", "tf-stateful"])
  name               = each.key
  base_instance_name = each.key
  version { instance_template = drover_compute_instance_template.x.id }
  named_port {
    name = "http"
    port = var.size
  }
}

resource "drover_compute_autoscaler" "x" {
  name   = "tf"
  target = drover_compute_instance_group_manager.x["tf"].id
  autoscaling_policy {
    min_replicas = var.size
    max_replicas = 9
  }
}

resource "drover_compute_per_instance_config" "x" {
  name                   = "tf-zonal"
  instance_group_manager = drover_compute_instance_group_manager.x["tf-stateful"].name
  preserved_state { metadata = { size = var.size } }
}

resource "drover_compute_backend_service" "x" {
  name                            = "tf"
  connection_draining_timeout_sec = var.size
  backend { group = drover_compute_instance_group_manager.x["tf"].instance_group }
}

data "drover_compute_autoscaler" "x" {
  self_link = drover_compute_autoscaler.x.id
}

data "drover_compute_instance_group" "x" {
  self_link = drover_compute_instance_group_manager.x["tf"].id
}

resource "drover_compute_region_instance_template" "x" {
  name         = "tf"
  machine_type = "e2-medium"
}

resource "drover_compute_region_health_check" "x" {
  name        = "tf"
  timeout_sec = var.size
  tcp_health_check {}
}

resource "drover_compute_region_instance_group_manager" "x" {
  for_each           = toset(["tf", "tf-stateful"])
  name               = each.key
  base_instance_name = each.key
  version { instance_template = drover_compute_region_instance_template.x.id }
  named_port {
    name = "http"
    port = var.size
  }
  update_policy {
    type                         = "OPPORTUNISTIC"
    minimal_action               = "REPLACE"
    instance_redistribution_type = "NONE"
  }
}

resource "drover_compute_region_autoscaler" "x" {
  name   = "tf"
  target = drover_compute_region_instance_group_manager.x["tf"].id
  autoscaling_policy {
    min_replicas = var.size
    max_replicas = 9
  }
}

resource "drover_compute_region_per_instance_config" "x" {
  name                          = "tf-regional"
  region_instance_group_manager = drover_compute_region_instance_group_manager.x["tf-stateful"].name
  preserved_state { metadata = { size = var.size } }
}

resource "drover_compute_region_backend_service" "x" {
  name                            = "tf"
  connection_draining_timeout_sec = var.size
  backend { group = drover_compute_region_instance_group_manager.x["tf"].instance_group }
}

data "drover_compute_region_autoscaler" "x" {
  self_link = drover_compute_region_autoscaler.x.id
}

data "drover_compute_region_instance_group" "x" {
  self_link = drover_compute_region_instance_group_manager.x["tf"].id
}

data "drover_compute_zones" "x" {}

data "drover_compute_image" "x" {
  project = "debian-cloud"
  family  = "debian-12"
}

output "starts" {
  value = provider::drover::next_starts("0 7 * * *", "UTC", "2027-01-01T00:00:00Z", 5)
}
