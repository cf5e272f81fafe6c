package dev.drover.resources;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import dev.drover.v1.HealthCheck;
import dev.drover.v1.HttpProbe;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

public final class HealthCheckRules implements Kind.Rules<HealthCheck> {
    private static final String PROTOCOL_SUFFIX = "_health_check";
    private static final List<FieldDescriptor> PROTOCOLS = HealthCheck.getDescriptor().getFields().stream()
            .filter(field -> field.getName().endsWith(PROTOCOL_SUFFIX))
            .toList();
    private static final Pattern HOST = Pattern.compile("[\\w.:\\[\\]-]*");
    private static final Pattern REQUEST_PATH = Pattern.compile("/(?:[\\w.~!$&'()*+,;=:@/?-]|%\\p{XDigit}{2})*+");
    private static final int LONGEST_TEXT = 1024;

    /** The collections of Compute Engine's legacy health checks, which only an emulator keeps. */
    public static final Set<String> LEGACY = Set.of("httpHealthChecks", "httpsHealthChecks");

    /** A check with no settings of its own. */
    public static final HealthCheck PLAIN = HealthCheck.newBuilder()
            .setHttpHealthCheck(HttpProbe.getDefaultInstance())
            .build();

    HealthCheckRules() {}

    /** The protocol of a valid check, such as {@code HTTP2}. */
    public static String type(HealthCheck check) {
        String field = PROTOCOLS.stream()
                .filter(check::hasField)
                .findFirst()
                .orElseThrow()
                .getName();
        return Ascii.toUpperCase(field.replace(PROTOCOL_SUFFIX, ""));
    }

    @Override
    public void check(HealthCheck check, Problems problems) {
        if (check.getTimeoutSec() > check.getCheckIntervalSec() && problems.known(FieldPath.of("check_interval_sec"))) {
            problems.add(
                    FieldPath.of("timeout_sec"),
                    check.getTimeoutSec(),
                    "The timeout cannot be longer than the interval of " + check.getCheckIntervalSec()
                            + " s. Lower it, or raise check_interval_sec.");
        }
        List<FieldDescriptor> chosen =
                PROTOCOLS.stream().filter(check::hasField).toList();
        FieldPath[] paths =
                PROTOCOLS.stream().map(field -> FieldPath.of(field.getName())).toArray(FieldPath[]::new);
        if (chosen.isEmpty() && problems.known(paths)) {
            problems.add(paths[0], null, "Give exactly one of " + Arrays.toString(paths) + ".");
        } else if (chosen.size() > 1) {
            problems.add(
                    FieldPath.of(chosen.get(1).getName()),
                    "set",
                    "A health check has one protocol. Remove this or "
                            + chosen.getFirst().getName() + ".");
        }
        chosen.forEach(field -> checkProbe((Message) check.getField(field), FieldPath.of(field.getName()), problems));
    }

    private static void checkProbe(Message probe, FieldPath path, Problems problems) {
        for (String field : List.of("request", "response", "request_path")) {
            if (Fields.text(probe, field).getBytes(UTF_8).length > LONGEST_TEXT) {
                problems.add(path.field(field), Fields.text(probe, field), "Write at most " + LONGEST_TEXT + " bytes.");
            }
        }
        if (probe instanceof HttpProbe http) {
            if (!REQUEST_PATH.matcher(http.getRequestPath()).matches()) {
                problems.add(
                        path.field("request_path"),
                        http.getRequestPath(),
                        "Write a path that starts with /, with special characters percent-encoded.");
            }
            if (!HOST.matcher(http.getHost()).matches()) {
                problems.add(path.field("host"), http.getHost(), "Write a host name, with a port if need be.");
            }
        }
    }
}
