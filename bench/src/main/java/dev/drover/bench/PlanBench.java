package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** {@code terraform plan} of new resources, with Drover's provider and with Google's. Neither needs a server. */
final class PlanBench {
    private static final int WARM_UPS = 5;
    private static final int RUNS = 9;
    private static final String CONFIGURATION = """
            terraform {
              required_providers {
                NAME = { source = "SOURCE" }
              }
            }
            provider "NAME" {
              project = "demo"
              region  = "us-central1"
            }
            resource "NAME_compute_instance_template" "t" {
              name         = "t"
              machine_type = "e2-medium"
              disk { source_image = "debian-cloud/debian-12" }
              network_interface { network = "default" }
            }
            resource "NAME_compute_region_instance_group_manager" "g" {
              count              = GROUPS
              name               = "g${count.index}"
              base_instance_name = "g"
              version { instance_template = NAME_compute_instance_template.t.id }
            }
            resource "NAME_compute_region_autoscaler" "a" {
              count  = GROUPS
              name   = "a${count.index}"
              target = NAME_compute_region_instance_group_manager.g[count.index].id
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

    private final Workbench bench;
    private final String terraform = Workbench.TOOLS.resolve("bin/terraform").toString();

    private PlanBench(Workbench bench) {
        this.bench = bench;
    }

    static void run(Workbench bench) throws Exception {
        bench.run("bin/drover", "provider", "install");
        try (ServerSocket proxy = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            Thread.startVirtualThread(() -> refuseAll(proxy));
            String address = "http://127.0.0.1:" + proxy.getLocalPort();
            bench.environment.putAll(Map.of(
                    "HTTPS_PROXY",
                    address,
                    "NO_PROXY",
                    "127.0.0.1,localhost",
                    "GOOGLE_OAUTH_ACCESS_TOKEN",
                    "dummy",
                    "GOOGLE_COMPUTE_CUSTOM_ENDPOINT",
                    address + "/compute/v1/"));
            PlanBench plans = new PlanBench(bench);
            plans.compare(1, false);
            plans.compare(50, false);
            plans.compare(1, true);
        }
    }

    /** Google's provider asks a Google host who the user is, and with no answer would retry for minutes. */
    private static void refuseAll(ServerSocket proxy) {
        while (!proxy.isClosed()) {
            try (Socket client = proxy.accept()) {
                new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8))
                        .lines()
                        .takeWhile(line -> !line.isEmpty())
                        .forEach(_ -> {});
                client.getOutputStream().write("HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8));
            } catch (IOException _) {
                // The benchmark is over, or the provider hung up.
            }
        }
    }

    private void compare(int groups, boolean cold) throws Exception {
        String drover =
                prepare("drover", "drover.internal/drover/drover", bench.home.resolve(".terraform.d/plugins"), groups);
        String google = prepare("google", "hashicorp/google", Workbench.TOOLS.resolve("plugins"), groups);
        int resources = 1 + 2 * groups;
        List<Double> ours = new ArrayList<>();
        List<Double> theirs = new ArrayList<>();
        for (int run = 0; run < WARM_UPS + RUNS; run++) {
            if (cold) {
                bench.endPluginHost();
            }
            ours.add(plan(drover, resources));
            theirs.add(plan(google, resources));
        }
        double our = Bench.median(ours.subList(WARM_UPS, ours.size()));
        double their = Bench.median(theirs.subList(WARM_UPS, theirs.size()));
        System.out.printf(
                "%3d resources, %-16s Drover %.3f s, Google %.3f s, ratio %.2f%n",
                resources, cold ? "no host running:" : "warm host:", our, their, our / their);
    }

    private String prepare(String name, String source, Path mirror, int groups)
            throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory(bench.home, name);
        Files.writeString(
                folder.resolve("main.tf"),
                CONFIGURATION
                        .replace("NAME", name)
                        .replace("SOURCE", source)
                        .replace("GROUPS", Integer.toString(groups)));
        bench.run(terraform, "-chdir=" + folder, "init", "-plugin-dir=" + mirror);
        return "-chdir=" + folder;
    }

    private double plan(String folder, int resources) throws Exception {
        return Bench.seconds(() ->
                checkState(bench.run(terraform, folder, "plan", "-no-color").contains(resources + " to add")));
    }
}
