package dev.drover.resources;

import com.google.common.collect.ImmutableMap;
import dev.drover.v1.NomadSettings;
import dev.drover.v1.RemoteSettings;
import dev.drover.v1.Zone;
import dev.drover.v1.ZoneOrBuilder;
import dev.drover.v1.ZoneRestrictions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

public final class ZoneRules implements Kind.Rules<Zone> {
    private static final int LOST_AFTER_SEC = 300;
    private static final Pattern USER = Pattern.compile("\\w[\\w.-]{0,31}");

    /** A process zone that names no server belongs to this one. */
    public static Zone withHost(Zone zone, boolean runsAnything, String host) {
        return runsAnything && zone.getDriver() == Zone.Driver.PROCESS && !zone.hasHost()
                ? zone.toBuilder().setHost(host).build()
                : zone;
    }

    public static Zone.State state(Zone zone) {
        if (zone.getForgotten()) {
            return Zone.State.FORGOTTEN;
        }
        if (zone.getUnreachable()) {
            return zone.getLost() ? Zone.State.LOST : Zone.State.UNREACHABLE;
        }
        if (zone.getDown()) {
            return Zone.State.DOWN;
        }
        return zone.getDraining() ? Zone.State.DRAINING : Zone.State.UP;
    }

    /** Whether new instances go elsewhere, whatever their group's shape. A zone that is only down is left to the shape. */
    public static boolean isAvoided(Zone zone) {
        return zone.getUnreachable() || zone.getDraining() || zone.getForgotten();
    }

    /** Whether it answers and instances can run there, even if it is draining. */
    public static boolean isUp(ZoneOrBuilder zone) {
        return !zone.getDown() && !zone.getUnreachable();
    }

    public static boolean isClosed(Zone zone) {
        return zone.getDown() || isAvoided(zone);
    }

    /** In milliseconds since 1970, or 0 if it has always been in touch. */
    public static long contactChangedAt(Zone zone) {
        return zone.getContactChangedAt().isEmpty()
                ? 0
                : Instant.parse(zone.getContactChangedAt()).toEpochMilli();
    }

    public static long lostAfterMillis(Zone zone) {
        return (zone.hasLostAfterSec() ? zone.getLostAfterSec() : LOST_AFTER_SEC) * 1000L;
    }

    /** A zone that has returned after all is no longer forgotten. */
    public static Zone settled(Zone.Builder zone) {
        return zone.setForgotten(zone.getForgotten() && !isUp(zone)).build();
    }

    /** What its driver cannot do or guarantee, beyond what no zone of its kind does. */
    public static List<String> caveats(Zone zone) {
        ZoneRestrictions restrictions = zone.getRestrictions();
        List<String> caveats = new ArrayList<>(restrictions.getCaveatsList());
        if (!restrictions.getOnlyUser().isEmpty()) {
            caveats.add("Instances run as '" + restrictions.getOnlyUser()
                    + "', and can read each other's files and the token of their server or agent."
                    + (zone.hasRunAs() ? "" : " Only an admin of every project may choose what runs."));
        }
        return caveats;
    }

    /** Why a project cannot use some zones, and the command that mends it. */
    public static String refusal(String project, List<String> zones) {
        return "The project '%s' may not use the %s '%s'. Have an admin run `drover zones allow %s --project %s`, or add it to the `projects` of a drover_zone."
                .formatted(
                        project,
                        zones.size() == 1 ? "zone" : "zones",
                        String.join("', '", zones),
                        String.join(" ", zones),
                        project);
    }

    public static boolean admits(Zone zone, boolean runsAnything, String project) {
        return zone.getProjectsCount() == 0
                ? !runsAnything || project.equals(Paths.DEFAULT_PROJECT)
                : zone.getProjectsList().contains(project)
                        || zone.getProjectsList().contains(Paths.EVERY_PROJECT);
    }

    private static void checkBlock(Zone zone, String block, boolean present, Zone.Driver driver, Problems problems) {
        if (problems.known(FieldPath.of("driver"), FieldPath.of(block)) && present != (zone.getDriver() == driver)) {
            problems.add(
                    FieldPath.of("driver"),
                    zone.hasDriver() ? zone.getDriver() : null,
                    "The driver " + driver + " and the block `" + block + "` go together. Give both or neither.");
        }
    }

    private static void checkConnection(Zone zone, Problems problems) {
        checkBlock(zone, "nomad", zone.hasNomad(), Zone.Driver.NOMAD, problems);
        checkBlock(zone, "remote", zone.hasRemote(), Zone.Driver.REMOTE, problems);
        NomadSettings nomad = zone.getNomad();
        RemoteSettings remote = zone.getRemote();
        if (nomad.hasAddress() && !nomad.getAddress().matches("https?://[\\w.:\\[\\]-]+(/[\\w./-]*)?")) {
            problems.add(
                    FieldPath.of("nomad.address"),
                    nomad.getAddress(),
                    "Write a URL such as https://nomad.example:4646.");
        }
        if (nomad.hasTaskDriver() && !Set.of("raw_exec", "exec").contains(nomad.getTaskDriver())) {
            problems.add(FieldPath.of("nomad.task_driver"), nomad.getTaskDriver(), "Write raw_exec or exec.");
        }
        if (nomad.getDatacenter().contains("*")) {
            problems.add(
                    FieldPath.of("nomad.datacenter"),
                    nomad.getDatacenter(),
                    "Name one datacenter, or leave it out for any.");
        }
        if (remote.hasEndpoint() && !remote.getEndpoint().matches("([\\w.-]+|\\[[\\w:]+]):\\d{1,5}")) {
            problems.add(
                    FieldPath.of("remote.endpoint"),
                    remote.getEndpoint(),
                    "Write HOST:PORT, such as worker-1.example:8472.");
        }
        ImmutableMap.of(
                        "nomad.token_file",
                        nomad.getTokenFile(),
                        "nomad.ca_file",
                        nomad.getCaFile(),
                        "nomad.identity_file",
                        nomad.getIdentityFile(),
                        "remote.token_file",
                        remote.getTokenFile(),
                        "remote.ca_file",
                        remote.getCaFile())
                .forEach((field, file) -> {
                    if (!file.isEmpty() && !TemplateRules.isAbsolutePath(file)) {
                        problems.add(FieldPath.of(field), file, "Write an absolute path on the server's machine.");
                    }
                });
    }

    @Override
    public void check(Zone zone, Problems problems) {
        checkConnection(zone, problems);
        zone.getProjectsList().stream()
                .filter(project -> !project.equals(Paths.EVERY_PROJECT) && !Paths.isName(project))
                .forEach(project ->
                        problems.add(FieldPath.of("projects"), project, "Name a project, or write * for all."));
        if (zone.hasRunAs() && !USER.matcher(zone.getRunAs()).matches()) {
            problems.add(FieldPath.of("run_as"), zone.getRunAs(), "Write the name of a user, such as 'nobody'.");
        }
        Set<String> names = new HashSet<>();
        for (int i = 0; i < zone.getPoolsCount(); i++) {
            if (zone.getPools(i).hasName() && !names.add(zone.getPools(i).getName())) {
                problems.add(
                        FieldPath.of("pools").index(i).field("name"),
                        zone.getPools(i).getName(),
                        "Two pools have this name. Rename one.");
            }
        }
        if (zone.hasSecretsDir() && !TemplateRules.isAbsolutePath(zone.getSecretsDir())) {
            problems.add(FieldPath.of("secrets_dir"), zone.getSecretsDir(), "Write an absolute path.");
        }
    }
}
