package dev.drover.client;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;

/** A server's address, and the token to send it. */
public record Target(String endpoint, String token) {
    /**
     * Completes what the user gave; empty text is not given. A local server's token goes only to that server.
     *
     * @param local where to look for a local server, in order
     */
    public static Target find(String endpoint, String token, List<DataDir> local) {
        if (!endpoint.isEmpty() && !token.isEmpty()) {
            return new Target(endpoint, token);
        }
        for (DataDir dir : local) {
            Optional<String> running = dir.runningServer().map(DataDir.Notice::endpoint);
            if (running.isPresent()
                    && (endpoint.isEmpty()
                            || running.get().equals(endpoint.replaceFirst("^localhost:", "127.0.0.1:")))) {
                return new Target(running.get(), token.isEmpty() ? dir.token() : token);
            }
        }
        throw new ClientException(
                endpoint.isEmpty()
                        ? "No Drover server is running in "
                                + local.stream()
                                        .map(dir -> dir.root().toString())
                                        .collect(joining(" or "))
                                + ". Start one with `drover server`, or set DROVER_ENDPOINT and DROVER_TOKEN."
                        : "There is no token for " + endpoint
                                + ". Set DROVER_TOKEN; `drover env` on the server prints it.");
    }

    @Override
    public String toString() {
        return endpoint;
    }
}
