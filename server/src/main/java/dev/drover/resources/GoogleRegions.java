package dev.drover.resources;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Compute Engine's regions and their zones. */
public final class GoogleRegions {
    public static final List<String> ALL =
            Pattern.compile("\\s+").splitAsStream("""
            africa-south1 asia-east1 asia-east2 asia-northeast1 asia-northeast2 asia-northeast3 asia-south1 asia-south2
            asia-southeast1 asia-southeast2 australia-southeast1 australia-southeast2 europe-central2 europe-north1
            europe-north2 europe-southwest1 europe-west1 europe-west2 europe-west3 europe-west4 europe-west6 europe-west8
            europe-west9 europe-west10 europe-west12 me-central1 me-central2 me-west1 northamerica-northeast1
            northamerica-northeast2 northamerica-south1 southamerica-east1 southamerica-west1 us-central1 us-east1
            us-east4 us-east5 us-south1 us-west1 us-west2 us-west3 us-west4
            """).toList();

    /** The regions whose zones are not a, b and c. */
    private static final Map<String, String> LETTERS =
            Map.of("us-central1", "abcf", "us-east1", "bcd", "europe-west1", "bcd");

    private GoogleRegions() {}

    /** Any other region is taken to have the zones a, b and c. */
    public static List<String> zones(String region) {
        return LETTERS.getOrDefault(region, "abc")
                .chars()
                .mapToObj(letter -> region + "-" + (char) letter)
                .toList();
    }
}
