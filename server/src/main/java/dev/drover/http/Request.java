package dev.drover.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.drover.control.ByteBudget;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.util.URIUtil;
import org.eclipse.jetty.util.UrlEncoded;

/**
 * @param path decoded
 * @param query the last value of each parameter
 * @param share of the bytes that may be in flight
 */
public record Request(
        String method,
        String path,
        Map<String, String> query,
        HttpFields headers,
        InputStream body,
        ByteBudget.Share share) {
    private static final int CHUNK_BYTES = 8192;

    /**
     * @param target as in a request line
     * @throws IllegalArgumentException if it is not properly encoded
     */
    public static Request of(
            String method, String target, HttpFields headers, InputStream body, ByteBudget.Share share) {
        Target decoded = Target.of(target);
        return new Request(method, decoded.path(), decoded.query(), headers, body, share);
    }

    public record Target(String path, Map<String, String> query) {
        /** @throws IllegalArgumentException if it is not properly encoded */
        public static Target of(String encoded) {
            HttpURI uri = HttpURI.from(encoded);
            return new Target(
                    URIUtil.decodePath(requireNonNullElse(uri.getPath(), "")),
                    form(requireNonNullElse(uri.getQuery(), "")));
        }
    }

    /**
     * Reads up to some number of bytes of the body, or of a stream that decodes it.
     *
     * @throws Refusal if too much is in flight
     */
    public byte[] read(InputStream from, int most) throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        byte[] chunk;
        do {
            chunk = from.readNBytes(Math.min(CHUNK_BYTES, most - all.size()));
            share.receive(chunk.length);
            all.writeBytes(chunk);
        } while (chunk.length > 0);
        return all.toByteArray();
    }

    public static Map<String, String> form(String encoded) {
        Map<String, String> values = new HashMap<>();
        UrlEncoded.decodeTo(encoded, values::put, UTF_8);
        return values;
    }

    public static String encode(Map<String, String> values) {
        return values.entrySet().stream()
                .map(each -> URLEncoder.encode(each.getKey(), UTF_8) + "=" + URLEncoder.encode(each.getValue(), UTF_8))
                .collect(joining("&"));
    }

    /** Empty if it is absent. */
    public String header(String name) {
        return requireNonNullElse(headers.get(name), "");
    }
}
