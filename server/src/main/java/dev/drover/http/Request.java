package dev.drover.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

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
 */
public record Request(String method, String path, Map<String, String> query, HttpFields headers, InputStream body) {
    /**
     * @param target as in a request line
     * @throws IllegalArgumentException if it is not properly encoded
     */
    public static Request of(String method, String target, HttpFields headers, InputStream body) {
        HttpURI uri = HttpURI.from(target);
        return new Request(
                method,
                URIUtil.decodePath(requireNonNullElse(uri.getPath(), "")),
                form(requireNonNullElse(uri.getQuery(), "")),
                headers,
                body);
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
