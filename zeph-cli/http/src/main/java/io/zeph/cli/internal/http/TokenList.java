package io.zeph.cli.internal.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.SmallFiles;
import java.nio.file.Path;
import java.util.List;

/** The content of a token file, and of each file of owners' tokens beside it. */
record TokenList(int version, List<Entry> tokens) {
  private static final int VERSION = 1;

  record Entry(Caller caller, String hash) {
    Entry {
      ApiJson.require("caller", caller);
      ApiJson.require("hash", hash);
    }
  }

  TokenList {
    ApiJson.require("tokens", tokens);
    tokens = List.copyOf(tokens);
  }

  static List<Entry> read(Path file) {
    return SmallFiles.parse(
        file,
        json -> {
          int version = ApiJson.read(json, JsonNode.class).path("version").asInt();
          if (version != VERSION) {
            throw new IllegalArgumentException(
                "the token file has format version %d, and this release of Zeph reads version %d"
                    .formatted(version, VERSION));
          }
          return ApiJson.read(json, TokenList.class).tokens();
        });
  }

  static void write(Path file, List<Entry> entries) {
    JsonNode content = ApiJson.MAPPER.valueToTree(new TokenList(VERSION, entries));
    SmallFiles.replace(file, content.toPrettyString() + "\n", SmallFiles.Readers.OWNER);
  }
}
