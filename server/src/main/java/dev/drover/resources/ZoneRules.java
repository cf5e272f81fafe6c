package dev.drover.resources;

import dev.drover.v1.Zone;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

final class ZoneRules implements Kind.Rules<Zone> {
    private static final Pattern USER = Pattern.compile("[A-Za-z_][\\w.-]{0,31}");

    @Override
    public void check(Zone zone, Problems problems) {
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
