package io.rowgate.schema;

/** A row, by the stored value of its table's {@linkplain Table#identity identity}. */
public record RowName(Table table, Object identity) {}
