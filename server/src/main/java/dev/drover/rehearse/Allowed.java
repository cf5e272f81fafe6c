package dev.drover.rehearse;

import dev.drover.rehearse.standin.Roles;
import java.util.Set;

/** The providers and provisioners that the user lets act for real, by their names or sources. */
public record Allowed(Set<String> names) {
    static final Allowed NONE = new Allowed(Set.of());

    boolean provisioner(String type) {
        return names.contains(type);
    }

    /** Google's provider never is, since it must reach only the emulator. */
    boolean provider(String source) {
        return !Roles.isGoogle(source)
                && names.stream().anyMatch(name -> ("/" + source).endsWith("/" + name) || name.endsWith("/" + source));
    }
}
