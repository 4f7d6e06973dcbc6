package io.zeph.cli.internal.input;

import java.util.Map;

/** One distinct id of the file, with its checked metadata. */
public record Owner(String id, Map<String, String> metadata) {}
