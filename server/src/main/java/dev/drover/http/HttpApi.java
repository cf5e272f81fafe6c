package dev.drover.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.drover.control.ControlPlane;
import dev.drover.control.Token;
import dev.drover.resources.Refusal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP port. It is bound first, since instances are told its address, and serves once there is a control plane. */
public final class HttpApi implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpApi.class);

    static {
        // Headers and body are written apart, which would otherwise cost a kept-alive client 40 ms a request.
        System.setProperty("sun.net.httpserver.nodelay", "true");
    }

    private final HttpServer server;

    public HttpApi(InetSocketAddress address) throws IOException {
        server = HttpServer.create(address, 1024);
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    public void serve(ControlPlane plane, Token token) {
        Routes routes = new Routes(plane, token);
        server.createContext("/", exchange -> {
            try (exchange) {
                Reply reply = answer(routes, exchange);
                byte[] body = reply.body().getBytes(UTF_8);
                exchange.getResponseHeaders().set("Content-Type", reply.contentType());
                exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
                exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
    }

    private static Reply answer(Routes routes, HttpExchange exchange) throws IOException {
        try {
            return routes.answer(exchange);
        } catch (RuntimeException e) {
            if ((e instanceof CompletionException ? e.getCause() : e) instanceof Refusal refusal) {
                return Reply.of(refusal);
            }
            LOG.error("A request failed", e);
            return Reply.text(500, "This is a fault in Drover; the server's log has the details.");
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
