package io.rowgate.codecs;

/** A JSON object or array, kept as text because only the database looks inside it. */
public record RawJson(String text) {}
