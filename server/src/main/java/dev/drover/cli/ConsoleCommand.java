package dev.drover.cli;

import com.google.protobuf.Empty;
import dev.drover.v1.TokensGrpc;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "console",
        description = "Opens the web console, signed in. The link that it prints works once, within 5 minutes.")
final class ConsoleCommand implements Callable<Integer> {
    @Option(names = "--no-open", description = "Only prints the link.")
    private boolean onlyPrint;

    @Mixin
    private final Remote remote = new Remote();

    @Mixin
    private final Output output = new Output();

    @Override
    public Integer call() throws IOException {
        String link = remote.ask(server -> TokensGrpc.newBlockingStub(server.channel())
                .signIn(Empty.getDefaultInstance())
                .getUrl());
        output.result(Map.of("url", link), link);
        boolean hasDesktop = System.getenv("DISPLAY") != null || System.getenv("WAYLAND_DISPLAY") != null;
        Optional<Path> opener = Programs.find("xdg-open").filter(_ -> hasDesktop && !onlyPrint);
        if (opener.isPresent()) {
            new ProcessBuilder(opener.get().toString(), link)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
        }
        return 0;
    }
}
