package dev.drover.hcl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.drover.resources.Fields;
import dev.drover.resources.Ranges;
import dev.drover.v1.FieldRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Pins the HCL schema by way of its reference page. After a deliberate change, run it with {@code -Drewrite}. */
class ReferencePageTest {
    private static final Path PAGE = Path.of("../docs/resources.md");
    private static final Map<String, String> LOCAL_NOTES = Map.of(
            "timeouts",
            "How long to wait for the server, such as `90s`: 15 minutes by default.",
            "wait_for_instances",
            "Return from a create or an update only when the group is stable.",
            "name_prefix",
            "In place of `name`: the start of a name that is made unique.",
            "instance_group",
            "The same as `id`, for a backend service.",
            "self_link",
            "The same as `id`.");

    private final Map<String, String> comments = new HashMap<>();

    @Test
    void thePageMatchesTheSchema() throws IOException {
        readComments();
        StringBuilder page = new StringBuilder("""
                # Terraform resources

                Generated from the API's definitions. *Stored only* marks what Drover keeps and returns but does not act on.
                *Replaces* marks what forces a new resource. A dot stands for a nested block.
                """);
        for (HclResource<?> type : HclResources.ALL) {
            page.append("\n## %s\n\n%s\n\n| Name | Type | Use | Meaning |\n|---|---|---|---|\n"
                    .formatted(
                            type.typeName(),
                            comments.get(type.kind()
                                    .prototype()
                                    .getDescriptorForType()
                                    .getFullName())));
            rows(type.schema(), "", page);
        }
        if (System.getProperty("rewrite") != null) {
            Files.writeString(PAGE, page);
        }
        assertThat(PAGE).content(UTF_8).isEqualTo(page.toString());
    }

    private void rows(Block block, String prefix, StringBuilder page) {
        for (Member member : block.members()) {
            String type = member.isBlock() ? blockType(member) : typeName(member.type());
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

    private static String typeName(ValueType type) {
        return switch (type) {
            case ValueType.Primitive primitive -> Ascii.toLowerCase(primitive.name());
            case ValueType.ListOf(ValueType element) -> "list(" + typeName(element) + ")";
            case ValueType.SetOf(ValueType element) -> "set(" + typeName(element) + ")";
            case ValueType.MapOf(ValueType element) -> "map(" + typeName(element) + ")";
            case ValueType.ObjectOf _ -> "object";
        };
    }

    private static String use(Member member) {
        FieldRules rules = member.rules();
        String use = switch (member.mode()) {
            case REQUIRED -> "required";
            case OPTIONAL -> "optional";
            case COMPUTED -> "output";
            case DEFAULTED ->
                rules.getFallback().isEmpty() ? "optional, kept if removed" : "default `" + rules.getFallback() + "`";
        };
        return use + (rules.getImmutable() ? ", replaces" : "") + (rules.getStoredOnly() ? ", stored only" : "");
    }

    private String meaning(Member member) {
        if (member.isLocal() || LOCAL_NOTES.containsKey(member.name())) {
            return LOCAL_NOTES.getOrDefault(member.name(), "");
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
