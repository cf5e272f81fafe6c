package dev.drover.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Splitter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CommandsIT {
    @RegisterExtension
    final Sandbox sandbox = new Sandbox();

    private Sandbox.Result drover(String line, String... more) throws Exception {
        return sandbox.drover(Stream.concat(Splitter.on(' ').splitToStream(line), Stream.of(more))
                .toArray(String[]::new));
    }

    private void fails(int status, String line, String advice) throws Exception {
        Sandbox.Result result = drover(line);
        assertThat(result.status()).as(result.output()).isEqualTo(status);
        assertThat(result.output()).contains(advice);
        assertThat(result.output().lines()).hasSizeLessThanOrEqualTo(2);
    }

    @Test
    void schedulesAndGroupsAreManagedAndFailuresSayWhatToDo() throws Exception {
        fails(3, "groups list", "drover server");
        fails(2, "gruops", "Did you mean 'groups'");
        assertThat(drover("completion").ok()).contains("schedules", "recreate-instances", "describe");
        assertThat(drover("schedules preview --time-zone=Asia/Tokyo --count=2", "--cron=0 9 1 1 *")
                        .ok()
                        .lines())
                .hasSize(2)
                .allMatch(line -> line.contains("1 January"));

        sandbox.startServer("--emulate", "--now=2027-03-15T06:00:00-04:00");
        new Terraform(sandbox, "terraform").apply(Terraform.example("office-hours"));
        fails(5, "groups describe ofice", "drover groups list");
        fails(5, "groups describe office --project=other", "--project default");
        fails(5, "schedules disable office nothing", "The group has");

        Path watched = sandbox.home.resolve("watch");
        sandbox.start(watched, Sandbox.droverCommand("groups", "watch", "office"));
        assertThat(drover(
                                "schedules create office extra --duration=1h --min-instances=3",
                                "--cron=0 10 * * *",
                                "--description=\033[2J<b>")
                        .ok())
                .contains("ACTIVE", "<b>")
                .doesNotContain("\033");
        assertThat(drover("groups wait office").ok()).contains("3 of 3 serving");
        await().until(() -> Files.readString(watched).contains("3 of 3 serving"));
        drover("schedules update office extra --min-instances=4").ok();
        assertThat(drover("groups describe office").ok()).contains("4 of 4 serving");
        assertThat(drover("schedules disable office extra").ok()).contains("DISABLED");
        assertThat(drover("schedules enable office extra --format=json").ok()).contains("\"state\": \"ACTIVE\"");
        assertThat(drover("schedules preview office extra").ok())
                .startsWith("Monday 15 March 2027 at 10:00, until 11:00 (open now)");
        drover("schedules delete office extra").ok();
        assertThat(drover("schedules list office").ok()).doesNotContain("extra");
        assertThat(drover("autoscaler mode office off").ok()).contains("OFF");
        assertThat(drover("reservations list --format=json").ok()).isEqualTo("[]\n");

        drover("zones set us-central1-f --capacity=0").ok();
        drover("groups resize office 5").ok();
        Sandbox.Result waited = drover("groups wait office --timeout=2s");
        assertThat(waited.status()).isEqualTo(6);
        assertThat(waited.output()).contains("Waiting: 4 of 5 serving, 1 creating", "drover explain office");

        sandbox.environment.put("DROVER_TOKEN", "wrong");
        fails(4, "groups list", "drover env");
    }
}
