# Nine web servers that are repaired when they stop answering, and updated with no loss of capacity.
# Apply it, then apply it again with -var release=2.

terraform {
  required_providers {
    drover = { source = "drover.internal/drover/drover" }
  }
}

provider "drover" {
  region = "local"
}

variable "release" {
  default = "1"
}

variable "jwebserver" {
  description = "The file server that comes with the JDK. Give its full path, unless it is in /usr/bin"
  default     = "jwebserver"
}

# A template never changes, so an edit makes a new one before the old one goes.
resource "drover_compute_instance_template" "site" {
  name_prefix = "site-"
  command = ["sh", "-c", <<-SH
    echo "release $RELEASE" > index.html
    exec "$SERVER" -J-Xmx32m -J-XX:-UsePerfData -J-XX:TieredStopAtLevel=1 --port "$PORT" --output none
  SH
  ]
  env = { RELEASE = var.release, SERVER = var.jwebserver }

  lifecycle {
    create_before_destroy = true
  }
}

resource "drover_compute_health_check" "site" {
  name               = "site"
  check_interval_sec = 2
  timeout_sec        = 2
  healthy_threshold  = 1

  http_health_check {
    response = "release"
  }
}

resource "drover_compute_region_instance_group_manager" "site" {
  name               = "site"
  target_size        = 9
  wait_for_instances = true

  version {
    instance_template = drover_compute_instance_template.site.id
  }

  auto_healing_policies {
    health_check      = drover_compute_health_check.site.id
    initial_delay_sec = 60
  }

  update_policy {
    type                  = "PROACTIVE"
    max_surge_fixed       = 3
    max_unavailable_fixed = 0
  }
}
