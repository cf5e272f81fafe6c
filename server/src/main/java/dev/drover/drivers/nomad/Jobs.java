package dev.drover.drivers.nomad;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.drover.control.ports.Driver;
import dev.drover.drivers.Conventions;
import dev.drover.engine.group.Instances;
import dev.drover.resources.InstanceVariables;
import dev.drover.resources.Paths;
import dev.drover.resources.TemplateRules;
import dev.drover.resources.ZoneSettings;
import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.NomadSettings;
import dev.drover.v1.ZoneRestrictions;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The job that is one run. Nomad never restarts or moves it, since that is the group's business. */
final class Jobs {
    static final String TASK = "instance";

    static final ZoneRestrictions RESTRICTIONS = ZoneRestrictions.newBuilder()
            .putRefusedSettings(ZoneSettings.CPU_CORES, "Nomad shares CPU out, and does not cap it. Write cpu_mhz")
            .build();
    private static final String PORT = "port";

    private final String prefix;

    /** An id starts with a digest of the store's id and the zone's name, which is how a job is known to be this zone's. */
    Jobs(String storeId, String zone) {
        prefix = "drover-"
                + Hashing.sha256()
                        .hashString(storeId + " " + zone, UTF_8)
                        .toString()
                        .substring(0, 12) + "-";
    }

    String prefix() {
        return prefix;
    }

    String id(Driver.Run run) {
        return prefix + Paths.name(run.path()) + "-" + Long.toString(run.id(), Character.MAX_RADIX) + "-"
                + run.incarnation();
    }

    static Driver.Run run(Tree job) {
        Tree meta = job.at("Meta");
        return new Driver.Run(
                meta.text("drover_group"),
                meta.text("drover_path"),
                Long.parseLong(meta.text("drover_id")),
                Integer.parseInt(meta.text("drover_incarnation")));
    }

    /** Where a job may read without a policy. */
    static String variablePath(String job) {
        return "nomad/jobs/" + job;
    }

    static boolean readsVariable(Tree job) {
        return job.parts("TaskGroups").getFirst().parts("Tasks").getFirst().parts("Templates").stream()
                .anyMatch(file -> file.text("Envvars").equals("true"));
    }

    /** Nomad would replace {@code ${…}} in a job's own variables. */
    static boolean wouldBeExpanded(String value) {
        return value.contains("${");
    }

    /** @param readsVariable whether some of its environment is in a Nomad variable */
    Map<String, Object> describe(Driver.Launch launch, Map<String, String> credentials, boolean readsVariable) {
        Driver.Run run = launch.run();
        NomadSettings nomad = launch.zone().getNomad();
        return Map.of(
                "ID",
                id(run),
                "Type",
                "batch",
                "NodePool",
                nomad.getNodePool(),
                "Datacenters",
                List.of(nomad.getDatacenter().isEmpty() ? "*" : nomad.getDatacenter()),
                "Meta",
                Map.of(
                        "drover_group",
                        run.group(),
                        "drover_path",
                        run.path(),
                        "drover_id",
                        Long.toString(run.id()),
                        "drover_incarnation",
                        Integer.toString(run.incarnation())),
                "TaskGroups",
                List.of(Map.of(
                        "Name", TASK,
                        "RestartPolicy", Map.of("Attempts", 0, "Mode", "fail"),
                        "ReschedulePolicy", Map.of("Attempts", 0, "Unlimited", false),
                        "Disconnect", Map.of("Replace", false),
                        "EphemeralDisk", Map.of("SizeMB", 20),
                        "Networks", List.of(Map.of("DynamicPorts", List.of(Map.of("Label", PORT)))),
                        "Tasks", List.of(task(launch, credentials, readsVariable)))));
    }

    private Map<String, Object> task(Driver.Launch launch, Map<String, String> credentials, boolean readsVariable) {
        InstanceProperties properties = launch.properties();
        boolean container = !properties.getContainerImage().isEmpty();
        Map<String, String> environment = new HashMap<>(credentials);
        environment.putAll(Conventions.variables(launch));
        environment.put(InstanceVariables.PORT, "${NOMAD_PORT_" + PORT + "}");
        List<Map<String, Object>> files = new ArrayList<>();
        // Only for metadata of the user's, since a file makes each start slower.
        if (!Instances.BUILT_IN_METADATA.containsAll(properties.getMetadataMap().keySet())) {
            environment.put(InstanceVariables.METADATA, "${NOMAD_TASK_DIR}/metadata.json");
            String json = Conventions.metadataFile(launch);
            files.add(Map.of(
                    "DestPath",
                    "local/metadata.json",
                    "ChangeMode",
                    "noop",
                    "EmbeddedTmpl",
                    "{{ base64Decode \"" + Base64.getEncoder().encodeToString(json.getBytes(UTF_8)) + "\" }}"));
        }
        if (readsVariable) {
            files.add(Map.of(
                    "DestPath",
                    "secrets/env",
                    "ChangeMode",
                    "noop",
                    "Envvars",
                    true,
                    "Perms",
                    "600",
                    "EmbeddedTmpl",
                    "{{ with nomadVar \"" + variablePath(id(launch.run()))
                            + "\" }}{{ range .Tuples }}{{ .K }}={{ .V | toJSON }}\n{{ end }}{{ end }}"));
        }
        environment.putAll(Maps.filterValues(properties.getEnvMap(), value -> !wouldBeExpanded(value)));
        InstanceResources resources = TemplateRules.resources(properties);
        return Map.of(
                "Name",
                TASK,
                "Driver",
                container ? "docker" : launch.zone().getNomad().getTaskDriver(),
                "User",
                launch.zone().hasRunAs() ? launch.zone().getRunAs() : container ? "" : "nobody",
                "Config",
                config(properties),
                "Env",
                environment,
                "Templates",
                files,
                "KillSignal",
                "SIGTERM",
                "LogConfig",
                Map.of("MaxFiles", 2, "MaxFileSizeMB", 4),
                "Resources",
                Map.of("CPU", resources.getCpuMhz(), "MemoryMB", resources.getMemoryMb()));
    }

    private static Map<String, Object> config(InstanceProperties properties) {
        Map<String, Object> config = new HashMap<>();
        List<String> command =
                properties.getCommandList().stream().map(Jobs::literal).toList();
        if (!properties.getContainerImage().isEmpty()) {
            config.putAll(Map.of("image", literal(properties.getContainerImage()), "ports", List.of(PORT)));
            if (!command.isEmpty()) {
                config.put("entrypoint", command);
            }
        } else {
            config.putAll(Map.of("command", command.getFirst(), "args", command.subList(1, command.size())));
        }
        if (!properties.getWorkingDir().isEmpty()) {
            config.put("work_dir", literal(properties.getWorkingDir()));
        }
        return config;
    }

    /** A client reads each text of a task's config as an HCL template. */
    private static String literal(String text) {
        return text.replace("${", "$${").replace("%{", "%%{");
    }
}
