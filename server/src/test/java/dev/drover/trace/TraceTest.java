package dev.drover.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.resources.BadInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TraceTest {
    private static final TraceFormat PLAIN = new TraceFormat(ZoneOffset.UTC, "", "", "");

    @TempDir
    Path folder;

    private Trace read(String text, TraceFormat format) throws IOException {
        return Trace.read(Files.writeString(folder.resolve("load"), text.replace("~", "\n")), format);
    }

    private static List<String> rows(Trace trace) {
        return IntStream.range(0, trace.size())
                .mapToObj(row -> Instant.ofEpochMilli(trace.time(row)) + " " + trace.value(row))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "timestamp,value~2027-03-13 07:00:00,1200.5~2027-03-13 19:30:00,7",
                "\uFEFFLoad report~~Time;Requests\r~13.03.2027 07:00;1.200,5\r~;\r~13.03.2027 19:30;7\r~",
                "3/13/27 7:00 AM\t\"1,200.50\"~3/13/27 7:30 PM\t7",
                "id,Value,date,time~2,7,13 Mar 2027,19:30~1,1.2005e3,\"March 13, 2027\",07:00",
                "t,v~1804921200,1200.5~1804921200000,1200.5~2027-03-13T12:00:00Z,~t,v~2027-03-13T20:30:00+01:00,7",
                "{\"data\": {\"result\": [{\"values\": [[1804921200, \"1200.5\"], [1804921300, \"NaN\"], [1804966200, \"7\"]]}]}}"
            })
    void aFileAsPeopleSaveItReadsLikeACleanOne(String text) throws IOException {
        assertThat(rows(read(text, PLAIN))).containsExactly("2027-03-13T07:00:00Z 1200.5", "2027-03-13T19:30:00Z 7.0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        01/02/2027 07:00,1~01/02/2027 08:00,2 | line 1 has the time '01/02/2027 07:00'
        2027-03-13;1,200~2027-03-14;7 | --decimal
        t,v~2027-03-13,1~2027-03-14,1,200 | line 3 has more cells
        t,v~2027-03-13,1~2027-03-14,2~2027-03-13,3 | line 2 and line 4
        t,v~2027-03-13,1~~2027-02-30,2 | line 4 has '2027-02-30'
        t,v~2027-03-13,1~2027-03-14,-2 | line 3 has the value -2
        t,v~2027-03-13,1~2027-03-14,2k | line 3 has '2k'
        t,a,b~2027-03-13,1,2~2027-03-14,1,2 | --column with one of 'a', 'b'
        2027-03-13,1 | fewer than two rows
        t,v~46461.29,1~46461.31,2| A spreadsheet's day numbers
        {"data": {"result": [{}, {}]}} | 2 series
        """)
    void whatIsAmbiguousOrWrongIsNamed(String text, String message) {
        assertThatThrownBy(() -> read(text, PLAIN)).isInstanceOf(BadInput.class).hasMessageContaining(message);
    }

    @Test
    void optionsSettleWhatTheFileCannotAndARepeatedHourIsReadInOrder() throws IOException {
        Trace trace = read(
                "t;a;b~11/07/2027 01:30;1;1,200~11/07/2027 01:30;1;3",
                new TraceFormat(ZoneId.of("America/New_York"), "B", "mdy", ","));
        assertThat(rows(trace)).containsExactly("2027-11-07T05:30:00Z 1.2", "2027-11-07T06:30:00Z 3.0");
    }
}
