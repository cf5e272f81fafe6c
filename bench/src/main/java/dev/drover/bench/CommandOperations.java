package dev.drover.bench;

import com.google.common.base.Splitter;
import dev.drover.client.Connection;
import dev.drover.v1.ManagedInstance;
import java.util.List;

/** Every command that works on a running server and ends by itself. # stands for the run. */
record CommandOperations(Timings timings, Workbench bench, Connection server) {
    private static final int RUNS = 3;
    private static final List<String> LINES = List.of(
            "groups list",
            "groups describe g1",
            "groups instances g1",
            "groups decisions g1",
            "groups errors g1",
            "groups wait g1",
            "groups resize cli 2#",
            "groups create-instances cli n#",
            "groups recreate-instances cli n#",
            "groups update-instances cli n#",
            "groups stop-instances cli n#",
            "groups start-instances cli n#",
            "groups busy-instances cli n#",
            "groups idle-instances cli n#",
            "groups suspend-instances cli n#",
            "groups delete-instances cli n#",
            "groups retire-instances cli FIRST",
            "groups abandon-instances cli SECOND",
            "groups delete doomed#",
            "explain g1",
            "schedules list g1",
            "schedules preview g1 s1",
            "schedules create g1 n# --cron=CRON --duration=1h --min-instances=1",
            "schedules update g1 n# --min-instances=2",
            "schedules disable g1 n#",
            "schedules enable g1 n#",
            "schedules delete g1 n#",
            "autoscalers mode g1# OFF",
            "zones list",
            "zones set us-central1-c --capacity=100000#",
            "zones drain us-central1-b --wait",
            "zones undrain us-central1-b",
            "zones forget us-east1-b",
            "zones allow us-central1-b --project=c#",
            "groups stop-unknown g1",
            "faults",
            "reservations list",
            "metrics write g1 jobs #",
            "load set g1 --cpu=#",
            "clock show",
            "clock advance 1h",
            "clock set 2030-01-1#T00:00:00Z",
            "tokens create c# --role=viewer --project=default",
            "tokens list",
            "tokens revoke c#",
            "audit",
            "env",
            "console --no-open");

    void time(boolean postgres) throws Exception {
        List<ManagedInstance> members = server.instancesOf(LargeFleet.plainGroup(server, "cli", "us-central1-a"));
        for (int run = 0; run < RUNS; run++) {
            var _ = LargeFleet.plainGroup(server, "doomed" + run, "us-central1-a");
        }
        for (String line : LINES) {
            timings.time(
                    "drover " + line.replaceFirst(" (--|g1|cli|c#|doomed|us-|\\d).*", ""),
                    RUNS,
                    run -> bench.run(Splitter.on(' ')
                            .splitToStream("bin/drover " + line)
                            .map(word -> word.replace("#", "" + run)
                                    .replace("CRON", "0 7 * * *")
                                    .replace("FIRST", members.get(run).getName())
                                    .replace("SECOND", members.get(RUNS + run).getName()))
                            .toArray(String[]::new)));
        }
        timings.time(
                "drover groups watch, to its first line",
                RUNS,
                _ -> bench.startUntil("g1", List.of("bin/drover", "groups", "watch", "g1"))
                        .destroy());
        if (postgres) {
            timings.time(
                    "drover database servers",
                    RUNS,
                    _ -> bench.run("bin/drover", "database", "servers", Workbench.POSTGRES));
        } else {
            timings.time(
                    "drover database backup",
                    RUNS,
                    run -> bench.run("bin/drover", "database", "backup", "--emulate", bench.home + "/backup" + run));
        }
    }
}
