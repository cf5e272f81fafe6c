package dev.drover.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import dev.drover.control.ByteBudget;
import dev.drover.control.loop.ControlLoop;
import dev.drover.resources.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP port. It stays open while what answers on it changes. */
public final class HttpApi implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HttpApi.class);

    private static final Duration IDLE = Duration.ofMinutes(3);
    /** For a body or a reply that makes no progress. */
    private static final Duration STALLED = Duration.ofSeconds(20);
    /** At the limit of connections, idle ones make way. */
    private static final Duration IDLE_WHEN_FULL = Duration.ofSeconds(1);

    /** A client that is still sending would see a reset, not the refusal, unless the rest is read. */
    private static final int LARGEST_DISCARD = 64 << 20;

    private static final int THREADS = 8;

    private final ByteBudget budget = new ByteBudget(Runtime.getRuntime().maxMemory());
    private final Server server;
    private final ServerConnector connector;

    private volatile Map<String, Handler> handlers =
            Map.of("/", _ -> Reply.text(503, "The server is starting. Try again."));

    public HttpApi(
            InetSocketAddress address, Optional<javax.net.ssl.SSLContext> tls, int mostConnections, Runnable onFull)
            throws IOException {
        // They only accept and select. All start now, since later the machine may have no thread to give.
        QueuedThreadPool threads = new QueuedThreadPool(THREADS, THREADS);
        threads.setReservedThreads(0);
        threads.setVirtualThreadsExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server = new Server(threads);
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        // A metric's name may hold an encoded slash, and no path names a file.
        http.setUriCompliance(UriCompliance.UNSAFE);
        SslContextFactory.Server secure = null;
        if (tls.isPresent()) {
            secure = new SslContextFactory.Server();
            secure.setSslContext(tls.get());
            // Jetty would compare the Host header with a key store, which it is not given.
            http.addCustomizer(new SecureRequestCustomizer(false));
        }
        connector = new ServerConnector(
                server, 1, 1, AbstractConnectionFactory.getFactories(secure, new HttpConnectionFactory(http)));
        connector.setHost(address.getHostString());
        connector.setPort(address.getPort());
        connector.setAcceptQueueSize(1024);
        connector.setIdleTimeout(IDLE.toMillis());
        server.addConnector(connector);
        var limit = new NetworkConnectionLimit(mostConnections, connector) {
            @Override
            protected void limit() {
                super.limit();
                onFull.run();
            }
        };
        limit.setEndPointIdleTimeout(IDLE_WHEN_FULL.toMillis());
        server.addBean(limit);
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
            public boolean handle(org.eclipse.jetty.server.Request request, Response response, Callback done) {
                EndPoint socket =
                        request.getConnectionMetaData().getConnection().getEndPoint();
                // Only a read or a write times out, and not a request that waits for its answer.
                request.addIdleTimeoutListener(_ -> false);
                long idle = socket.getIdleTimeout();
                socket.setIdleTimeout(Math.min(idle, STALLED.toMillis()));
                InputStream body = Content.Source.asInputStream(request);
                boolean refused;
                try (ByteBudget.Share share = budget.open()) {
                    Reply reply = answer(handlers, request, body, share);
                    refused = reply.status() >= 400;
                    send(reply, response);
                } catch (IOException clientHasGone) {
                    done.failed(new EofException(clientHasGone));
                    return true;
                }
                if (refused && request.getLength() != 0 && !isConnect(request)) {
                    discard(body);
                }
                socket.setIdleTimeout(idle);
                done.succeeded();
                return true;
            }
        });
        try {
            server.start();
            // Its thread, too, would start only on first use.
            connector.getScheduler().schedule(() -> {}, Duration.ZERO);
        } catch (Exception e) {
            throw new IOException("The HTTP server could not start", e);
        }
    }

    private static void send(Reply reply, Response response) throws IOException {
        response.setStatus(reply.status());
        response.getHeaders().put("Content-Type", reply.contentType()).put("X-Content-Type-Options", "nosniff");
        reply.headers().forEach(response.getHeaders()::put);
        Content.Sink.write(response, true, ByteBuffer.wrap(reply.body().getBytes(UTF_8)));
    }

    private static void discard(InputStream body) {
        try {
            var _ = body.skip(LARGEST_DISCARD);
        } catch (IOException _) {
            // The client has its answer, and need not send the rest.
        }
    }

    private static boolean isConnect(org.eclipse.jetty.server.Request request) {
        return request.getMethod().equals("CONNECT");
    }

    private static Reply answer(
            Map<String, Handler> handlers,
            org.eclipse.jetty.server.Request raw,
            InputStream body,
            ByteBudget.Share share)
            throws IOException {
        // An emulator is given to Google's clients as their proxy, so that what they send to Google ends here.
        if (isConnect(raw)) {
            return Reply.text(403, "Drover lets nothing through to other hosts.");
        }
        Request request;
        try {
            request = Request.of(raw.getMethod(), raw.getHttpURI().getPathQuery(), raw.getHeaders(), body, share);
        } catch (IllegalArgumentException _) {
            return Reply.text(400, "The URL is not properly encoded. Write each special character as %XX, in UTF-8.");
        }
        String prefix = handlers.keySet().stream()
                .filter(request.path()::startsWith)
                .max(comparingInt(String::length))
                .orElse("/");
        try {
            Reply reply = requireNonNull(handlers.get(prefix)).answer(request);
            // Only a read can still be refused at this point.
            share.send(request.method().equals("GET") ? reply.body().length() : 0);
            return reply;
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
