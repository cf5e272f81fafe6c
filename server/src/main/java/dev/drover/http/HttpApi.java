package dev.drover.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import dev.drover.control.loop.ControlLoop;
import dev.drover.resources.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP port. It stays open while what answers on it changes. */
public final class HttpApi implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpApi.class);

    /** Longer than any request waits for its answer. */
    private static final Duration IDLE = Duration.ofMinutes(3);

    /** A client that is still sending would see a reset, not the refusal, unless the rest is read. */
    private static final int LARGEST_DISCARD = 64 << 20;

    private final Server server;
    private final ServerConnector connector;

    private volatile Map<String, Handler> handlers =
            Map.of("/", _ -> Reply.text(503, "The server is starting. Try again."));

    public HttpApi(InetSocketAddress address, Optional<javax.net.ssl.SSLContext> tls) throws IOException {
        QueuedThreadPool threads = new QueuedThreadPool();
        threads.setVirtualThreadsExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server = new Server(threads);
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        // A metric's name may hold an encoded slash, and no path names a file.
        http.setUriCompliance(UriCompliance.UNSAFE);
        org.eclipse.jetty.util.ssl.SslContextFactory.Server secure = null;
        if (tls.isPresent()) {
            secure = new org.eclipse.jetty.util.ssl.SslContextFactory.Server();
            secure.setSslContext(tls.get());
            // Jetty would compare the Host header with a key store, which it is not given.
            http.addCustomizer(new org.eclipse.jetty.server.SecureRequestCustomizer(false));
        }
        connector = new ServerConnector(server, secure, new HttpConnectionFactory(http));
        connector.setHost(address.getHostString());
        connector.setPort(address.getPort());
        connector.setAcceptQueueSize(1024);
        connector.setIdleTimeout(IDLE.toMillis());
        server.addConnector(connector);
        connector.open();
        start();
    }

    public int port() {
        return connector.getLocalPort();
    }

    /** @param byPath by the start of the paths that each answers; the longest match wins */
    public void serve(Map<String, Handler> byPath) {
        handlers = byPath;
    }

    private void start() throws IOException {
        server.setHandler(new org.eclipse.jetty.server.Handler.Abstract() {
            @Override
            public boolean handle(org.eclipse.jetty.server.Request request, Response response, Callback done)
                    throws IOException {
                InputStream body = Content.Source.asInputStream(request);
                Reply reply = answer(handlers, request, body);
                if (reply.status() >= 400 && request.getLength() != 0 && !isConnect(request)) {
                    var _ = body.skip(LARGEST_DISCARD);
                }
                response.setStatus(reply.status());
                response.getHeaders().put("Content-Type", reply.contentType()).put("X-Content-Type-Options", "nosniff");
                reply.headers().forEach(response.getHeaders()::put);
                response.write(true, UTF_8.encode(reply.body()), done);
                return true;
            }
        });
        try {
            server.start();
        } catch (Exception e) {
            throw new IOException("The HTTP server could not start", e);
        }
    }

    private static boolean isConnect(org.eclipse.jetty.server.Request request) {
        return request.getMethod().equals("CONNECT");
    }

    private static Reply answer(Map<String, Handler> handlers, org.eclipse.jetty.server.Request raw, InputStream body)
            throws IOException {
        // An emulator is given to Google's clients as their proxy, so that what they send to Google ends here.
        if (isConnect(raw)) {
            return Reply.text(403, "Drover lets nothing through to other hosts.");
        }
        Request request;
        try {
            request = Request.of(raw.getMethod(), raw.getHttpURI().getPathQuery(), raw.getHeaders(), body);
        } catch (IllegalArgumentException _) {
            return Reply.text(400, "The URL is not properly encoded. Write each special character as %XX, in UTF-8.");
        }
        String prefix = handlers.keySet().stream()
                .filter(request.path()::startsWith)
                .max(comparingInt(String::length))
                .orElse("/");
        try {
            return requireNonNull(handlers.get(prefix)).answer(request);
        } catch (RuntimeException e) {
            if (ControlLoop.causeOf(e) instanceof Refusal refusal) {
                return Reply.of(refusal);
            }
            LOG.error("A request failed", e);
            return Reply.text(500, Refusal.FAULT);
        }
    }

    @Override
    public void close() throws IOException {
        connector.close();
        try {
            server.stop();
        } catch (Exception e) {
            throw new IOException("The HTTP server could not stop", e);
        }
    }
}
