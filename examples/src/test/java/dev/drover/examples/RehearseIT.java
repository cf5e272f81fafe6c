package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.client.Connection;
import dev.drover.v1.BackendService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RehearseIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Path repository;
    private Path root;

    @BeforeEach
    void start() throws Exception {
        repository = sandbox.home.resolve("infra");
        root = Files.createDirectories(repository.resolve("envs/prod"));
        Programs.offerTerraform(sandbox);
        sandbox.startServer("--emulate", "--now=2027-03-15T06:00:00-04:00");
    }

    private void write(String file, String text) throws IOException {
        sandbox.write("infra/" + file, text);
    }

    private Sandbox.Result rehearse(String... words) throws Exception {
        return sandbox.drover(Stream.concat(Stream.of("rehearse", root.toString()), Stream.of(words))
                .toArray(String[]::new));
    }

    private Map<Path, String> contents() throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(repository)) {
            for (Path path : paths.toList()) {
                contents.put(
                        path,
                        Files.getLastModifiedTime(path) + (Files.isRegularFile(path) ? Files.readString(path) : ""));
            }
        }
        return contents;
    }

    @Test
    void theDocumentedRehearsalEndsInAZoneFailure() throws Exception {
        write("envs/prod/main.tf", Terraform.example("google-web"));
        rehearse("--", "terraform", "apply", "-auto-approve").ok();
        sandbox.drover("clock", "advance", "1h").ok();
        sandbox.drover("zones", "set", "us-central1-a", "--down").ok();
        String listed = rehearse(
                        "--",
                        "gcloud",
                        "compute",
                        "instance-groups",
                        "managed",
                        "list-instances",
                        "web",
                        "--region=us-central1")
                .ok();
        assertThat(listed.lines().filter(line -> line.contains("RUNNING")))
                .hasSize(6)
                .noneMatch(line -> line.contains("us-central1-a"));
    }

    @Test
    void theOriginalAndItsStateStayAsTheyWere() throws Exception {
        String module = """
            variable "name" {}
            resource "google_compute_instance_template" "t" {
              name                    = var.name
              machine_type            = "e2-medium"
              metadata_startup_script = file("${path.module}/../../scripts/boot.sh")
              disk { source_image = "debian-cloud/debian-12" }
              network_interface { network = "default" }
            }
            """;
        write("modules/web/main.tf", module);
        write(
                "absolute/main.tf",
                "provider \"google\" { credentials = \"absent.json\" }\nresource \"google_compute_network\" \"n\" { name = \"n\" }\n");
        write("scripts/boot.sh", "true");
        write(
                "envs/prod/terraform.tfstate",
                "{\"version\": 4, \"serial\": 7, \"lineage\": \"real\", \"resources\": []}");
        write("envs/prod/aliases.tf.json", """
            {"provider": {"google": [{"alias": "json", "project": "shop", "compute_custom_endpoint": "http://127.0.0.1:1/compute/v1/"}]},
             "resource": {"google_compute_network": {"j": {"provider": "google.json", "name": "j"}}}}""");
        write("envs/prod/main.tf", """
            terraform {
              backend "local" { path = "%s/terraform.tfstate" }
            }
            provider "google" {
              project     = "shop" # }
              credentials = file("key.json")
            }
            provider "google" {
              alias                   = "eu"
              project                 = "shop"
              access_token            = "real"
              compute_custom_endpoint = "http://127.0.0.1:1/compute/v1/"
            }
            module "us" {
              source = "../../modules/web"
              name   = "us"
            }
            module "eu" {
              source    = "../../modules/web"
              name      = "eu"
              providers = { google = google.eu }
            }
            module "absolute" { source = "%s/absolute" }
            import {
              to = module.us.google_compute_instance_template.t
              id = "us"
            }
            """.formatted(root, repository));
        sandbox.environment.putAll(
                Map.of("GOOGLE_CREDENTIALS", "real", "no_proxy", "*", "TF_DATA_DIR", root + "/.terraform"));
        Map<Path, String> before = contents();

        assertThat(rehearse("--", "terraform", "apply", "-auto-approve").ok()).contains("4 added");
        assertThat(rehearse("--", "terraform", "plan", "-detailed-exitcode").ok())
                .doesNotContain("in the copy");
        assertThat(rehearse("--", "env").ok())
                .contains("DROVER_PROJECT=shop")
                .doesNotContain("GOOGLE_CREDENTIALS", "no_proxy=*");
        assertThat(rehearse("--", "terraform", "destroy", "-auto-approve").ok()).contains("4 destroyed");
        assertThat(rehearse("--project", "other", "--", "env").ok()).contains("GOOGLE_PROJECT=other");
        rehearse("--", "touch", root + "/by-a-script").ok();
        assertThat(rehearse("--", "sh", "-c", "exit 7").status()).isEqualTo(7);
        assertThat(contents()).isEqualTo(before);
    }

    @Test
    void whatWouldActForRealIsSkippedUnlessAllowedByName() throws Exception {
        Path trace = sandbox.home.resolve("ran");
        write("envs/prod/main.tf", "module \"m\" { source = \"./m\" }\n");
        write(
                "envs/prod/m/main.tf",
                "resource \"terraform_data\" \"d\" {\n provisioner \"local-exec\" { command = \"touch '%s'\" }\n}\n"
                        .formatted(trace));
        assertThat(rehearse("--", "terraform", "apply", "-auto-approve").ok()).contains("the provisioner local-exec");
        assertThat(rehearse("--", "terraform", "-chdir=" + root, "apply").failed())
                .contains("'-chdir' could lead to your real state");
        assertThat(trace).doesNotExist();

        rehearse(
                        "--allow",
                        "local-exec",
                        "--",
                        "terraform",
                        "apply",
                        "-auto-approve",
                        "-replace=module.m.terraform_data.d")
                .ok();
        assertThat(trace).exists();

        Path plan = sandbox.home.resolve("real.tfplan");
        rehearse("--allow", "local-exec", "--", "terraform", "plan", "-out=" + plan)
                .ok();
        assertThat(rehearse("--", "terraform", "apply", plan.toString()).failed())
                .contains("is a saved plan");
    }

    @Test
    void aRootWithOtherProvidersAndALoadBalancerNeedsNoOption() throws Exception {
        write(
                "envs/prod/main.tf",
                Terraform.example("google-web")
                        .replace("base_instance_name = \"web\"", """
                base_instance_name = "web"
                description        = "${data.google_project.here.number} ${local.net.subnet} ${local.login.user}"
                auto_healing_policies {
                  health_check      = google_compute_http_health_check.legacy.id
                  initial_delay_sec = 60
                }""")
                        .replace("network = \"default\"", "network = \"global/networks/default\"")
                        .replace("disk {", "resource_policies = [google_compute_resource_policy.spread.id]\ndisk {")
                        .replace("max_replicas = 12", """
max_replicas = 12
scale_in_control {
  time_window_sec = 600
  max_scaled_in_replicas { fixed = 0 }
}"""));
        try (java.net.ServerSocket vault = new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress())) {
            write("envs/prod/around.tf", """
                    provider "vault" {
                      address = "http://127.0.0.1:%d"
                      token   = "real"
                    }
                    data "google_project" "here" {}
                    data "terraform_remote_state" "net" {
                      backend = "gcs"
                      config  = { bucket = "shop-terraform-state" }
                    }
                    data "google_secret_manager_secret_version" "login" { secret = "login" }
                    locals {
                      net   = data.terraform_remote_state.net.outputs
                      login = jsondecode(data.google_secret_manager_secret_version.login.secret_data)
                    }
                    data "external" "script" { program = ["touch", "%s/ran"] }
                    resource "random_id" "suffix" { byte_length = 4 }
                    resource "local_file" "note" {
                      filename = "%2$s/written"
                      content  = data.external.script.result["text"]
                    }
                    resource "vault_generic_secret" "address" {
                      path      = "secret/${random_id.suffix.hex}"
                      data_json = jsonencode({ ip = google_compute_global_address.web.address })
                    }
                    resource "google_service_account" "web" { account_id = "web-servers" }
                    resource "google_project_iam_member" "logs" {
                      project = data.google_project.here.project_id
                      role    = "roles/logging.logWriter"
                      member  = google_service_account.web.member
                    }
                    resource "google_compute_global_address" "web" { name = "web" }
                    resource "google_compute_http_health_check" "legacy" { name = "legacy" }
                    resource "google_compute_reservation" "spare" {
                      name = "spare"
                      zone = "us-central1-a"
                      specific_reservation {
                        count = 1
                        instance_properties { machine_type = "n2-standard-2" }
                      }
                    }
                    resource "google_compute_backend_service" "web" {
                      name          = "web"
                      health_checks = [google_compute_http_health_check.legacy.id]
                      security_policy = google_compute_security_policy.armor.id
                      backend { group = google_compute_region_instance_group_manager.web.instance_group }
                      backend { group = google_compute_instance_group.unmanaged.id }
                    }
                    data "google_compute_instance_template" "golden" { name = "golden" }
                    resource "google_compute_region_instance_group_manager" "borrower" {
                      name                      = "borrower"
                      base_instance_name        = "borrower"
                      distribution_policy_zones = local.net.zones
                      description               = "In ${data.google_project.here.project_id}"
                      version { instance_template = data.google_compute_instance_template.golden.self_link }
                      auto_healing_policies {
                        health_check      = local.net.health_check_id
                        initial_delay_sec = 60
                      }
                    }
                    resource "google_compute_instance_template" "special" {
                      name         = "special"
                      machine_type = "n2-standard-4"
                      disk { source_image = "debian-cloud/debian-12" }
                      network_interface { network = "default" }
                      scheduling {
                        provisioning_model = "RESERVATION_BOUND"
                        node_affinities {
                          key      = "team"
                          operator = "IN"
                          values   = ["shop"]
                        }
                      }
                      reservation_affinity {
                        type = "SPECIFIC_RESERVATION"
                        specific_reservation {
                          key    = "compute.googleapis.com/reservation-name"
                          values = ["made-elsewhere"]
                        }
                      }
                    }
                    resource "google_compute_instance_group_manager" "special" {
                      name               = "special"
                      base_instance_name = "special"
                      zone               = "us-central1-b"
                      target_size        = 1
                      version { instance_template = google_compute_instance_template.special.id }
                    }
                    resource "google_compute_security_policy" "armor" { name = "armor" }
                    resource "google_compute_instance_group" "unmanaged" {
                      name = "unmanaged"
                      zone = "us-central1-a"
                    }
                    resource "google_compute_health_check" "tls" {
                      name = "tls"
                      grpc_tls_health_check { port = 443 }
                    }
                    resource "google_compute_resource_policy" "spread" {
                      name = "spread"
                      group_placement_policy { availability_domain_count = 2 }
                    }
                    resource "google_compute_url_map" "web" {
                      name            = "web"
                      default_service = google_compute_backend_service.web.id
                    }
                    output "service" {
                      value     = google_compute_backend_service.web
                      sensitive = true
                    }
                    output "hex" { value = random_id.suffix.hex }
                    """.formatted(vault.getLocalPort(), sandbox.home));
            Map<Path, String> before = contents();
            assertThat(rehearse("--", "terraform", "apply", "-auto-approve").ok())
                    .containsPattern("hex = \"[0-9a-f]{8}\"")
                    .contains("\n  data.google_project\n", "\n  google_compute_url_map\n", "\n  vault_generic_secret")
                    .doesNotContain("\n  random_id\n", "\n  google_compute_backend_service\n");
            try (Connection server = sandbox.connect()) {
                assertThat(server.resources(BackendService.getDefaultInstance())
                                .get("projects/shop/global/backendServices/web")
                                .getBackendsList())
                        .extracting(backend -> backend.getGroup())
                        .containsExactly("projects/shop/regions/us-central1/instanceGroupManagers/web");
            }
            sandbox.drover("zones", "set", "us-central1-a", "--down").ok();
            sandbox.drover("clock", "advance", "1h").ok();
            assertThat(sandbox.instances("web"))
                    .filteredOn(instance -> !instance.getZone().equals("us-central1-a"))
                    .hasSize(6);
            sandbox.drover("zones", "set", "us-central1-a", "--up").ok();
            rehearse("--", "terraform", "plan", "-detailed-exitcode").ok();
            assertThat(sandbox.drover("lint", root.toString()).ok()).contains("Errors: 0. Warnings: 0.");
            rehearse("--", "terraform", "destroy", "-auto-approve").ok();

            assertThat(contents()).isEqualTo(before);
            assertThat(List.of(sandbox.home.resolve("ran"), sandbox.home.resolve("written")))
                    .noneMatch(Files::exists);
            vault.setSoTimeout(1);
            assertThatThrownBy(vault::accept).isInstanceOf(java.net.SocketTimeoutException.class);
        }
    }
}
