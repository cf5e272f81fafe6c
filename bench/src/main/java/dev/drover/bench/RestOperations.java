package dev.drover.bench;

import com.google.common.collect.ImmutableMap;
import com.google.gson.JsonParser;
import dev.drover.client.Connection;
import dev.drover.resources.Paths;
import dev.drover.v1.ManagedInstance;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;

/** Every method of the Compute Engine API. Bodies have ' for ", and # for the run. */
record RestOperations(Timings timings, Web web, Connection server) {
    private static final String PROJECT = "/compute/v1/projects/default/";
    private static final String REGION = "regions/us-central1/";
    private static final String ZONE = "zones/us-central1-a/";

    /** Each may refer to those before it. */
    private static final Map<String, String> RESOURCES = ImmutableMap.<String, String>builder()
            .put("global/networks", "'autoCreateSubnetworks': false")
            .put(REGION + "subnetworks", "'network': 'r#'")
            .put("global/firewalls", "'network': 'r#'")
            .put("global/httpHealthChecks", "'port': 80")
            .put("global/httpsHealthChecks", "'port': 443")
            .put(REGION + "targetPools", "'sessionAffinity': 'NONE'")
            .put("global/instanceTemplates", "'properties': {'machineType': 'e2-medium'}")
            .put("global/healthChecks", "'type': 'TCP', 'tcpHealthCheck': {}")
            .put(REGION + "resourcePolicies", "'groupPlacementPolicy': {'collocation': 'COLLOCATED'}")
            .put(
                    ZONE + "reservations",
                    "'specificReservation': {'count': 1, 'instanceProperties': {'machineType': 'e2-medium'}}")
            .put(
                    REGION + "instanceGroupManagers",
                    "'instanceTemplate': 'r#', 'baseInstanceName': 'r', 'targetSize': 20")
            .put(
                    REGION + "autoscalers",
                    "'target': 'r#', 'autoscalingPolicy': {'maxNumReplicas': 30, 'cpuUtilization': {}}")
            .put("global/backendServices", "'backends': [{'group': 'regions/us-central1/instanceGroups/r#'}]")
            .buildOrThrow();

    void time() throws Exception {
        for (Map.Entry<String, String> kind : RESOURCES.entrySet()) {
            standardMethods(kind.getKey(), kind.getValue());
        }
        time("reservations POST resize", "POST", ZONE + "reservations/r#/resize", "{'specificSkuCount': 2}");
        time(
                "subnetworks POST setPrivateIpGoogleAccess",
                "POST",
                REGION + "subnetworks/r#/setPrivateIpGoogleAccess",
                "{'privateIpGoogleAccess': true}");
        for (String path : List.copyOf(RESOURCES.keySet()).reversed()) {
            time(Paths.name(path) + " delete", "DELETE", path + "/r#", "");
        }
        groupMethods();
        reads();
    }

    private void time(String method, String verb, String path, String body) throws Exception {
        time(method, verb, run -> path.replace("#", "" + run), run -> body.replace("#", "" + run));
    }

    private void time(String method, String verb, IntFunction<String> path, IntFunction<String> body) throws Exception {
        timings.time(
                "rest " + method,
                run -> web.call(verb, PROJECT + path.apply(run), body.apply(run).replace('\'', '"')));
    }

    private void standardMethods(String path, String members) throws Exception {
        String collection = Paths.name(path);
        String body = "{'name': 'r#', " + members + "}";
        time(collection + " insert", "POST", path, body);
        time(collection + " get", "GET", path + "/r#", "");
        time(collection + " list", "GET", path, "");
        if (!Set.of("instanceTemplates", "resourcePolicies").contains(collection)) {
            String target = path + (collection.equals("autoscalers") ? "?autoscaler=r#" : "/r#");
            time(
                    collection + " patch",
                    "PATCH",
                    target,
                    collection.equals("instanceGroupManagers") || collection.equals("reservations")
                            ? body
                            : "{'description': 'd'}");
            time(collection + " update", "PUT", target, body);
        }
    }

