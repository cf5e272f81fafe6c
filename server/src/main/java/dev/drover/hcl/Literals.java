package dev.drover.hcl;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;

/** Values as HCL text. */
public final class Literals {
    private static final Gson JSON = new GsonBuilder().disableHtmlEscaping().create();

    private Literals() {}

    /** A string stays text: nothing in it is taken for a template. */
    public static String of(Object value) {
        return JSON.toJson(value).replace("${", "$${").replace("%{", "%%{");
    }
}
