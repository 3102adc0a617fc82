package io.rowgate.schema;

/** The detail of a table or column that belongs to no engine. */
public record NoDetail() implements EngineDetail {}
