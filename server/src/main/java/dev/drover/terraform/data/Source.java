package dev.drover.terraform.data;

import dev.drover.client.ClientException;
import dev.drover.client.Connection;
import dev.drover.hcl.Block;
import dev.drover.hcl.Member;
import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType;
import dev.drover.resources.Paths;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** What one data source is called, takes and gives. */
public interface Source {
    /** Its attributes, each with what it means. */
    record Attribute(Member member, String meaning) {
        static Attribute input(String name, String meaning) {
            return new Attribute(Member.local(name, Member.Mode.DEFAULTED, ValueType.Primitive.STRING), meaning);
        }

        static Attribute output(String name, ValueType type, String meaning) {
            return new Attribute(Member.local(name, Member.Mode.COMPUTED, type), meaning);
        }

        static Attribute inherited(String part) {
            return input(part, "By default the provider's.");
        }

        static ValueType object(Attribute... attributes) {
            return block(List.of(attributes)).type();
        }

        public static Block block(List<Attribute> attributes) {
            return new Block(attributes.stream().map(Attribute::member).toList());
        }
    }

    /** What a data source may ask of its provider. */
    interface Reader {
        /** From the configuration, or else the provider's settings. Empty if neither has it. */
        String location(String part);

        <T> T call(Function<Connection, T> work);
    }

    List<Source> ALL = List.of(
            new ZonesSource(),
            new ImageSource(),
            new GroupSource("zone"),
            new GroupSource("region"),
            new AutoscalerSource("zone"),
            new AutoscalerSource("region"));

    String typeName();

    String summary();

    List<Attribute> attributes();

    /**
     * Returns plain values by attribute name. What the configuration sets wins over them.
     *
     * @throws ClientException if the configuration names nothing that exists
     */
    Map<String, ?> read(Value config, Reader reader);

    /** The path of a resource that is given by its name or its link. */
    static String path(Value config, Reader reader, String scope, String collection) {
        String given =
                config.get("self_link").textOrEmpty() + config.get("name").textOrEmpty();
        if (given.contains("projects/")) {
            return Paths.ofManager(Paths.ofLink(given));
        }
        if (given.isEmpty() || reader.location(scope).isEmpty()) {
            throw new ClientException("Set self_link; or set name, and " + scope + " here or in the provider block.");
        }
        return "projects/%s/%ss/%s/%s/%s"
                .formatted(reader.location("project"), scope, reader.location(scope), collection, given);
    }
}
