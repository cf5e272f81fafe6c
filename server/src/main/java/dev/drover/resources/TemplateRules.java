package dev.drover.resources;

import dev.drover.v1.InstanceProperties;
import dev.drover.v1.InstanceResources;
import dev.drover.v1.InstanceTemplate;
import dev.drover.v1.ReservationAffinity;
import java.util.List;
import java.util.regex.Pattern;

public final class TemplateRules implements Kind.Rules<InstanceTemplate> {
    private static final FieldPath PROPERTIES = FieldPath.of("properties");
    private static final Pattern VARIABLE = Pattern.compile("[A-Za-z_]\\w*");
    private static final Pattern SECRET_FILE = Pattern.compile("\\w[\\w.-]*");

    private static final String RESERVATION_KEY = "compute.googleapis.com/reservation-name";

    /** With Nomad's defaults. */
    public static InstanceResources resources(InstanceProperties properties) {
        return InstanceResources.newBuilder()
                .setCpuMhz(100)
                .setMemoryMb(300)
                .mergeFrom(properties.getResources())
                .build();
    }

    static boolean isAbsolutePath(String text) {
        return text.startsWith("/") && !text.contains("\0");
    }

    @Override
    public void check(InstanceTemplate template, Problems problems) {
        InstanceProperties properties = template.getProperties();
        List<String> command = properties.getCommandList();
        for (int i = 0; i < command.size(); i++) {
            checkText(command.get(i), PROPERTIES.field("command").index(i), problems);
        }
        if (!command.isEmpty() && command.getFirst().isEmpty()) {
            problems.add(
                    PROPERTIES.field("command").index(0), "", "Name the program first, as in [\"prog\", \"arg\"].");
        }
        properties.getEnvMap().forEach((name, value) -> {
            checkVariable(name, PROPERTIES.field("env"), problems);
            checkText(value, PROPERTIES.field("env").key(name), problems);
        });
        properties.getSecretEnvMap().forEach((name, file) -> {
            FieldPath path = PROPERTIES.field("secret_env");
            checkVariable(name, path, problems);
            if (properties.containsEnv(name)) {
                problems.add(path, name, "This variable is also in env. Remove one of the two.");
            }
            // The value is not quoted, in case it is the secret itself.
            if (!SECRET_FILE.matcher(file).matches()) {
                problems.add(
                        path.key(name),
                        "(hidden)",
                        "Write the name of a file in the zone's secrets folder, with no slash.");
            }
        });
        checkPlacement(properties, problems);
        if (properties.hasWorkingDir() && !isAbsolutePath(properties.getWorkingDir())) {
            problems.add(PROPERTIES.field("working_dir"), properties.getWorkingDir(), "Write an absolute path.");
        }
    }

    private static void checkPlacement(InstanceProperties properties, Problems problems) {
        FieldPath path = PROPERTIES.field("reservation_affinity");
        ReservationAffinity affinity = properties.getReservationAffinity();
        boolean specific = affinity.getConsumeReservationType() == ReservationAffinity.Type.SPECIFIC_RESERVATION;
        if (specific != affinity.hasSpecificReservation() && problems.known(path)) {
            problems.add(
                    path.field("specific_reservation"),
                    specific ? null : "set",
                    "It goes with the type SPECIFIC_RESERVATION: set both or neither.");
        }
        String key = affinity.getSpecificReservation().getKey();
        if (!key.isEmpty() && !key.equals(RESERVATION_KEY) && !RESERVATION_KEY.equals("compute." + key)) {
            problems.add(path.field("specific_reservation").field("key"), key, "Write " + RESERVATION_KEY + ".");
        }
        if (properties.getResourcePoliciesCount() > 0
                && properties.getScheduling().getNodeAffinitiesCount() > 0) {
            problems.add(
                    PROPERTIES.field("resource_policies"),
                    properties.getResourcePolicies(0),
                    "Compact placement does not go with sole-tenant nodes. Remove it or the node affinities.");
        }
    }

    private static void checkVariable(String name, FieldPath path, Problems problems) {
        if (!VARIABLE.matcher(name).matches()) {
            problems.add(
                    path, name, "A variable's name has letters, digits and underscores, and starts with no digit.");
        } else if (InstanceVariables.ALL.contains(name)) {
            problems.add(path, name, "Drover sets this variable for each instance. Remove it.");
        }
    }

    private static void checkText(String text, FieldPath path, Problems problems) {
        if (text.contains("\0")) {
            problems.add(path, text.replace("\0", "\\0"), "A process cannot be given a NUL character. Remove it.");
        }
    }
}
