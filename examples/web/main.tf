# Small web servers, spread over the three zones that a new server has.

terraform {
  required_providers {
    drover = { source = "drover.internal/drover/drover" }
  }
}

provider "drover" {
  region = "local"
}

variable "jwebserver" {
  description = "The file server that comes with the JDK. Give its full path, unless it is in /usr/bin"
  default     = "jwebserver"
}

resource "drover_compute_instance_template" "web" {
  name = "web"
  command = ["sh", "-c", <<-SH
    echo "Hello from $DROVER_INSTANCE in $DROVER_ZONE" > index.html
    exec "$SERVER" -J-Xmx32m -J-XX:-UsePerfData -J-XX:TieredStopAtLevel=1 --port "$PORT"
  SH
  ]
  env = { SERVER = var.jwebserver }
}

resource "drover_compute_region_instance_group_manager" "web" {
  name               = "web"
  base_instance_name = "web"

  version {
    instance_template = drover_compute_instance_template.web.id
  }
}

resource "drover_compute_region_autoscaler" "web" {
  name   = "web"
  target = drover_compute_region_instance_group_manager.web.id

  autoscaling_policy {
    min_replicas = 0
    max_replicas = 9

    # Each day's window lasts until the next begins, so it is active now.
    scaling_schedules {
      name                  = "all-day"
      schedule              = "0 0 * * *"
      duration_sec          = 86400
      min_required_replicas = 6
    }
  }
}
