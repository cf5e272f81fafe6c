package dev.drover.http;

import com.google.common.collect.ImmutableMap;
import dev.drover.control.Publications;
import dev.drover.resources.Endpoints;
import dev.drover.v1.BackendService;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Healthy instances, in the forms that Prometheus's HTTP service discovery and Traefik's HTTP provider read. */
final class Discovery {
    private Discovery() {}

    static Reply prometheus(List<Publications.Member> members) {
        return Reply.json(members.stream()
                .map(member -> Map.of(
                        "targets", List.of(address(member)),
                        "labels",
                                Map.of(
                                        "drover_project",
                                        member.project(),
                                        "drover_group",
                                        member.group(),
                                        "drover_zone",
                                        member.zone(),
                                        "drover_instance",
                                        member.name())))
                .toList());
    }

    /** In a fixed order, since Traefik reloads whenever the text differs. It refuses an empty section. */
    static Reply traefik(List<Publications.Service> published) {
        Map<String, Map<String, Object>> http = new TreeMap<>();
        for (Publications.Service service : published) {
            BackendService definition = service.definition();
            String name = definition.getTraefikName();
            List<Map<String, String>> servers = service.members().stream()
                    .map(member -> Map.of("url", "http://" + address(member)))
                    .toList();
            http.computeIfAbsent("services", _ -> new TreeMap<>())
                    .put(name, Map.of("loadBalancer", ImmutableMap.of("passHostHeader", true, "servers", servers)));
            if (!definition.getTraefikRule().isEmpty()) {
                http.computeIfAbsent("routers", _ -> new TreeMap<>())
                        .put(name, ImmutableMap.of("rule", definition.getTraefikRule(), "service", name));
            }
        }
        return Reply.json(http.isEmpty() ? Map.of() : Map.of("http", http));
    }

    private static String address(Publications.Member member) {
        return Endpoints.address(member.endpoint());
    }
}
