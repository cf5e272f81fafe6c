package dev.drover.terraform.data;

import dev.drover.client.ClientException;
import dev.drover.hcl.Value;
import dev.drover.hcl.ValueType;
import dev.drover.hcl.ValueType.Primitive;
import dev.drover.resources.FieldPath;
import dev.drover.resources.Problem;
import dev.drover.resources.ZoneRules;
import dev.drover.v1.Zone;
import java.util.List;
import java.util.Map;
import java.util.Set;

final class ZonesSource implements Source {
    @Override
    public String typeName() {
        return "drover_compute_zones";
    }

    @Override
    public String summary() {
        return "The zones of a region.";
    }

    @Override
    public List<Attribute> attributes() {
        return List.of(
                Attribute.input("project", "Without effect, since projects share their zones."),
                Attribute.input("region", "By default the provider's, or with none every region."),
                Attribute.input("status", "`UP` or `DOWN`, to list only those."),
                Attribute.output("id", Primitive.STRING, "The region's path."),
                Attribute.output("names", new ValueType.ListOf(Primitive.STRING), "In order."));
    }

    @Override
    public Map<String, ?> read(Value config, Reader reader) {
        String region = reader.location("region");
        String status = config.get("status").textOrEmpty();
        if (!Set.of("", "UP", "DOWN").contains(status)) {
            throw new ClientException(
                    Problem.of(FieldPath.ROOT, status, "Write UP or DOWN.").describe("status"));
        }
        List<Zone> zones = reader
                .call(server -> server.resources(Zone.getDefaultInstance()).list("", ""))
                .stream()
                .filter(zone -> region.isEmpty() || zone.getRegion().equals(region))
                .toList();
        if (zones.isEmpty()) {
            throw new ClientException(
                    "No zone is in the region '" + region + "'. `drover zones list` shows those that exist.");
        }
        return Map.of(
                "project",
                reader.location("project"),
                "region",
                region,
                "id",
                "regions/" + region,
                "names",
                zones.stream()
                        .filter(zone -> status.isEmpty() || ZoneRules.isUp(zone) != status.equals("DOWN"))
                        .map(Zone::getName)
                        .toList());
    }
}
