package dev.drover.client;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;

/**
 * The addresses of a store's servers, and how to call them.
 *
 * @param caFile what signs their certificates; empty for the system's authorities, or for plain text on loopback
 */
public record Target(String endpoint, String token, String caFile) {
    public static Target local(List<DataDir> local) {
        return new Target("", "", "").completed(local);
    }

    /**
     * Completes what the user gave; empty text is not given. A local server's token goes only to that server.
     *
     * @param local where to look for a local server, in order
     */
    public Target completed(List<DataDir> local) {
        if (!endpoint.isEmpty() && !token.isEmpty()) {
            return this;
        }
        for (DataDir dir : local) {
            Optional<DataDir.Notice> running = dir.runningServer()
                    .filter(notice -> endpoint.isEmpty()
                            || notice.endpoint().equals(endpoint.replaceFirst("^localhost:", "127.0.0.1:")));
            if (running.isPresent()) {
                return new Target(
                        running.get().endpoint(),
                        token.isEmpty() ? dir.token() : token,
                        running.get().caFile());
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
