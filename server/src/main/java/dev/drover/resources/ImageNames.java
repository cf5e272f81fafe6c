package dev.drover.resources;

/** Drover boots no image, so every family has one, with a made-up name. */
public final class ImageNames {
    private ImageNames() {}

    public static String latest(String family) {
        return family + "-v20270101";
    }
}
