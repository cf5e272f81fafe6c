package dev.drover.compute;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilterTest {
    private static final JsonObject ROW = JsonParser.parseString("""
        {"name": "web-1", "targetSize": 10, "zone": "https://host/zones/us-east1-b", "status": {"isStable": true},
         "labels": {"team": "shop"}, "versions": [{"name": "a"}, {"name": "b"}]}""").getAsJsonObject();

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
        name = web-1; true
        name="web"; false
        name = web-*; true
        name != web-1; false
        name eq ".*\\bweb\\b.*"; true
        (name eq web-(1|2)) (zone ne .*-c); true
        zone = us-east1-b; true
        targetSize > 9 AND targetSize <= 10; true
        status.isStable = false OR labels.team:*; true
        NOT labels:team; false
        versions.name = b; true
        name = x AND name = y OR name = web-1; false
        """)
    void itSelects(String filter, boolean selected) {
        assertThat(Filter.parse(filter).matches(ROW)).isEqualTo(selected);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "name",
                "name =",
                "(name = a",
                "name = a)",
                "name = a AND",
                "name eq \"(\"",
                "name eq (a{999}){999}",
                "((((((((((((((((((((a = b"
            })
    void itRefusesWhatItCannotRead(String filter) {
        assertThatThrownBy(() -> Filter.parse(filter))
                .isInstanceOfSatisfying(
                        Failure.class,
                        failure -> assertThat(failure.reply().body()).contains("'filter'"));
    }
}
