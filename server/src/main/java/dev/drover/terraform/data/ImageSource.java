package dev.drover.terraform.data;

import dev.drover.client.ClientException;
import dev.drover.hcl.Member;
import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType.Primitive;
import dev.drover.resources.ImageNames;
import java.util.List;
import java.util.Map;

final class ImageSource implements Source {
    @Override
    public String typeName() {
        return "drover_compute_image";
    }

    @Override
    public String summary() {
        return "A link for a template's `source_image`. Drover boots no image, so any name or family is found.";
    }

    @Override
    public List<Attribute> attributes() {
        return List.of(
                Attribute.input("name", "Set this or `family`."),
                Attribute.input("family", "Set this or `name`."),
                Attribute.inherited("project"),
                new Attribute(Member.local("most_recent", Member.Mode.OPTIONAL, Primitive.BOOL), "Without effect."),
                Attribute.output("id", Primitive.STRING, "Its path."),
                Attribute.output("self_link", Primitive.STRING, "The same as `id`."));
    }

    @Override
    public Map<String, ?> read(Value config, Reader reader) {
        String family = config.get("family").textOrEmpty();
        if (family.isEmpty() == config.get("name").textOrEmpty().isEmpty()) {
            throw new ClientException("Set exactly one of name and family.");
        }
        String name = family.isEmpty() ? config.get("name").textOrEmpty() : ImageNames.latest(family);
        String path = "projects/" + reader.location("project") + "/global/images/" + name;
        return Map.of("name", name, "project", reader.location("project"), "id", path, "self_link", path);
    }
}
