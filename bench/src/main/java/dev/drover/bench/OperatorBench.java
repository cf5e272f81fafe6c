package dev.drover.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.drover.client.Connection;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/** Console pages, and {@code groups describe} beside gcloud's. */
final class OperatorBench {
    private static final int ROUNDS = 7;

    private OperatorBench() {}

    static void run(Workbench bench, int groups) throws Exception {
        try (Connection server = bench.server("--emulate")) {
            String group = LargeFleet.load(server, groups).getFirst();
            pages(bench, group);
            describe(bench);
        }
    }

    private static void pages(Workbench bench, String group) throws Exception {
        try (java.net.http.HttpClient browser = java.net.http.HttpClient.newBuilder()
                .cookieHandler(new java.net.CookieManager())
                .build()) {
            URI signIn =
                    URI.create(bench.run("bin/drover", "console", "--no-open").strip());
            URI base = signIn.resolve(
                    get(browser, signIn, 303).headers().firstValue("Location").orElseThrow());
            for (String page :
                    List.of("", "zones", group, group + "/schedules", group + "/schedule", group + "/autoscaling")) {
                List<Double> millis = new ArrayList<>();
                for (int i = 0; i < ROUNDS; i++) {
                    millis.add(1000 * Bench.seconds(() -> get(browser, base.resolve(page), 200)));
                }
                System.out.printf(
                        "Page /%s: first %.0f ms, median %.0f ms%n",
                        page.replace(group, "GROUP"), millis.getFirst(), Bench.median(millis));
            }
        }
    }

    @CanIgnoreReturnValue
    private static java.net.http.HttpResponse<String> get(java.net.http.HttpClient browser, URI page, int status)
            throws IOException, InterruptedException {
        var response = browser.send(
                java.net.http.HttpRequest.newBuilder(page).build(), java.net.http.HttpResponse.BodyHandlers.ofString());
        checkState(response.statusCode() == status, "%s answered %s", page, response.statusCode());
        return response;
    }

    private static void describe(Workbench bench) throws Exception {
        bench.loadEnv();
        String gcloud = Workbench.TOOLS.resolve("bin/gcloud").toString();
        List<Double> ours = new ArrayList<>();
        List<Double> theirs = new ArrayList<>();
        for (int i = 0; i < ROUNDS; i++) {
            ours.add(Bench.seconds(() -> bench.run("bin/drover", "groups", "describe", "g0")));
            theirs.add(Bench.seconds(() -> bench.run(
                    gcloud,
                    "compute",
                    "instance-groups",
                    "managed",
                    "describe",
                    "g0",
                    "--region=us-central1",
                    "--project=default")));
        }
        double drover = Bench.median(ours);
        double google = Bench.median(theirs);
        System.out.printf("describe: Drover %.2f s, gcloud %.2f s, ratio %.2f%n", drover, google, drover / google);
    }
}
