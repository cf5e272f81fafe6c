package dev.drover.resources;

import java.util.Set;

/** The variables that Drover gives an instance, which a template may not set. */
public final class InstanceVariables {
    public static final String PORT = "PORT";
    public static final String INSTANCE = "DROVER_INSTANCE";
    public static final String ZONE = "DROVER_ZONE";
    public static final String RUN = "DROVER_RUN";
    public static final String METADATA = "DROVER_METADATA";
    public static final String URL = "DROVER_URL";
    public static final String TOKEN = "DROVER_INSTANCE_TOKEN";
    public static final String CA = "DROVER_CA_PEM";

    static final Set<String> ALL = Set.of(PORT, INSTANCE, ZONE, RUN, METADATA, URL, TOKEN, CA);

    private InstanceVariables() {}
}
