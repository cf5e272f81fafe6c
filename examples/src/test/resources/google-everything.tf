variable "second" { default = false }

locals {
  shapes    = toset(["EVEN", "BALANCED", "ANY", "ANY_SINGLE_ZONE"])
  schedules = var.second ? { night = "0 22 * * *" } : { day = "0 7 * * Mon-Fri", night = "0 23 * * *" }
}

provider "google" {
  region = "us-central1"
  zone   = "us-central1-a"
}

data "google_compute_zones" "here" {}
data "google_compute_network" "default" { name = "default" }
data "google_compute_image" "debian" {
  family  = "debian-12"
  project = "debian-cloud"
}

resource "google_compute_network" "n" {
  name                            = "n"
  auto_create_subnetworks         = false
  delete_default_routes_on_create = true
}
resource "google_compute_subnetwork" "n" {
  name                     = "n"
  network                  = google_compute_network.n.id
  ip_cidr_range            = "10.0.0.0/24"
  private_ip_google_access = var.second
}
resource "google_compute_firewall" "f" {
  name          = "f"
  network       = google_compute_network.n.name
  source_ranges = ["130.211.0.0/22"]
  allow {
    protocol = "tcp"
    ports    = [var.second ? "8080" : "80"]
  }
}
resource "google_compute_http_health_check" "legacy" { name = "legacy" }
resource "google_compute_target_pool" "p" {
  name          = "p"
  health_checks = [google_compute_http_health_check.legacy.name]
}
resource "google_compute_resource_policy" "compact" {
  name = "compact"
  group_placement_policy { collocation = "COLLOCATED" }
}

resource "google_compute_instance_template" "t" {
  name_prefix                = "t-"
  machine_type               = var.second ? "e2-small" : "e2-medium"
  description                = "a template"
  instance_description       = "an instance"
  tags                       = ["web", "api"]
  labels                     = { team = "shop" }
  metadata                   = { empty = "", role = "web" }
  metadata_startup_script    = "echo <hi> && true"
  can_ip_forward             = true
  key_revocation_action_type = "NONE"
  disk {
    source_image = data.google_compute_image.debian.self_link
    disk_size_gb = 20
    labels       = { disk = "boot" }
  }
  disk {
    device_name       = "data"
    disk_size_gb      = 100
    guest_os_features = ["UEFI_COMPATIBLE"]
  }
  network_interface {
    subnetwork = google_compute_subnetwork.n.id
    network_ip = "10.0.0.9"
    access_config {}
    alias_ip_range { ip_cidr_range = "/28" }
  }
  scheduling {
    automatic_restart = false
    max_run_duration { seconds = 3600 }
    instance_termination_action = "STOP"
  }
  service_account { scopes = ["cloud-platform", "userinfo-email"] }
  shielded_instance_config { enable_secure_boot = true }
  advanced_machine_features {
    threads_per_core = 1
    turbo_mode       = "ALL_CORE_MAX"
  }
  reservation_affinity { type = "ANY_RESERVATION" }
  lifecycle { create_before_destroy = true }
}

resource "google_compute_region_instance_template" "r" {
  name         = "r"
  machine_type = "e2-medium"
  disk { source_image = "debian-cloud/debian-12" }
  network_interface { network = data.google_compute_network.default.id }
  reservation_affinity {
    type = "SPECIFIC_RESERVATION"
    specific_reservation {
      key    = "compute.googleapis.com/reservation-name"
      values = ["mine"]
    }
  }
}

resource "google_compute_health_check" "http" {
  name               = "http"
  check_interval_sec = var.second ? 20 : 10
  http_health_check {
    port         = 8080
    request_path = "/healthz"
  }
}
resource "google_compute_health_check" "tcp" {
  name = "tcp"
  tcp_health_check { port = 22 }
  log_config { enable = true }
}
resource "google_compute_region_health_check" "grpc" {
  name = "grpc"
  grpc_health_check { port_specification = "USE_SERVING_PORT" }
}

resource "google_compute_instance_group_manager" "z" {
  name               = "z"
  base_instance_name = "z"
  target_pools       = var.second ? [] : [google_compute_target_pool.p.id]
  version { instance_template = google_compute_instance_template.t.self_link_unique }
  named_port {
    name = "http"
    port = var.second ? 8080 : 80
  }
  dynamic "auto_healing_policies" {
    for_each = var.second ? [] : [1]
    content {
      health_check      = google_compute_health_check.http.id
      initial_delay_sec = 30
    }
  }
  all_instances_config {
    metadata = var.second ? { b = "2" } : { a = "1" }
    labels   = { c = "3" }
  }
  update_policy {
    type                  = "PROACTIVE"
    minimal_action        = "REPLACE"
    max_surge_fixed       = 2
    max_unavailable_fixed = 0
  }
}

