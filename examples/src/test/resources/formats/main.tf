terraform {
  required_providers {
    drover = { source = "drover.internal/drover/drover" }
  }
}

provider "drover" {
  region = "us-east1"
  zone   = "us-east1-b"
}

resource "drover_zone" "lab" {
  name     = "lab-a"
  region   = "lab"
  driver   = "NOMAD"
  projects = ["default"]
  nomad {
    address = "http://127.0.0.1:4646"
  }
}

resource "drover_quota" "cpus" {
  name   = "cpus"
  region = "us-east1"
  metric = "CPUS"
  limit  = 100
}

resource "drover_compute_reservation" "base" {
  name = "base"
  specific_reservation {
    count = 1
    instance_properties {
      machine_type = "e2-medium"
    }
  }
}

resource "drover_compute_health_check" "web" {
  name = "web"
  http_health_check {}
}

resource "drover_compute_instance_template" "web" {
  name         = "web"
  machine_type = "e2-medium"
  command      = ["serve"]
  env          = { MODE = "é" }
}

resource "drover_compute_region_instance_group_manager" "web" {
  name               = "web"
  base_instance_name = "web"
  version {
    instance_template = drover_compute_instance_template.web.id
  }
  auto_healing_policies {
    health_check      = drover_compute_health_check.web.id
    initial_delay_sec = 30
  }
}

resource "drover_compute_region_autoscaler" "web" {
  name   = "web"
  target = drover_compute_region_instance_group_manager.web.id
  autoscaling_policy {
    min_replicas = 2
    max_replicas = 9
    cpu_utilization {
      target            = 0.6
      predictive_method = "OPTIMIZE_AVAILABILITY"
    }
    scaling_schedules {
      name                  = "day"
      schedule              = "0 7 * * Mon-Fri"
      time_zone             = "America/New_York"
      duration_sec          = 36000
      min_required_replicas = 5
    }
  }
}

resource "drover_compute_backend_service" "web" {
  name = "web"
  backend {
    group = drover_compute_region_instance_group_manager.web.instance_group
  }
}

resource "drover_compute_instance_group_manager" "db" {
  name               = "db"
  base_instance_name = "db"
  version {
    instance_template = drover_compute_instance_template.web.id
  }
}

resource "drover_compute_per_instance_config" "db" {
  name                   = "db-1"
  instance_group_manager = drover_compute_instance_group_manager.db.name
  preserved_state {
    metadata = { role = "primary" }
  }
}
