package io.zeph.query.internal.sealed;

/** The stored form of a query: its text, and the version of the schema that it was bound to. */
public record QuerySource(String sql, String schemaYaml) {}
