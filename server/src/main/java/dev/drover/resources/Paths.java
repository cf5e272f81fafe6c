package dev.drover.resources;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.protobuf.MessageOrBuilder;

/** Resource paths, such as {@code projects/p/regions/r/instanceGroupManagers/web} and {@code zones/local-a}. */
public final class Paths {
    public static final String DEFAULT_PROJECT = "default";

    /** The region that a real server begins with. */
    public static final String LOCAL_REGION = "local";

    /** In place of a project's name, in a role or a zone's list. */
    public static final String EVERY_PROJECT = "*";

    private Paths() {}

    public static String zone(String name) {
        return "zones/" + name;
    }

    public static String instance(String project, String zone, String name) {
        return "projects/" + project + "/zones/" + zone + "/instances/" + name;
    }

    public static String instanceConfig(String group, String name) {
        return group + "/perInstanceConfigs/" + name;
    }

    /** What names a stateful instance's data once the instance has gone: {@code PROJECT.LOCATION.GROUP.INSTANCE}. */
    public static String keptData(String group, String instance) {
        return String.join(".", project(group), location(group), name(group), instance);
    }

    /** The zone or region in a path that has one. */
    public static String location(String path) {
        return Iterables.get(Splitter.on('/').split(path), 3);
    }

    /** By convention, a zone's name is its region's and one more part. */
    public static String regionOf(String zone) {
        return zone.replaceFirst("-[^-]*$", "");
    }

    public static boolean isName(String text) {
        return FieldChecks.NAME.matcher(text).matches();
    }

    /** The last part of a path or URL. */
    public static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** The project of a path that starts with {@code projects/}. */
    public static String project(String path) {
        int start = "projects/".length();
        return path.substring(start, path.indexOf('/', start));
    }

    /** The part before the name, such as {@code autoscalers}. */
    public static String collection(String path) {
        return name(path.substring(0, Math.max(0, path.lastIndexOf('/'))));
    }

    /** Whether a path is another, or lies below it. Everything lies below the empty path. */
    public static boolean isWithin(String path, String parent) {
        return parent.isEmpty()
                || (path.startsWith(parent)
                        && (path.length() == parent.length() || path.charAt(parent.length()) == '/'));
    }

    /** A link's path, without the query that a template's {@code self_link_unique} has. Other text is left as it is. */
    public static String ofLink(String link) {
        return link.substring(link.startsWith("projects/") ? 0 : link.indexOf("/projects/") + 1)
                .replaceFirst("\\?uniqueId=\\d+$", "");
    }

    /** A group's {@code instanceGroup} link names the group too. */
    public static String ofManager(String path) {
        return path.replace("/instanceGroups/", "/instanceGroupManagers/");
    }

    /** Completes a reference given as a URL, a path, a path inside the project, or a bare name. */
    static String resolve(String reference, Kind<?> target, MessageOrBuilder from) {
        if (ofLink(reference).startsWith("projects/")) {
            return ofLink(reference);
        }
        return reference.contains("/")
                ? "projects/" + Fields.text(from, "project") + "/" + reference
                : target.pathBeside(from, reference);
    }
}
