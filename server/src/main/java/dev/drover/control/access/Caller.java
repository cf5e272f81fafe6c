package dev.drover.control.access;

import com.google.common.base.Ascii;
import dev.drover.resources.Kinds;
import dev.drover.resources.Paths;
import dev.drover.resources.Refusal;
import dev.drover.v1.AccessRole;
import java.util.Map;

/**
 * Whoever made the present request.
 *
 * @param tokenHash by which the token is found again, to see that it still holds
 * @param request and {@code target} say what it asked for, if that belongs in the audit record
 */
public record Caller(String name, String tokenHash, Map<String, AccessRole> roles, String request, String target) {
    /** The server acting for itself. */
    public static final Caller SERVER = new Caller("", "", Map.of(Paths.EVERY_PROJECT, AccessRole.ADMIN));

    /** Code that runs with no caller bound may do nothing. */
    private static final Caller NOBODY = new Caller("", "", Map.of());

    private static final ScopedValue<Caller> CURRENT = ScopedValue.newInstance();
    private static final String PROJECTS = "projects/";

    public Caller(String name, String tokenHash, Map<String, AccessRole> roles) {
        this(name, tokenHash, roles, "", "");
    }

    public static Caller current() {
        return CURRENT.orElse(NOBODY);
    }

    /** The project that a path lies in, or {@link Paths#EVERY_PROJECT} for what belongs to the server. */
    public static String projectOf(String path) {
        return path.startsWith(PROJECTS) ? Paths.project(path + "/") : Paths.EVERY_PROJECT;
    }

    public static String pathOf(String project) {
        return project.equals(Paths.EVERY_PROJECT) ? "" : PROJECTS + project;
    }

    public <T, X extends Throwable> T call(ScopedValue.CallableOp<T, X> work) throws X {
        return ScopedValue.where(CURRENT, this).call(work);
    }

    public void run(Runnable work) {
        ScopedValue.where(CURRENT, this).run(work);
    }

    public Caller doing(String what, String path) {
        return new Caller(name, tokenHash, roles, what, path);
    }

    public boolean has(AccessRole role, String path) {
        return hasIn(role, Paths.EVERY_PROJECT) || hasIn(role, projectOf(path));
    }

    private boolean hasIn(AccessRole role, String project) {
        return roles.getOrDefault(project, AccessRole.ACCESS_ROLE_UNSPECIFIED).getNumber() >= role.getNumber();
    }

    /** Every role may see the zones. */
    public boolean sees(String path) {
        return has(AccessRole.VIEWER, path) || (path.startsWith(Paths.zone("")) && !roles.isEmpty());
    }

    public void require(AccessRole role, String path) {
        if (role == AccessRole.VIEWER ? !sees(path) : !has(role, path)) {
            String project = projectOf(path);
            throw new Refusal(
                    Refusal.Code.FORBIDDEN,
                    "The token '%s' needs the role %s in %s for this. Ask an admin for a token that has it."
                            .formatted(
                                    name,
                                    Ascii.toLowerCase(role.name()),
                                    project.equals(Paths.EVERY_PROJECT)
                                            ? "every project (*)"
                                            : "the project '" + project + "'"));
        }
    }

    public boolean isReadToken() {
        return roles.isEmpty() && !tokenHash.isEmpty();
    }

    /** For what is shown only in part, according to the roles. */
    public void requireAnyRole() {
        require(AccessRole.VIEWER, Paths.zone(""));
    }

    /** A zone runs code and a quota limits a project, so only the server's admins change them. */
    public void requireToChange(String path) {
        if (projectOf(path).equals(Paths.EVERY_PROJECT)
                || Paths.collection(path).equals(Kinds.QUOTA.collection())) {
            require(AccessRole.ADMIN, "");
        } else {
            require(AccessRole.EDITOR, path);
        }
    }
}
