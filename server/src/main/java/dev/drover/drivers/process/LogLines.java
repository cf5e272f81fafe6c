package dev.drover.drivers.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.drivers.SecretMask;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Turns a run's output into log lines: each begins with its time, and has no secret. The texts here have one character for
 * each byte, so that output in any encoding stays as it was written.
 */
final class LogLines {
    /** As in systemd's journal. */
    private static final int LONGEST_LINE = 48 << 10;

    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX ").withZone(ZoneOffset.UTC);
    private static final Pattern STAMP =
            Pattern.compile("^\\d{4}-\\d\\d-\\d\\dT[\\d:.]{12}Z ", Pattern.MULTILINE | Pattern.UNIX_LINES);

    private final SecretMask mask;
    private final StringBuilder unfinished = new StringBuilder();

    LogLines(List<String> secrets) {
        mask = new SecretMask(secrets.stream()
                .map(secret -> new String(secret.getBytes(UTF_8), ISO_8859_1))
                .toList());
    }

    static String withoutTimes(String lines) {
        return STAMP.matcher(lines).replaceAll("");
    }

    static boolean hasTime(String line) {
        return STAMP.matcher(line).lookingAt();
    }

    static String stamped(String line, Instant now) {
        return TIME.format(now) + line + "\n";
    }

    /** Returns the lines that this output completes. */
    String add(String output, Instant now) {
        unfinished.append(output);
        int end = unfinished.lastIndexOf("\n") + 1;
        String whole = mask.apply(unfinished.substring(0, end));
        unfinished.delete(0, end);
        if (unfinished.length() > LONGEST_LINE + mask.longest()) {
            // The end is held back, since it may be the start of a secret.
            String masked = mask.apply(unfinished.toString());
            int cut = Math.max(0, masked.length() - mask.longest() - 1);
            for (int steps = 0; steps < 3 && cut > 0 && isInsideCharacter(masked.charAt(cut)); steps++) {
                cut--;
            }
            whole += masked.substring(0, cut) + "\n";
            unfinished.replace(0, unfinished.length(), masked.substring(cut));
        }
        String time = TIME.format(now);
        StringBuilder lines = new StringBuilder(whole.length() * 2);
        for (int start = 0, next; start < whole.length(); start = next) {
            next = whole.indexOf('\n', start) + 1;
            lines.append(time).append(whole.substring(start, next));
        }
        return lines.toString();
    }

    private static boolean isInsideCharacter(char utf8Byte) {
        return (utf8Byte & 0xC0) == 0x80;
    }

    /** What has come since the last line end. */
    String unfinished() {
        return unfinished.toString();
    }
}
