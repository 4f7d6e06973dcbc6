package io.zeph.cli.internal.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.text.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The hashes of a daemon's bearer tokens. A change to the file takes effect at the next request.
 */
public final class TokenFile {
  private static final int VERSION = 1;

  private record Entry(Caller caller, String hash) {
    Entry {
      ApiJson.require("caller", caller);
      ApiJson.require("hash", hash);
    }
  }

  private record Content(int version, List<Entry> tokens) {
    Content {
      ApiJson.require("tokens", tokens);
      tokens = List.copyOf(tokens);
    }
  }

  private final Path file;
  private String loadedStamp = "";
  private Map<String, Caller> loaded = Map.of();

  public TokenFile(Path file) {
    this.file = file;
  }

  /** Adds a token and returns it, which is the only time that it can be seen. */
  public String create(Caller caller, SecureRandom random) {
    Names.require("token", caller.name());
    String token = Secrets.create("zeph_", random);
    return SmallFiles.locked(
        lockFile(),
        () -> {
          List<Entry> entries = new ArrayList<>(Files.exists(file) ? read() : List.of());
          if (entries.stream().anyMatch(entry -> entry.caller().name().equals(caller.name()))) {
            throw new InvalidInputException(
                file + ": a token is named " + caller.name() + " already");
          }
          entries.add(new Entry(caller, Secrets.hash(token)));
          write(entries);
          return token;
        });
  }

  /** Removes tokens, and says whether there were any. */
  public boolean revoke(Predicate<Caller> which) {
    if (callers().stream().noneMatch(which)) {
      return false;
    }
    return SmallFiles.locked(
        lockFile(),
        () -> {
          write(read().stream().filter(entry -> !which.test(entry.caller())).toList());
          return true;
        });
  }

  public List<Caller> callers() {
    return List.copyOf(current().values());
  }

  /** Not constant-time, which is safe: timing could reveal only a hash, and that gives no token. */
  Optional<Caller> holder(String tokenHash) {
    return Optional.ofNullable(current().get(tokenHash));
  }

  /**
   * A file that has become unreadable admits nobody: the edit that broke it may have revoked a
   * token.
   */
  private synchronized Map<String, Caller> current() {
    try {
      BasicFileAttributes seen = Files.readAttributes(file, BasicFileAttributes.class);
      String stamp = seen.fileKey() + " " + seen.lastModifiedTime() + " " + seen.size();
      if (!stamp.equals(loadedStamp)) {
        Map<String, Caller> byHash = new LinkedHashMap<>();
        read().forEach(entry -> byHash.put(entry.hash(), entry.caller()));
        loaded = byHash;
        loadedStamp = stamp;
      }
      return loaded;
    } catch (IOException e) {
      throw new InvalidInputException(
          file + ": " + SmallFiles.describe(e) + " (zeph token create makes a token file)");
    }
  }

  private List<Entry> read() {
    return SmallFiles.parse(
        file,
        json -> {
          int version = ApiJson.read(json, JsonNode.class).path("version").asInt();
          if (version != VERSION) {
            throw new IllegalArgumentException(
                "the token file has format version %d, and this release of Zeph reads version %d"
                    .formatted(version, VERSION));
          }
          return ApiJson.read(json, Content.class).tokens();
        });
  }

  private void write(List<Entry> entries) {
    JsonNode content = ApiJson.MAPPER.valueToTree(new Content(VERSION, entries));
    SmallFiles.replace(file, content.toPrettyString() + "\n", SmallFiles.Readers.OWNER);
  }

  private Path lockFile() {
    return file.resolveSibling(file.getFileName() + ".lock");
  }
}
