package dev.drover.rehearse.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import dev.drover.resources.MachineTypes;
import dev.drover.resources.Paths;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Text that suits an attribute's name well enough to pass the functions and checks that it is likely to meet. */
public final class MadeUpText {
    private record Rule(Pattern attribute, Function<Identity, String> text) {
        Rule(String attribute, Function<Identity, String> text) {
            this(Pattern.compile("(.*_)?(" + attribute + ")(e?s)?"), text);
        }
    }

    private static final String COMPUTE = "https://www.googleapis.com/compute/v1/";

    /** The first that matches the end of the name counts. Addresses and hosts are from ranges that are kept for examples. */
    private static final List<Rule> RULES = List.of(
            new Rule("project|project_id", Identity::project),
            new Rule("region|location", Identity::region),
            new Rule("zone", Identity::zone),
            new Rule("self_link|self_link_unique", MadeUpText::link),
            new Rule("instance_group", id -> link(id).replace("/instanceGroupManagers/", "/instanceGroups/")),
            new Rule("network", id -> COMPUTE + "projects/" + id.project() + "/global/networks/default"),
            new Rule(
                    "subnetwork",
                    id -> COMPUTE + "projects/" + id.project() + "/regions/" + id.region() + "/subnetworks/default"),
            new Rule("email|email_address|service_account", Identity::email),
            new Rule("member|writer_identity", id -> "serviceAccount:" + id.email()),
            new Rule(
                    "number|numeric_id|unique_id|account_id",
                    id -> Long.toString(100_000_000_000L + id.number() % 899_999_999_999L)),
            new Rule("ipv6_(cidr_)?(range|block|prefix)|cidr_blocks_ipv6", _ -> "2001:db8::/64"),
            new Rule("ipv6|ipv6_address", id -> "2001:db8::" + host(id)),
            new Rule("cidr|cidr_range|cidr_block|ip_range|cidr_blocks_ipv4", id -> "10." + host(id) + ".0.0/20"),
            new Rule("ip|address|ipv4", id -> "203.0.113." + host(id)),
            new Rule("url|uri", id -> "https://" + hostName(id) + "/"),
            new Rule("host|hostname|endpoint|fqdn|domain|domain_name|name_server", MadeUpText::hostName),
            new Rule("dns_name", id -> hostName(id) + "."),
            new Rule("arn", id -> "arn:aws:iam::123456789012:role/" + id.name()),
            new Rule("time|timestamp|at", _ -> "2027-01-01T00:00:00Z"),
            new Rule("deletion_policy", _ -> "DELETE"),
            new Rule("json|policy|policy_data", _ -> "{}"),
            new Rule(
                    "certificate|key|base64|b64|fingerprint|etag",
                    id -> Base64.getEncoder().encodeToString(id.name().getBytes(UTF_8))),
            new Rule("port|version", _ -> "1"));

    private MadeUpText() {}

    /** For an output of another configuration's state. */
    public static String forOutput(String name) {
        Identity identity =
                Identity.plain(MachineTypes.MADE_UP + Ascii.toLowerCase(name).replace('_', '-'));
        // Google's provider expects a group to name these by their links.
        String collection = name.endsWith("name")
                ? ""
                : name.contains("template")
                        ? "instanceTemplates"
                        : name.matches(".*health_?check.*") ? "healthChecks" : "";
        return collection.isEmpty()
                ? of(name, identity)
                : "%sprojects/%s/global/%s/%s".formatted(COMPUTE, identity.project(), collection, identity.name());
    }

    static String of(String attribute, Identity identity) {
        if (attribute.equals("id") || (attribute.equals("name") && isNamedByPath(identity))) {
            return identity.path();
        }
        return RULES.stream()
                .filter(rule -> rule.attribute().matcher(attribute).matches())
                .findFirst()
                .map(rule -> rule.text().apply(identity))
                .orElse(identity.name());
    }

    /** Outside Compute Engine, a name that Google chooses is a path. */
    private static boolean isNamedByPath(Identity identity) {
        return !identity.isCompute() && !identity.type().equals("google_project");
    }

    private static String link(Identity identity) {
        return identity.path().startsWith("projects/") ? COMPUTE + identity.path() : identity.path();
    }

    private static long host(Identity identity) {
        return 1 + identity.number() % 254;
    }

    private static String hostName(Identity identity) {
        return Paths.name(identity.name()).replaceAll("[^a-zA-Z0-9]+", "-") + ".example";
    }
}