resource "google_compute_instance_group_manager" "stateful" {
  name               = "stateful"
  base_instance_name = "stateful"
  version { instance_template = google_compute_instance_template.t.id }
  stateful_disk {
    device_name = "data"
    delete_rule = var.second ? "ON_PERMANENT_INSTANCE_DELETION" : "NEVER"
  }
  dynamic "stateful_internal_ip" {
    for_each = var.second ? [] : [1]
    content { interface_name = "nic0" }
  }
}
resource "google_compute_per_instance_config" "db" {
  instance_group_manager = google_compute_instance_group_manager.stateful.name
  name                   = "db-1"
  preserved_state { metadata = { role = var.second ? "replica" : "primary" } }
}

resource "google_compute_region_instance_group_manager" "r" {
  for_each                         = local.shapes
  name                             = replace(lower(each.key), "_", "-")
  base_instance_name               = "r"
  distribution_policy_target_shape = each.key
  distribution_policy_zones        = slice(data.google_compute_zones.here.names, 0, 3)
  target_size                      = each.key == "BALANCED" ? null : var.second ? 12 : 10
  wait_for_instances               = true
  version { instance_template = google_compute_instance_template.t.id }
  dynamic "version" {
    for_each = each.key == "EVEN" ? [1] : []
    content {
      name              = "canary"
      instance_template = google_compute_instance_template.t.id
      target_size { percent = 20 }
    }
  }
  dynamic "instance_flexibility_policy" {
    for_each = each.key == "ANY" ? [1] : []
    content {
      instance_selections {
        name          = "first"
        machine_types = ["n2-standard-2", "e2-medium"]
        rank          = 1
      }
    }
  }
  update_policy {
    type                         = "OPPORTUNISTIC"
    minimal_action               = "RESTART"
    instance_redistribution_type = each.key == "EVEN" ? "PROACTIVE" : "NONE"
    max_surge_percent            = each.key == "EVEN" && var.second ? 20 : null
    max_unavailable_fixed        = 3
  }
}

resource "google_compute_backend_service" "b" {
  name          = "b"
  health_checks = [google_compute_health_check.tcp.id]
  backend {
    group                 = google_compute_instance_group_manager.z.instance_group
    balancing_mode        = "RATE"
    max_rate_per_instance = var.second ? 200 : 100
  }
}

resource "google_compute_autoscaler" "z" {
  name   = "z"
  target = google_compute_instance_group_manager.z.id
  autoscaling_policy {
    min_replicas = 1
    max_replicas = var.second ? 8 : 6
    cpu_utilization { target = 0.5 }
    load_balancing_utilization { target = 0.7 }
    metric {
      name   = "custom.googleapis.com/sessions"
      target = 10
      type   = "GAUGE"
    }
    metric {
      name                       = "pubsub.googleapis.com/subscription/num_undelivered_messages"
      filter                     = "resource.type = pubsub_subscription"
      single_instance_assignment = 5
    }
    scale_in_control {
      max_scaled_in_replicas { fixed = 2 }
    }
    dynamic "scaling_schedules" {
      for_each = local.schedules
      content {
        name                  = scaling_schedules.key
        schedule              = scaling_schedules.value
        duration_sec          = 3600
        min_required_replicas = 0
      }
    }
  }
}

resource "google_compute_region_autoscaler" "r" {
  name   = "r"
  target = google_compute_region_instance_group_manager.r["BALANCED"].id
  autoscaling_policy {
    min_replicas = 0
    max_replicas = 9
    mode         = var.second ? "ONLY_UP" : "ON"
    dynamic "scaling_schedules" {
      for_each = local.schedules
      content {
        name                  = scaling_schedules.key
        schedule              = scaling_schedules.value
        time_zone             = "America/New_York"
        duration_sec          = 3600
        min_required_replicas = 5
        description           = "a window"
      }
    }
  }
}

resource "google_compute_backend_service" "defaults" {
  name                            = "defaults"
  connection_draining_timeout_sec = 0
  backend { group = google_compute_region_instance_group_manager.r["EVEN"].instance_group }
}
resource "google_compute_region_backend_service" "internal" {
  name = "internal"
  backend {
    group          = google_compute_region_instance_group_manager.r["ANY"].instance_group
    balancing_mode = "CONNECTION"
  }
}
