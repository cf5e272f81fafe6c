package dev.drover.rehearse;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.drover.resources.Paths;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The environment variables that point gcloud and the Google provider at an emulator, and nowhere else. */
public final class GoogleSettings {
    private static final String LOOPBACK = "127.0.0.1,localhost";
    private static final String REGISTRIES =
            "registry.terraform.io,releases.hashicorp.com,registry.opentofu.org,github.com,.githubusercontent.com";

    private static final Pattern CONNECTING = Pattern.compile(
            "(GOOGLE|GCLOUD|CLOUDSDK|GCE|AWS|ARM|TF_CLOUD)_.*|TF_DATA_DIR|OLDPWD|TF_REATTACH_PROVIDERS");
    private static final Pattern HARMLESS = Pattern.compile(
            "(GOOGLE|GOOGLE_CLOUD|GCLOUD|CLOUDSDK_CORE|CLOUDSDK_COMPUTE)_(PROJECT|REGION|ZONE)|CLOUDSDK_PYTHON.*");
    private static final Pattern FOR_FETCHING = Pattern.compile("(?i).*_proxy|TF_TOKEN_.*");

    private final Map<String, String> settings = new LinkedHashMap<>();

    /** @param gcloudFolder in place of the user's own gcloud configuration and credentials */
    public GoogleSettings(String url, String token, Path gcloudFolder) {
        String compute = url + "/compute/v1/";
        settings.put("GOOGLE_COMPUTE_CUSTOM_ENDPOINT", compute);
        settings.put("GOOGLE_OAUTH_ACCESS_TOKEN", token);
        settings.put("CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE", compute);
        settings.put("CLOUDSDK_AUTH_ACCESS_TOKEN", token);
        settings.put("CLOUDSDK_CONFIG", gcloudFolder.toString());
        settings.put("CLOUDSDK_CORE_CHECK_GCE_METADATA", "false");
        settings.put("CLOUDSDK_CORE_DISABLE_USAGE_REPORTING", "true");
        settings.put("CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK", "true");
        // The provider sends its token to a Google host whatever its endpoint. As a proxy, the emulator refuses that.
        settings.put("HTTPS_PROXY", url);
    }

    /** For a shell, in which {@code terraform init} should go on working. */
    public Map<String, String> forShell(String project) {
        Map<String, String> all = new LinkedHashMap<>(settings);
        all.put("NO_PROXY", LOOPBACK + "," + REGISTRIES);
        all.put("GOOGLE_PROJECT", project);
        all.put("CLOUDSDK_CORE_PROJECT", project);
        Stream.of(
                        "GOOGLE_CREDENTIALS",
                        "GOOGLE_CLOUD_KEYFILE_JSON",
                        "GCLOUD_KEYFILE_JSON",
                        "GOOGLE_IMPERSONATE_SERVICE_ACCOUNT")
                .forEach(name -> all.put(name, ""));
        return all;
    }

    /** For downloading modules and providers: the user's network, without cloud credentials. */
    static Map<String, String> forFetching(Map<String, String> inherited) {
        return new HashMap<>(Maps.filterKeys(
                inherited,
                name -> !CONNECTING.matcher(name).matches()
                        || HARMLESS.matcher(name).matches()));
    }

    /** The project of resources and provider blocks that name none. */
    static String project(Map<String, String> inherited) {
        return setting(
                        inherited,
                        "GOOGLE_PROJECT",
                        "GOOGLE_CLOUD_PROJECT",
                        "GCLOUD_PROJECT",
                        "CLOUDSDK_CORE_PROJECT",
                        "DROVER_PROJECT")
                .orElse(Paths.DEFAULT_PROJECT);
    }

    /** The same with their region and zone, which may be empty. */
    static Map<String, String> defaults(Map<String, String> inherited) {
        return Map.of(
                "project", project(inherited),
                "region",
                        setting(inherited, "GOOGLE_REGION", "GCLOUD_REGION", "CLOUDSDK_COMPUTE_REGION", "DROVER_REGION")
                                .orElse(""),
                "zone",
                        setting(inherited, "GOOGLE_ZONE", "GCLOUD_ZONE", "CLOUDSDK_COMPUTE_ZONE", "DROVER_ZONE")
                                .orElse(""));
    }

    private static Optional<String> setting(Map<String, String> inherited, String... names) {
        return Stream.of(names)
                .map(name -> inherited.getOrDefault(name, ""))
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    Map<String, String> forRehearsal(Map<String, String> inherited) {
        Map<String, String> all = behind(requireNonNull(settings.get("HTTPS_PROXY")), inherited);
        all.putAll(settings);
        return all;
    }

    /** Without credentials, and with a proxy that lets nothing through. */
    static Map<String, String> behind(String proxy, Map<String, String> inherited) {
        Map<String, String> all = forFetching(inherited);
        all.keySet().removeIf(FOR_FETCHING.asMatchPredicate());
        Stream.of("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy").forEach(name -> all.put(name, proxy));
        all.putAll(Map.of("NO_PROXY", LOOPBACK, "no_proxy", LOOPBACK, "CHECKPOINT_DISABLE", "1"));
        return all;
    }
}
