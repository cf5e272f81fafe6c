package dev.drover.hcl;

/** A value that is absent, or not known until apply. */
public enum Missing implements Value {
    NULL,
    UNKNOWN
}
