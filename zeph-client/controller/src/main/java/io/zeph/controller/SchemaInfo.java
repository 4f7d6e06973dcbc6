package io.zeph.controller;

/**
 * A registered version of a schema.
 *
 * @param version counted from 1, by this controller
 */
public record SchemaInfo(String name, int version, String yaml) {}
