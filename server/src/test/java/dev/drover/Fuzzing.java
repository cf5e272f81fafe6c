package dev.drover;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import dev.drover.compute.DecoderTargets;
import dev.drover.hcl.Block;
import dev.drover.hcl.Complaint;
import dev.drover.hcl.Member;
import dev.drover.hcl.Missing;
import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType;
import dev.drover.schedule.ScheduleException;
import dev.drover.schedule.Starts;
import dev.drover.terraform.DroverPlugin;
import dev.drover.terraform.protocol.Plugin;
import dev.drover.terraform.protocol.WireTrip;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What Jazzer calls. The first byte chooses the decoder, and the rest is its input. */
public final class Fuzzing {
    private static final Instant NOW = Instant.parse("2027-03-13T00:00:00Z");

    static final List<List<String>> SEEDS = List.of(
            List.of("0 7 * * Mon-Fri", "*/5 1-3,22 29 Feb 7 2028-2036/4"),
            List.of("(name eq web-.*) AND NOT size>2 OR labels.a:* on != \"x\""),
            List.of(
                    "--b\r\nContent-Type: application/http\r\nContent-ID: <1>\r\n\r\nPOST /compute/v1/projects/p/zones/z/autoscalers?a=%20 HTTP/1.1\r\nA: b\r\n\r\n{\"name\": [1.5]}\r\n--b--\r\n"),
            List.of("a Terraform configuration is made from any bytes at all"));

    private Fuzzing() {}

    public static void fuzzerTestOneInput(FuzzedDataProvider data) {
        byte[] decoder = data.consumeBytes(1);
        switch (decoder.length == 0 ? 0 : Math.floorMod(decoder[0], SEEDS.size())) {
            case 0 -> cron(new String(data.consumeRemainingAsBytes(), UTF_8));
            case 1 -> DecoderTargets.filter(new String(data.consumeRemainingAsBytes(), UTF_8));
            case 2 -> DecoderTargets.batch(data.consumeRemainingAsBytes());
            default -> terraform(data);
        }
    }

    private static void cron(String text) {
        try {
            var _ = Starts.parse(text, "America/New_York").after(NOW).limit(2).toList();
        } catch (ScheduleException _) {
            // Refused, as it may be.
        }
    }

    /** Terraform sends only values of the schema's types, so those are what is made. */
    private static void terraform(FuzzedDataProvider data) {
        try (DroverPlugin plugin = new DroverPlugin(Map.of("DROVER_ZONE", "r-a"))) {
            Plugin.ResourceType type =
                    data.pickValue(List.copyOf(plugin.resources().values()));
            Value config = WireTrip.of(block(type.schema(), data), type.schema().type());
            if (type.validate(config).stream().noneMatch(Complaint::isError)) {
                var _ = type.plan(Missing.NULL, config);
            }
        }
    }

    private static Value block(Block block, FuzzedDataProvider data) {
        return block.build(member -> member.mode() == Member.Mode.COMPUTED
                        || (member.mode() != Member.Mode.REQUIRED && !data.consumeBoolean())
                ? member.absent()
                : value(member.type(), data));
    }

    private static Value value(ValueType type, FuzzedDataProvider data) {
        int oddity = data.consumeInt(0, 15);
        if (oddity >= 14) {
            return oddity == 14 || type instanceof ValueType.ObjectOf
                    ? (type instanceof ValueType.ObjectOf(Block block) ? block(block, data) : Missing.NULL)
                    : Missing.UNKNOWN;
        }
        return switch (type) {
            case ValueType.Primitive.BOOL -> new Value.Bool(data.consumeBoolean());
            case ValueType.Primitive.STRING -> new Value.Text(oddity < 4 ? "a" : data.consumeString(40));
            case ValueType.Primitive.NUMBER ->
                new Value.Num(new BigDecimal(
                        BigInteger.valueOf(oddity < 8 ? data.consumeByte() : data.consumeLong()),
                        oddity < 11 ? 0 : data.consumeInt(-400, 400)));
            case ValueType.ListOf(ValueType element) -> new Value.Seq(elements(element, data));
            case ValueType.SetOf(ValueType element) -> new Value.Seq(elements(element, data));
            case ValueType.MapOf(ValueType element) ->
                new Value.Obj(Map.of(data.consumeString(20), value(element, data)));
            case ValueType.ObjectOf(Block block) -> block(block, data);
        };
    }

    private static List<Value> elements(ValueType element, FuzzedDataProvider data) {
        return Stream.generate(() -> value(element, data))
                .limit(data.consumeInt(1, 2))
                .toList();
    }
}
