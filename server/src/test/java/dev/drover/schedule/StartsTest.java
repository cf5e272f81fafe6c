package dev.drover.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StartsTest {
    private static List<String> starts(String cron, String zone, String after, int count) {
        return Starts.parse(cron, zone)
                .after(Instant.parse(after))
                .limit(count)
                .map(Instant::toString)
                .toList();
    }

    private static List<Integer> daysOfJune2027(String cron) {
        return Starts.parse(cron, "UTC")
                .after(Instant.parse("2027-05-31T23:59:00Z"))
                .map(start -> start.atZone(ZoneOffset.UTC))
                .takeWhile(start -> start.getMonth() == Month.JUNE)
                .map(ZonedDateTime::getDayOfMonth)
                .toList();
    }

    @Test
    void allReferenceVectorsPass() throws IOException {
        List<String> lines = Files.readAllLines(Path.of("src/test/resources/schedule-vectors.jsonl"));
        assertThat(lines).hasSize(300);
        for (String line : lines) {
            JsonObject vector = JsonParser.parseString(line).getAsJsonObject();
            List<String> expected = vector.getAsJsonArray("starts").asList().stream()
                    .map(JsonElement::getAsString)
                    .toList();
            assertThat(starts(
                            vector.get("schedule").getAsString(),
                            vector.get("time_zone").getAsString(),
                            vector.get("after").getAsString(),
                            Math.max(5, expected.size())))
                    .as(line)
                    .isEqualTo(expected);
        }
    }

    @Test
    void c2_namesIgnoreCaseAndAnyWhiteSpaceSplitsFields() {
        assertThat(starts(" 0\t9  * jAn mon ", "", "2027-01-01T00:00:00Z", 1)).containsExactly("2027-01-04T09:00:00Z");
    }

    @Test
    void c2_anAbsentOrStarredYearGoesOnPast2036() {
        assertThat(starts("0 0 1 1 *", "UTC", "2036-06-01T00:00:00Z", 1)).containsExactly("2037-01-01T00:00:00Z");
        assertThat(starts("0 0 1 1 * *", "UTC", "2100-06-01T00:00:00Z", 1)).containsExactly("2101-01-01T00:00:00Z");
        assertThat(starts("0 0 1 1 * 2030-2036", "UTC", "2036-06-01T00:00:00Z", 1))
                .isEmpty();
    }

    @Test
    void c3_aStepRestartsInEachPeriodFromTheFieldsFirstValue() {
        assertThat(starts("0 */7 * * *", "UTC", "2027-01-01T13:00:00Z", 3))
                .containsExactly("2027-01-01T14:00:00Z", "2027-01-01T21:00:00Z", "2027-01-02T00:00:00Z");
        assertThat(CronField.MONTH.expand("*/3")).hasToString("{1, 4, 7, 10}");
    }

    @Test
    void c4_eitherDayFieldMatchesWhenNeitherIsAStar() {
        assertThat(daysOfJune2027("0 9 1-7 * Tue")).containsExactly(1, 2, 3, 4, 5, 6, 7, 8, 15, 22, 29);
        assertThat(daysOfJune2027("0 9 */10 * Wed"))
                .containsExactly(1, 2, 9, 11, 16, 21, 23, 30)
                .isEqualTo(daysOfJune2027("0 9 1-31/10 * Wed"));
    }

    @Test
    void c4_lateDaysMatchOnlyInMonthsThatHaveThem() {
        assertThat(starts("0 5 31 4 *", "UTC", "2028-03-01T00:00:00Z", 1)).isEmpty();
        assertThat(starts("0 5 29 2 * 2029", "UTC", "2028-03-01T00:00:00Z", 1)).isEmpty();
        assertThat(starts("0 5 29 2 *", "UTC", "2028-03-01T00:00:00Z", 1)).containsExactly("2032-02-29T05:00:00Z");
    }

    @ParameterizedTest
    @CsvSource({"0-6,7", "1-7,7", "Sun-Sat,7", "Mon-Sun,7", "0,1", "7,1", "Thu-Sun,4", "4-7,4", "MON-FRI,5"})
    void c5_sundayMayStartOrEndTheWeek(String field, int days) {
        assertThat(CronField.DAY_OF_WEEK.expand(field).cardinality()).isEqualTo(days);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 0 * * 0-7       | Write Sun-Sat
            0 0 * * Sun-Sun   | Write Sun-Sat
            0 22-2 * * *      | 22-23,0-2
            0 0 * * Fri-Mon   | 5-6,0-1
            0 0 ? * Mon       | Write * instead
            0 0 L * *         | Write the days
            0 0 15W * *       | Write the days
            0 0 * * Fri#2     | Write each date
            @daily            | '0 0 * * *'
            0 0 * *           | five or six fields
            60 0 * * *        | Write 0-59
            */0 0 * * *       | step of 1 or more
            0,,5 0 * * *      | not a value
            0 0 * * * 2037    | 2000-2036
            0 0 * * * 1999    | 2000-2036
            0 0 * July *      | Jan-Dec
            """)
    void c5_textOutsideTheDialectIsRefusedWithWhatToWrite(String cron, String remedy) {
        assertThatThrownBy(() -> Cron.parse(cron))
                .isInstanceOf(ScheduleException.class)
                .hasMessageContaining(remedy);
    }

    @ParameterizedTest
    @CsvSource({
        "20 2 * * *,America/Chicago,2027-03-14T00:00:00Z,2027-03-14T08:20:00Z,2027-03-15T07:20:00Z",
        "10 0 * * Sun,America/Havana,2027-03-10T00:00:00Z,2027-03-14T05:10:00Z,2027-03-21T04:10:00Z",
        "15 2 * * *,Australia/Lord_Howe,2027-10-02T00:00:00Z,2027-10-02T15:45:00Z,2027-10-03T15:15:00Z"
    })
    void c7_aStartInSkippedTimeMovesLaterByTheGap(String cron, String zone, String after, String first, String second) {
        assertThat(starts(cron, zone, after, 2)).containsExactly(first, second);
    }

    @Test
    void c7_aStartInRepeatedTimeHappensOnTheFirstPassOnly() {
        assertThat(starts("*/30 2 * * *", "Europe/Madrid", "2027-10-30T23:00:00Z", 3))
                .containsExactly("2027-10-31T00:00:00Z", "2027-10-31T00:30:00Z", "2027-11-01T01:00:00Z");
    }

    @Test
    void aMisspeltTimeZoneIsRefusedWithItsLikelyName() {
        assertThatThrownBy(() -> TimeZones.parse("Europe/Olso")).hasMessageContaining("Europe/Oslo");
        assertThatThrownBy(() -> TimeZones.parse("+02:00")).hasMessageContaining("IANA");
    }

    @Test
    void randomTextsAgreeWithADayByDaySearch() {
        Random random = new Random(1);
        List<String> zones =
                List.of("UTC", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "Europe/London");
        for (int round = 0; round < 600; round++) {
            List<String> fields = List.of(
                    field(random, 0, 59),
                    field(random, 0, 23),
                    field(random, 1, 31),
                    field(random, 1, 12),
                    field(random, 0, 6));
            ZoneId zone = ZoneId.of(zones.get(random.nextInt(zones.size())));
            Instant around = Instant.parse("2027-01-01T00:00:00Z").plus(Duration.ofDays(random.nextInt(730)));
            ZoneOffsetTransition change = zone.getRules().nextTransition(around);
            Instant after = (change == null || random.nextBoolean() ? around : change.getInstant())
                    .plusSeconds(random.nextInt(14_400) - 7200);
            String cron = String.join(" ", fields);
            assertThat(starts(cron, zone.getId(), after.toString(), 6))
                    .as("%s in %s after %s", cron, zone, after)
                    .isEqualTo(search(fields, zone, after));
        }
    }

    private static String field(Random random, int first, int last) {
        int low = random.nextInt(first, last + 1);
        int high = random.nextInt(low, last + 1);
        return List.of("*", "*", "" + low, "" + last, low + "," + high, low + "-" + high, "*/" + random.nextInt(1, 12))
                .get(random.nextInt(7));
    }

    private static List<String> search(List<String> fields, ZoneId zone, Instant after) {
        List<CronField> order = List.of(
                CronField.MINUTE, CronField.HOUR, CronField.DAY_OF_MONTH, CronField.MONTH, CronField.DAY_OF_WEEK);
        List<BitSet> allowed = IntStream.range(0, 5)
                .mapToObj(i -> order.get(i).expand(fields.get(i)))
                .toList();
        boolean either = !fields.get(2).equals("*") && !fields.get(4).equals("*");
        LocalDate first = LocalDate.ofInstant(after, zone).minusDays(1);
        return first.datesUntil(first.plusYears(30))
                .filter(day -> {
                    boolean date = allowed.get(2).get(day.getDayOfMonth());
                    boolean weekday = allowed.get(4).get(day.getDayOfWeek().getValue() % 7);
                    return allowed.get(3).get(day.getMonthValue()) && (either ? date || weekday : date && weekday);
                })
                .limit(10)
                .flatMap(day -> allowed.get(1).stream()
                        .boxed()
                        .flatMap(hour -> allowed.get(0).stream()
                                .mapToObj(minute ->
                                        day.atTime(hour, minute).atZone(zone).toInstant())))
                .filter(after::isBefore)
                .distinct()
                .sorted()
                .limit(6)
                .map(Instant::toString)
                .toList();
    }
}
