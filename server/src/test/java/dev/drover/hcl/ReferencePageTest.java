package dev.drover.hcl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.drover.resources.Fields;
import dev.drover.resources.Ranges;
import dev.drover.terraform.DroverPlugin;
import dev.drover.terraform.data.Source;
import dev.drover.v1.FieldRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Pins the HCL schema by way of its reference pages, which are laid out as a registry wants them. After a deliberate change, run it with {@code -Drewrite}. */
class ReferencePageTest {
    private static final Path PAGES = Path.of("../docs/provider");
    private static final String TABLE = "| Name | Type | Use | Meaning |\n|---|---|---|---|\n";
    private static final Map<String, String> LOCAL_NOTES = Map.ofEntries(
            Map.entry("timeouts", "How long to wait for the server, such as `90s`: 15 minutes by default."),
            Map.entry(
                    "deletion_policy",
                    "`DELETE` by default. `PREVENT` refuses a deletion, and `ABANDON` only forgets the resource."),
            Map.entry("wait_for_instances", "Return from a create or an update only when the group is stable."),
            Map.entry(
                    "wait_for_instances_status",
                    "`STABLE` by default. `UPDATED` also waits until each instance has its version and configs."),
            Map.entry("name_prefix", "In place of `name`: the start of a name that is made unique."),
            Map.entry("instance_group", "The same as `id`, for a backend service."),
            Map.entry("instance_group_manager_id", "A number that no other group has."),
            Map.entry("numeric_id", "A number that no other template has."),
            Map.entry("operation", "Always null."),
            Map.entry("self_link_unique", "The same as `id`."),
            Map.entry("self_link", "The same as `id`."));

    private final Map<String, String> comments = new HashMap<>();

    @Test
    void thePagesMatchTheSchema() throws IOException {
        readComments();
        Map<String, String> pages = new TreeMap<>();
        for (HclResource<?> type : HclResources.ALL) {
            StringBuilder table = new StringBuilder(TABLE);
            rows(type.schema(), "", table);
            String summary =
                    comments.get(type.kind().prototype().getDescriptorForType().getFullName());
            add(
                    pages,
                    "resources",
                    "Resource",
                    type.typeName(),
                    summary,
                    (type.kind().isUpdatable() ? "" : "Any change replaces it.\n\n") + table);
        }
        for (Source source : Source.ALL) {
            StringBuilder table = new StringBuilder(TABLE);
            source.attributes().forEach(attribute -> {
                Member member = attribute.member();
                table.append("| `%s` | %s | %s | %s |\n"
                        .formatted(
                                member.name(),
                                typeName(member.type(), true),
                                member.mode() == Member.Mode.COMPUTED ? "output" : "optional",
                                attribute.meaning()));
            });
            add(pages, "data-sources", "Data Source", source.typeName(), source.summary(), table.toString());
        }
        new DroverPlugin(Map.of())
                .functions()
                .forEach((name, function) -> add(
                        pages,
                        "functions",
                        "Function",
                        name,
                        function.summary(),
                        "```text\n%s(%s) %s\n```\n"
                                .formatted(
                                        name,
                                        function.parameters().stream()
                                                .map(each -> each.name() + " " + typeName(each.type(), true))
                                                .collect(joining(", ")),
                                        typeName(function.result(), true))));
        pages.put(
                "index.md",
                """
        ---
        page_title: "Drover Provider"
        ---

        # Drover Provider

        [The Terraform provider](../terraform.md) covers installing, settings and import. These pages are generated from the schema.
        *Stored only* marks what Drover keeps and returns but does not act on, with all that is inside it. *Replaces* marks what
        forces a new resource. A dot stands for a nested block.

        """
                        + pages.keySet().stream()
                                .map(file -> "- [" + file.replace(".md", "") + "](" + file + ")\n")
                                .collect(joining()));
        for (Map.Entry<String, String> page : pages.entrySet()) {
            Path file = PAGES.resolve(page.getKey());
            if (System.getProperty("rewrite") != null) {
                Files.createDirectories(file.getParent());
                Files.writeString(file, page.getValue());
            }
            assertThat(file).content(UTF_8).isEqualTo(page.getValue());
        }
    }

