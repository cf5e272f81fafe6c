package dev.drover.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.drover.control.ControlPlane;
import dev.drover.control.access.Caller;
import dev.drover.control.access.Sessions;
import dev.drover.http.Handler;
import dev.drover.http.Reply;
import dev.drover.http.Request;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Lets a browser in, and keeps other sites and other local servers out. */
public final class Console implements Handler {
    private static final Pattern LOOPBACK = Pattern.compile("(127\\.0\\.0\\.1|localhost|\\[::1])(:\\d+)?");
    private static final String COOKIE = "drover_console";

    private static final int LARGEST_FORM = 64 << 10;
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'self'",
            "Referrer-Policy", "same-origin",
            "Cache-Control", "no-store");

    private final Sessions sessions;
    private final URI url;
    private final Pages pages;
    private final Map<String, Reply> assets;

    /** @param url the server's own */
    public Console(ControlPlane plane, String url) throws IOException {
        sessions = plane.sessions;
        this.url = URI.create(url);

        pages = new Pages(plane);
        assets = Map.of(
                "/console/console.css",
                        new Reply(
                                200,
                                "text/css",
                                resource("/dev/drover/charts/charts.css")
                                        + resource("/dev/drover/console/console.css")),
                "/console/htmx.js",
                        new Reply(
                                200,
                                "text/javascript",
                                resource("/META-INF/resources/webjars/htmx.org/2.0.11/dist/htmx.min.js")));
    }

    /** The pages, with {@code GROUP} for a group's path. */
    public static Set<String> pages() {
        return Pages.paths();
    }

    private static String resource(String name) throws IOException {
        return Resources.toString(requireNonNull(Console.class.getResource(name), name), UTF_8);
    }

    @Override
    public Reply answer(Request request) throws IOException {
        return admit(request).with(HEADERS);
    }

    private Reply admit(Request request) throws IOException {
        String host = request.header("Host");
        if (!(LOOPBACK.matcher(host).matches()
                        || host.equalsIgnoreCase(url.getAuthority())
                        || host.equalsIgnoreCase(url.getHost()))
                || !Set.of("", url.getScheme() + "://" + host).contains(request.header("Origin"))
                || !Set.of("", "none", "same-origin").contains(request.header("Sec-Fetch-Site"))) {
            return Reply.text(403, "The console answers only its own pages, at " + url + ".");
        }
        Reply asset = assets.get(request.path());
        if (asset != null) {
            return asset;
        }
        Optional<String> session = sessions.redeem(request.query().getOrDefault("ticket", ""));
        if (session.isPresent()) {
            String base = base(session.get());
            return Reply.seeOther(base)
                    .with(Map.of(
                            "Set-Cookie",
                            "%s=%s; Path=%s; HttpOnly; SameSite=Strict%s"
                                    .formatted(
                                            COOKIE,
                                            session.get(),
                                            base,
                                            url.getScheme().equals("https") ? "; Secure" : "")));
        }
        String held = Splitter.on(';')
                .trimResults()
                .splitToStream(request.header("Cookie"))
                .filter(cookie -> cookie.startsWith(COOKIE + "="))
                .map(cookie -> cookie.substring(COOKIE.length() + 1))
                .filter(each -> request.path().startsWith(base(each)))
                .findFirst()
                .orElse("");
        Optional<Caller> caller = sessions.caller(held);
        return caller.isEmpty() ? Layout.signedOut() : caller.get().call(() -> show(request, base(held)));
    }

    /** A browser sends a cookie to every port of a host, instances' too. So it is confined to a path that they cannot guess. */
    private static String base(String session) {
        return "/console/" + Sessions.key(session) + "/";
    }

    private Reply show(Request request, String base) throws IOException {
        byte[] body = request.read(request.body(), LARGEST_FORM + 1);
        if (body.length > LARGEST_FORM) {
            return Reply.text(413, "The form has more than " + LARGEST_FORM + " bytes. Shorten its text.");
        }
        boolean post = request.method().equals("POST");
        Map<String, String> values = new HashMap<>(request.query());
        try {
            values.putAll(post ? Request.form(new String(body, UTF_8)) : Map.of());
        } catch (IllegalArgumentException _) {
            return Reply.text(400, "The form is not properly encoded.");
        }
        return pages.answer(new Visit(
                base,
                post,
                request.path().substring(base.length()),
                values,
                !request.header("HX-Request").isEmpty()));
    }
}
