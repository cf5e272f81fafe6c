# For the emulator: GPU workers that use up a reservation first, then whatever has room, within a quota.

terraform {
  required_providers {
    drover = { source = "drover.internal/drover/drover" }
  }
}

provider "drover" {
  region = "lab"
}

resource "drover_zone" "lab" {
  for_each = { lab-a = 2, lab-b = 4 }
  name     = each.key
  region   = "lab"

  pool {
    name         = "gpu"
    size         = each.value
    accelerators = ["nvidia-l4"]
  }
}

resource "drover_quota" "cores" {
  name   = "cores"
  region = drover_zone.lab["lab-a"].region
  metric = "CPUS"
  limit  = 20
}

resource "drover_compute_reservation" "gpus" {
  name = "gpus"
  zone = drover_zone.lab["lab-a"].name

  specific_reservation {
    count = 2
    instance_properties {
      machine_type = "g2-standard-4"
      guest_accelerators {
        accelerator_type  = "nvidia-l4"
        accelerator_count = 1
      }
    }
  }
}

resource "drover_compute_instance_template" "render" {
  name         = "render"
  machine_type = "g2-standard-4"

  guest_accelerator {
    type  = "nvidia-l4"
    count = 1
  }
}

resource "drover_compute_region_instance_group_manager" "render" {
  name                             = "render"
  target_size                      = 3
  distribution_policy_zones        = [for zone in drover_zone.lab : zone.name]
  distribution_policy_target_shape = "ANY"
  depends_on                       = [drover_compute_reservation.gpus, drover_quota.cores]

  version {
    instance_template = drover_compute_instance_template.render.id
  }
}
