package io.rowgate.config;

/** What a backend read from the section of a datasource that is named after its type. */
public interface EngineSettings {}
