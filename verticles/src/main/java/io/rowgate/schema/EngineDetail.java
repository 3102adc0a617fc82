package io.rowgate.schema;

/**
 * What only a backend needs to know about a table or a column. Implementations are records: a
 * detail that differs makes the schema differ.
 */
public interface EngineDetail {}
