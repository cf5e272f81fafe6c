package dev.drover.compute;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.http.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BatchTest {
    private static final String TYPE = "multipart/mixed; boundary=\"b\"";
    private static final String PART =
            "--b\nContent-Type: application/http\nContent-ID: <id+%d>\n\nPOST /p%<d HTTP/1.1\nHost: h\n\n{}\n";

    private final List<Batch.Part> answered = new ArrayList<>();

    private Reply answer(String type, String body) {
        return Batch.answer(type, body.getBytes(UTF_8), part -> {
            answered.add(part);
            return new Reply(answered.size() == 1 ? 404 : 200, "application/json", "{}");
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void eachPartIsAnsweredUnderItsOwnId(String lineEnd) {
        String reply = answer(TYPE, (PART.formatted(1) + PART.formatted(2) + "--b--\n").replace("\n", lineEnd))
                .body();
        assertThat(answered)
                .containsExactly(
                        new Batch.Part("POST", "/p1", Map.of(), "{}"), new Batch.Part("POST", "/p2", Map.of(), "{}"));
        assertThat(reply).containsSubsequence("<response-id+1>", "HTTP/1.1 404", "<response-id+2>", "HTTP/1.1 200");
    }

    @Test
    void aMalformedBatchRunsNoneOfItsParts() {
        for (String body : List.of(
                PART.formatted(1),
                PART.formatted(1) + "--b\n\nnonsense\n--b--\n",
                PART.formatted(1).repeat(1001) + "--b--\n",
                "")) {
            assertThatThrownBy(() -> answer(TYPE, body)).isInstanceOf(Failure.class);
        }
        assertThatThrownBy(() -> answer("application/json", "{}")).isInstanceOf(Failure.class);
        assertThat(answered).isEmpty();
    }
}
