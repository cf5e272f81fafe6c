package dev.drover.compute;

import com.google.common.base.Splitter;
import java.util.List;

/** Spells paths as links. Clients expect Google's host in them, and do not dial it. */
record Links(String version, String project) {
    String of(String path) {
        return "https://www.googleapis.com/compute/" + version + "/" + path;
    }

    /** @param path such as {@code zones/us-east1-b} */
    String inProject(String path) {
        return of("projects/" + project + "/" + path);
    }

    String zone(String name) {
        return inProject("zones/" + name);
    }

    String region(String name) {
        return inProject("regions/" + name);
    }

    /** The path of the instance group that goes with a group. */
    static String instanceGroup(String group) {
        return group.replace("/instanceGroupManagers/", "/instanceGroups/");
    }

    /** The part of a path after the project, such as {@code global} or {@code zones/us-east1-b}. */
    static String location(String path) {
        List<String> parts = Splitter.on('/').splitToList(path);
        return parts.get(2).equals("global") ? "global" : parts.get(2) + "/" + parts.get(3);
    }
}
