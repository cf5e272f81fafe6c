package dev.drover.compute;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.drover.http.Reply;
import dev.drover.http.Request;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.james.mime4j.MimeException;
import org.apache.james.mime4j.stream.EntityState;
import org.apache.james.mime4j.stream.MimeConfig;
import org.apache.james.mime4j.stream.MimeTokenStream;
import org.apache.james.mime4j.stream.RecursionMode;

/** Several requests in one {@code multipart/mixed} body. Each is answered, and may fail, by itself. */
final class Batch {
    record Part(String verb, String path, Map<String, String> query, String body) {}

    private record Item(String id, Part part) {}

    private static final int MOST_PARTS = 1000;
    private static final Pattern REQUEST_LINE = Pattern.compile("([A-Z]+) (\\S+)");
    private static final Pattern BLANK_LINE = Pattern.compile("\\n\\r?\\n");

    private Batch() {}

    static Reply answer(String contentType, byte[] body, Function<Part, Reply> answer) {
        String boundary = "batch_" + UUID.randomUUID();
        StringBuilder replies = new StringBuilder();
        for (Item item : parse(contentType, body)) {
            Reply reply = answer.apply(item.part());
            replies.append(String.join(
                    "\r\n",
                    "--" + boundary,
                    "Content-Type: application/http",
                    "Content-ID: <response-" + item.id() + ">",
                    "",
                    "HTTP/1.1 " + reply.status() + (reply.status() == 200 ? " OK" : " Error"),
                    "Content-Type: " + reply.contentType(),
                    "",
                    reply.body(),
                    ""));
        }
        return new Reply(200, "multipart/mixed; boundary=" + boundary, replies + "--" + boundary + "--\r\n");
    }

    /** All of it before any is answered, so that a malformed batch changes nothing. */
    private static List<Item> parse(String contentType, byte[] body) {
        List<Item> items = new ArrayList<>();
        MimeTokenStream stream = new MimeTokenStream(
                MimeConfig.custom().setStrictParsing(true).setMaxLineLen(-1).build());
        stream.setRecursionMode(RecursionMode.M_NO_RECURSE);
        String id = "";
        int open = 0;
        try {
            stream.parseHeadless(new ByteArrayInputStream(body), contentType);
            for (EntityState state = stream.getState(); state != EntityState.T_END_OF_STREAM; state = stream.next()) {
                if (state == EntityState.T_START_MULTIPART && ++open > 1) {
                    throw unreadable("A part is itself multipart.");
                } else if (state == EntityState.T_FIELD
                        && stream.getField().getName().equalsIgnoreCase("Content-ID")) {
                    id = stream.getField()
                            .getBody()
                            .replaceAll("[<>\\p{Cntrl}]", "")
                            .strip();
                } else if (state == EntityState.T_BODY) {
                    items.add(new Item(
                            id, part(new String(stream.getDecodedInputStream().readAllBytes(), UTF_8))));
                    id = "";
                }
                if (items.size() > MOST_PARTS) {
                    throw unreadable("It has more than " + MOST_PARTS + " parts.");
                }
            }
        } catch (IOException | MimeException | IllegalArgumentException e) {
            throw unreadable(e.getMessage() + ".");
        }
        if (open == 0 || items.isEmpty()) {
            throw unreadable("It has no parts.");
        }
        return items;
    }

    private static Part part(String request) {
        List<String> headAndBody = Splitter.on(BLANK_LINE).limit(2).splitToList(request.stripLeading());
        Matcher line = REQUEST_LINE.matcher(headAndBody.getFirst());
        if (!line.lookingAt()) {
            throw unreadable("A part does not begin with a request line.");
        }
        Request.Target target = Request.Target.of(line.group(2));
        return new Part(line.group(1), target.path(), target.query(), Iterables.get(headAndBody, 1, ""));
    }

    private static Failure unreadable(String cause) {
        return Failure.unreadable("The batch cannot be read. " + cause
                + " Send multipart/mixed, with one HTTP request in each of up to " + MOST_PARTS + " parts.");
    }
}