    private void groupMethods() throws Exception {
        List<ManagedInstance> members = server.instancesOf(LargeFleet.plainGroup(server, "rest", "us-central1-a"));
        String group = ZONE + "instanceGroupManagers/rest/";
        for (String verb :
                List.of("recreate", "applyUpdatesTo", "stop", "start", "suspend", "resume", "abandon", "delete")) {
            String method = verb + "Instances";
            int first = verb.equals("delete") ? Timings.RUNS : 0;
            time(
                    "instanceGroupManagers POST " + method,
                    "POST",
                    _ -> group + method,
                    run -> "{'instances': ['" + members.get(first + run).getInstance() + "']}");
        }
        time(
                "instances get",
                "GET",
                run -> ZONE + "instances/" + members.get(10 + run).getName(),
                _ -> "");
        time(
                "instances delete",
                "DELETE",
                run -> ZONE + "instances/" + members.get(10 + run).getName(),
                _ -> "");
        time("instanceGroupManagers POST resize", "POST", run -> group + "resize?size=" + (20 + run % 2 * 20), _ -> "");
        String config = "{'perInstanceConfigs': [{'name': 'n#', 'preservedState': {'metadata': {'k': 'VALUE'}}}]}";
        for (Map.Entry<String, String> call : ImmutableMap.of(
                        "listManagedInstances", "",
                        "setInstanceTemplate", "{'instanceTemplate': 't'}",
                        "setTargetPools", "{'targetPools': []}",
                        "createInstances", "{'instances': [{'name': 'n#'}]}",
                        "updatePerInstanceConfigs", config,
                        "patchPerInstanceConfigs", config.replace("VALUE", "other"),
                        "listPerInstanceConfigs", "",
                        "deletePerInstanceConfigs", "{'names': ['n#']}")
                .entrySet()) {
            time("instanceGroupManagers POST " + call.getKey(), "POST", group + call.getKey(), call.getValue());
        }
        time("instanceGroupManagers GET listErrors", "GET", group + "listErrors", "");
        time("instanceGroups POST listInstances", "POST", ZONE + "instanceGroups/rest/listInstances", "{}");
        time(
                "instanceGroups POST setNamedPorts",
                "POST",
                ZONE + "instanceGroups/rest/setNamedPorts",
                "{'namedPorts': [{'name': 'http', 'port': 808#}]}");
    }

    private void reads() throws Exception {
        String operation = ZONE + "operations/"
                + JsonParser.parseString(
                                web.call("POST", PROJECT + ZONE + "instanceGroupManagers/rest/resize?size=20", ""))
                        .getAsJsonObject()
                        .get("name")
                        .getAsString();
        time("operations POST wait", "POST", operation + "/wait", "");
        for (Map.Entry<String, String> read : ImmutableMap.<String, String>builder()
                .put("operations get", operation)
                .put("operations list", ZONE + "operations")
                .put("autoscalers list, by name", REGION + "autoscalers?filter=name%3Dg9")
                .put("autoscalers list, by another field", REGION + "autoscalers?filter=status%3DERROR")
                .put("instanceGroupManagers list, aggregated", "aggregated/instanceGroupManagers")
                .put("instanceGroups get", REGION + "instanceGroups/g0")
                .put("instanceGroups list", REGION + "instanceGroups")
                .put("instances list", ZONE + "instances")
                .put("images get", "../debian-cloud/global/images/debian-12-bookworm-v20260101")
                .put("images GET getFromFamily", "../debian-cloud/global/images/family/debian-12")
                .put("regions get", "regions/us-central1")
                .put("regions list", "regions")
                .put("zones get", "zones/us-central1-a")
                .put("zones list", "zones")
                .put("routes list", "global/routes")
                .buildOrThrow()
                .entrySet()) {
            time(read.getKey(), "GET", read.getValue(), "");
        }
    }
}
