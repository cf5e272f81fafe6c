package dev.drover.resources;

import dev.drover.v1.Endpoint;

public final class Endpoints {
    private Endpoints() {}

    /** As in a URL, so an IPv6 host has brackets. */
    public static String address(Endpoint endpoint) {
        return (endpoint.getHost().contains(":") ? "[" + endpoint.getHost() + "]" : endpoint.getHost()) + ":"
                + endpoint.getPort();
    }
}
