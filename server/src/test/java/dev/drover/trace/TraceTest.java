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
    private static final TraceFormat PLAIN = TraceFormat.PLAIN;
    private static final TraceFormat SUM = new TraceFormat(ZoneOffset.UTC, "", "", "", true);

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
        t,v~2027-03-13,1~2027-03-14,2 ms | line 3 has '2 ms'
        t,a,b~2027-03-13,1,2~2027-03-14,1,2 | --column with one of 'a', 'b'
        2027-03-13,1 | fewer than two rows
        t,v~46461.29,1~46461.31,2| A spreadsheet's day numbers
        [{"metric": {"a": "1"}, "values": [[1, "1"]]}, {"values": [[1, "1"]]}] | 2 series: '{a=1}', ''. Add --sum
            {"data": {"result": [{"value": [1, "1"]}]}} | not an export that Drover knows
            {"values": [["NaN", "1"]]} | NaN where a time should be
            {"status": "error", "error": "bad query"} | bad query
            {"timeSeries": [{"metricKind": "CUMULATIVE", "points": []}]} | ALIGN_RATE
            {"timeSeries": [{"points": [{"value": {"distributionValue": {}}}]}]} | such as a distribution
            {"timeSeries": [], "nextPageToken": "x"} | names a next page
            {"timeSeries": [{"points": [{"interval" | cut off or damaged
            {"Datapoints": [{"Sum": 1, "Maximum": 2}]} | --column with one of 'Maximum', 'Sum'
            {"MetricDataResults": [{"Timestamps": [], "Values": [1]}]} | is not whole
            s,t,v~a,2027-03-13,1~b,2027-03-13,2 | add --sum
        """)
    void whatIsAmbiguousOrWrongIsNamed(String text, String message) {
        assertThatThrownBy(() -> read(text, PLAIN)).isInstanceOf(BadInput.class).hasMessageContaining(message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TimeSeries ID,7f3a-0-0~project_id,shop~Sat Mar 13 2027 08:00:00 GMT+0100 (Central European Standard Time),1100~Sat Mar 13 2027 08:05:00 GMT+0100 (Central European Standard Time),7",
                "Id,m1~StatusCode,Complete~Messages,~Full label,AWS/ELB RequestCount Sum 300~Label,RequestCount~2027/03/13 07:00:00,1100~2027/03/13 07:05:00,7",
                "sep=,~'Time','sum(rate(requests[5m]))'~2027-03-13 07:00:00,1.10K req/s~2027-03-13 07:05:00,7 req/s",
                "{'timeSeries': [{'points': [{'interval': {'endTime': '2027-03-13T07:05:00Z'}, 'value': {'int64Value': '7'}}]}], 'nextPageToken': 'x'}~{'timeSeries': [{'points': [{'interval': {'endTime': '2027-03-13T07:00:00Z'}, 'value': {'doubleValue': 1100}}]}]}",
                "{'Label': 'n', 'Datapoints': [{'Timestamp': '2027-03-13T07:05:00+00:00', 'Sum': 7}, {'Timestamp': '2027-03-13T08:00:00+0100', 'Sum': 1100}]}",
                "{'MetricDataResults': [{'Id': 'm1', 'Timestamps': ['2027-03-13T07:05:00+00:00', '2027-03-13T07:00:00+00:00'], 'Values': [7, 1100]}], 'Messages': []}",
                "{'results': {'A': {'frames': [{'schema': {'fields': [{'type': 'time'}, {'type': 'number'}]}, 'data': {'values': [[1804921200000, 1804921260000, 1804921500000], [1100, null, 7]]}}]}}}",
                "[~{'metric': {}, 'values': [[1804921200, '1100'], [1804921260, '1100'], [1804921500, '7']]}]"
            })
    void everyExportGivesTheSameLoad(String text) throws IOException {
        assertThat(rows(read(text.replace('\'', '"'), PLAIN)))
                .containsExactly("2027-03-13T07:00:00Z 1100.0", "2027-03-13T07:05:00Z 7.0");
    }

    /** The second series begins late, has a gap and ends early. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "TimeSeries ID,a,b~instance_id,123456789012,123456789013~zone,x,~1804921200,0.1,undefined~1804921260,0.1,0.2~1804921320,0.1,~1804921380,0.1,2~1804921440,0.1,",
                "Series;Time;Value~a;1804921200;0.1~a;1804921260;0.1~a;1804921320;0.1~a;1804921380;0.1~a;1804921440;0.1~b;1804921260;0.2~b;1804921380;2",
                "[{'metric': {'s': 'a'}, 'values': [[1804921200, '0.1'], [1804921260, '0.1'], [1804921320, '0.1'], [1804921380, '0.1'], [1804921440, '0.1']]}, {'metric': {'s': 'b'}, 'values': [[1804921260, '0.2'], [1804921380, '2']]}]"
            })
    void seriesAreAddedUpWhileTheyHavePoints(String text) throws IOException {
        Trace sum = read(text.replace('\'', '"'), SUM);
        assertThat(sum.values().toArray()).containsExactly(0.1, 0.3, 0.1, 2.1, 0.1);
        assertThat(sum.remarks()).anyMatch(remark -> remark.startsWith("added up 2 series"));
    }

    @Test
    void seriesWhosePointsDoNotLineUpHoldUntilTheirNext() throws IOException {
        Trace sum = read(
                "t,a,b~1804921200,1,~1804921230,,10~1804921260,2,~1804921290,,20~1804921320,3,~1804921350,,30", SUM);
        assertThat(sum.values().toArray()).containsExactly(1, 11, 12, 22, 23, 33);
    }

    @Test
    void aUtilizationIsNoticedAndWithASizeMakesALoad() throws IOException {
        Trace size = read("t,size~2027-03-13,4~2027-03-14,10~2027-03-16,10", PLAIN);
        for (String text : List.of(
                "t,v~2027-03-13,0.5~2027-03-15,0.25",
                "t,v~2027-03-13,50%~2027-03-15,25 %",
                "t,CPUUtilization~2027-03-13,50~2027-03-15,25")) {
            Trace utilization = read(text, PLAIN);
            assertThat(Utilization.isOne(utilization)).isTrue();
            assertThat(Utilization.load(utilization, size).values().toArray()).containsExactly(2, 5, 2.5);
        }
        assertThat(Utilization.isOne(size)).isFalse();
    }

    @Test
    void optionsSettleWhatTheFileCannotAndARepeatedHourIsReadInOrder() throws IOException {
        Trace trace = read(
                "t;a;b~11/07/2027 01:30;1;1,200~11/07/2027 01:30;1;3",
                new TraceFormat(ZoneId.of("America/New_York"), "B", "mdy", ",", false));
        assertThat(rows(trace)).containsExactly("2027-11-07T05:30:00Z 1.2", "2027-11-07T06:30:00Z 3.0");
    }
}
