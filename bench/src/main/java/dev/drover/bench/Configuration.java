package dev.drover.bench;

import static java.util.stream.Collectors.joining;

import java.util.stream.IntStream;

/**
 * A template, and regional groups with a scheduled autoscaler each.
 *
 * @param counted whether two blocks with {@code count} make them all. Terraform then decodes every group again for each
 *     autoscaler, whatever the provider.
 */
record Configuration(int groups, boolean counted) {
    private static final String OPENING = """
            terraform {
              required_providers {
                NAME = { source = "SOURCE" }
              }
            }
            provider "NAME" {
              project = "PROJECT"
              region  = "us-central1"
            }
            resource "NAME_compute_instance_template" "t" {
              name         = "t"
              machine_type = "e2-medium"
              disk { source_image = "debian-cloud/debian-12" }
              network_interface { network = "default" }
            }
            """;

    private static final String PAIR = """
            resource "NAME_compute_region_instance_group_manager" "g%1$s" {
              %2$s
              name               = "g%3$s"
              base_instance_name = "g"
              version { instance_template = NAME_compute_instance_template.t.id }
            }
            resource "NAME_compute_region_autoscaler" "a%1$s" {
              %2$s
              name   = "a%3$s"
              target = NAME_compute_region_instance_group_manager.g%4$s.id
              autoscaling_policy {
                min_replicas = 1
                max_replicas = 5
                scaling_schedules {
                  name                  = "day"
                  schedule              = "0 7 * * MON-FRI"
                  time_zone             = "America/New_York"
                  duration_sec          = 43200
                  min_required_replicas = 2
                }
              }
            }
            """;

    int resources() {
        return 1 + 2 * groups;
    }

    String text(String provider, String source, String project) {
        String pairs = counted
                ? PAIR.formatted("", "count = " + groups, "${count.index}", "[count.index]")
                : IntStream.range(0, groups)
                        .mapToObj(i -> PAIR.formatted(i, "", i, i))
                        .collect(joining());
        return (OPENING + pairs)
                .replace("NAME", provider)
                .replace("SOURCE", source)
                .replace("PROJECT", project);
    }

    @Override
    public String toString() {
        return "%4d resources%s".formatted(resources(), counted ? " by count" : "");
    }
}
