package dev.drover.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.drover.control.Token;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;

/** Answers {@code GET /healthz}, behind the token. */
public final class HttpApi implements AutoCloseable {
    private final HttpServer server;
    private final Token token;

    public HttpApi(InetSocketAddress address, Token token) throws IOException {
        this.token = token;
        server = HttpServer.create(address, 0, "/", this::handle);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.start();
    }

    public int port() {
        return server.getAddress().getPort();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            if (!token.admits(exchange.getRequestHeaders().getFirst("Authorization"))) {
                send(exchange, 401, Token.REMEDY);
            } else if (exchange.getRequestURI().getPath().equals("/healthz")) {
                send(exchange, 200, "ok");
            } else {
                send(exchange, 501, "Drover does not serve this path.");
            }
        }
    }

    private static void send(HttpExchange exchange, int status, String text) throws IOException {
        byte[] body = (text + "\n").getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
