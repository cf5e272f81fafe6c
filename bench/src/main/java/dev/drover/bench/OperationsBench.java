package dev.drover.bench;

import dev.drover.client.Connection;
import java.util.List;

/** Every operation through each interface, with 100 and 1,000 groups loaded, on each store. */
final class OperationsBench {
    private OperationsBench() {}

    static void run() throws Exception {
        Timings timings = new Timings();
        for (boolean postgres : List.of(false, true)) {
            for (int groups : List.of(100, 1000)) {
                timings.under((postgres ? "PostgreSQL " : "SQLite ") + groups);
                try (Workbench bench = new Workbench();
                        Connection server =
                                postgres ? bench.server("--emulate", bench.postgres()) : bench.server("--emulate")) {
                    var _ = LargeFleet.load(server, groups);
                    Web web = new Web(server);
                    new GrpcOperations(timings, server).time();
                    new RestOperations(timings, web, server).time();
                    new WebOperations(timings, web, server).time();
                    new CommandOperations(timings, bench, server).time(postgres);
                    new TerraformOperations(timings, bench).time();
                }
                // Only a real instance has a token of its own.
                try (Workbench bench = new Workbench();
                        Connection server = postgres ? bench.server(bench.postgres()) : bench.server()) {
                    new SelfOperations(timings, bench, server).time(groups);
                }
            }
        }
        timings.print();
    }
}