    private static void add(
            Map<String, String> pages, String folder, String category, String name, String summary, String body) {
        pages.put(folder + "/" + name.replace("drover_", "") + ".md", """
        ---
        page_title: "%1$s %2$s - drover"
        description: |-
          %3$s
        ---

        # %1$s (%2$s)

        %3$s

        %4$s""".formatted(name, category, summary, body));
    }

    private void rows(Block block, String prefix, StringBuilder page) {
        for (Member member : block.members()) {
            String type = member.isBlock() ? blockType(member) : typeName(member.type(), false);
            page.append(
                    "| `%s` | %s | %s | %s |\n".formatted(prefix + member.name(), type, use(member), meaning(member)));
            member.nested().ifPresent(nested -> rows(nested, prefix + member.name() + ".", page));
        }
    }

    private static String blockType(Member member) {
        return member.type() instanceof ValueType.SetOf
                ? "set of blocks"
                : member.isLocal() || member.maxItems() == 1 ? "block" : "list of blocks";
    }

    private static String typeName(ValueType type, boolean spelledOut) {
        return switch (type) {
            case ValueType.Primitive primitive -> Ascii.toLowerCase(primitive.name());
            case ValueType.ListOf(ValueType element) -> "list(" + typeName(element, spelledOut) + ")";
            case ValueType.SetOf(ValueType element) -> "set(" + typeName(element, spelledOut) + ")";
            case ValueType.MapOf(ValueType element) -> "map(" + typeName(element, spelledOut) + ")";
            case ValueType.ObjectOf(Block block) ->
                spelledOut ? block.members().stream().map(Member::name).collect(joining(", ", "{", "}")) : "object";
        };
    }

    private static String use(Member member) {
        FieldRules rules = member.rules();
        String use = switch (member.mode()) {
            case REQUIRED -> "required";
            case OPTIONAL -> "optional";
            case COMPUTED -> "output";
            case DEFAULTED ->
                !rules.getFallback().isEmpty()
                        ? "default `" + rules.getFallback() + "`"
                        : rules.getKept() ? "optional, kept if removed" : "optional";
        };
        return use + (rules.getImmutable() ? ", replaces" : "") + (rules.getStoredOnly() ? ", stored only" : "");
    }

    private String meaning(Member member) {
        if (member.isLocal() || LOCAL_NOTES.containsKey(member.name())) {
            return LOCAL_NOTES.getOrDefault(member.name(), member.name().equals("region") ? "Without effect." : "");
        }
        FieldRules rules = member.rules();
        String limits = "";
        if (member.field().getJavaType() == FieldDescriptor.JavaType.ENUM) {
            limits = "One of `"
                    + String.join("`, `", Fields.choices(member.field().getEnumType())) + "`.";
        } else if (rules.hasMin() || rules.hasAbove()) {
            limits = "A number " + Ranges.describe(rules) + ".";
        } else if (rules.getMaxItems() > 0) {
            limits = "At most " + rules.getMaxItems() + ".";
        }
        return (comments.getOrDefault(member.field().getFullName(), "") + " " + limits).strip();
    }

    /** A source location's path is field numbers and indexes in descriptor.proto: 4 message, 3 nested, 2 field. */
    private void readComments() throws IOException {
        for (var file : DescriptorProtos.FileDescriptorSet.parseFrom(
                        Files.readAllBytes(Path.of("../proto/target/drover.binpb")))
                .getFileList()) {
            for (var location : file.getSourceCodeInfo().getLocationList()) {
                List<Integer> path = location.getPathList();
                if (location.hasLeadingComments() && path.size() >= 2 && path.getFirst() == 4) {
                    var message = file.getMessageType(path.get(1));
                    String name = file.getPackage() + "." + message.getName();
                    for (int i = 2; i + 1 < path.size(); i += 2) {
                        if (path.get(i) == 3) {
                            message = message.getNestedType(path.get(i + 1));
                            name += "." + message.getName();
                        } else {
                            name += path.get(i) == 2 && path.size() == i + 2
                                    ? "." + message.getField(path.get(i + 1)).getName()
                                    : ".other";
                            break;
                        }
                    }
                    comments.put(name, location.getLeadingComments().strip().replaceAll("\\s+", " "));
                }
            }
        }
    }
}
