package dev.drover.resources;

/** A setting that is valid, but probably not what was meant. */
public record Advice(FieldPath path, String summary, String detail) {}
