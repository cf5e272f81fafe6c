# For the emulator: one instance, and two during New York's working day.
# Written for Compute Engine, with `google` replaced by `drover`.

terraform {
  required_providers {
    drover = { source = "drover.internal/drover/drover" }
  }
}

provider "drover" {
  zone = "us-central1-f"
}

locals {
  opening   = "0 7 * * MON-FRI"
  time_zone = "America/New_York"
}

resource "drover_compute_instance_template" "office" {
  name         = "office"
  machine_type = "e2-medium"

  disk {
    source_image = "debian-cloud/debian-12"
  }

  network_interface {
    network = "default"
  }
}

resource "drover_compute_instance_group_manager" "office" {
  name               = "office"
  base_instance_name = "office"

  version {
    instance_template = drover_compute_instance_template.office.id
  }
}

resource "drover_compute_autoscaler" "office" {
  name   = "office"
  target = drover_compute_instance_group_manager.office.id

  autoscaling_policy {
    min_replicas    = 1
    max_replicas    = 5
    cooldown_period = 60

    scaling_schedules {
      name                  = "working-day"
      schedule              = local.opening
      time_zone             = local.time_zone
      duration_sec          = 12 * 3600
      min_required_replicas = 2
    }
  }
}

# The clocks go forward on 14 March 2027, which moves the start in UTC.
output "starts" {
  value = provider::drover::next_starts(local.opening, local.time_zone, "2027-03-12T00:00:00Z", 2)
}
