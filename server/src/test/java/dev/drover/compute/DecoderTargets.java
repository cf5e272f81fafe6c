package dev.drover.compute;

import com.google.gson.JsonParser;
import dev.drover.http.Reply;
import dev.drover.resources.Refusal;

/** Fuzz targets. Any exception but the refusal that a user would be shown is a fault. */
public final class DecoderTargets {
    private DecoderTargets() {}

    public static void filter(String text) {
        try {
            var _ = Filter.parse(text)
                    .matches(JsonParser.parseString(
                                    "{name: 'web-1', size: 3, on: true, labels: {a: 'b'}, zones: ['x', {y: null}]}")
                            .getAsJsonObject());
        } catch (Failure _) {
            // Refused, as it may be.
        }
    }

    public static void batch(byte[] body) {
        try {
            var _ = Batch.answer(
                    "multipart/mixed; boundary=b",
                    body,
                    part -> Reply.text(
                            200,
                            Call.of(part.verb(), part.path(), part.query(), part.body())
                                    .method()));
        } catch (Failure | Refusal _) {
            // Refused, as it may be.
        }
    }
}
