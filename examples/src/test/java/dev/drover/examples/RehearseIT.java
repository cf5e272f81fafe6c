package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
        Files.writeString(
                sandbox.home.resolve(".terraformrc"),
                "provider_installation {\n filesystem_mirror {\n path = \"%s\"\n }\n}\n"
                        .formatted(Programs.googleMirror()));
        sandbox.environment.merge("PATH", ":" + Programs.require("terraform").getParent(), String::concat);
        sandbox.startServer("--emulate", "--now=2027-03-15T06:00:00-04:00");
    }

    private void write(String file, String text) throws IOException {
        Files.createDirectories(repository.resolve(file).getParent());
        Files.writeString(repository.resolve(file), text);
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
        rehearse("--", "touch", root + "/by-a-script").ok();
        assertThat(rehearse("--", "sh", "-c", "exit 7").status()).isEqualTo(7);
        assertThat(contents()).isEqualTo(before);
    }

    @Test
    void whatWouldActForRealIsRefusedUnlessAllowedByName() throws Exception {
        Path trace = sandbox.home.resolve("ran");
        write("envs/prod/main.tf", "module \"m\" { source = \"./m\" }\n");
        write(
                "envs/prod/m/main.tf",
                "resource \"terraform_data\" \"d\" {\n provisioner \"local-exec\" { command = \"touch '%s'\" }\n}\n"
                        .formatted(trace));
        write("envs/prod/m/dns.tf", "resource \"aws_route53_record\" \"r\" {}\n");
        assertThat(rehearse("--", "terraform", "apply", "-auto-approve").failed())
                .contains("hashicorp/aws (module.m)", "--allow aws,local-exec");
        assertThat(rehearse("--", "terraform", "-chdir=" + root, "apply").failed())
                .contains("'-chdir' could lead to your real state");
        assertThat(trace).doesNotExist();

        Files.delete(root.resolve("m/dns.tf"));
        rehearse("--allow", "local-exec", "--", "terraform", "apply", "-auto-approve")
                .ok();
        assertThat(trace).exists();

        Path plan = sandbox.home.resolve("real.tfplan");
        rehearse("--allow", "local-exec", "--", "terraform", "plan", "-out=" + plan)
                .ok();
        assertThat(rehearse("--", "terraform", "apply", plan.toString()).failed())
                .contains("is a saved plan");
    }
}
