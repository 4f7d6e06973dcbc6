package io.zeph.cli.internal.http;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.cli.internal.http.TokenList.Entry;
import io.zeph.crypto.internal.Hashes;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.internal.files.PrivateFiles;
import io.zeph.shared.internal.text.Names;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The hashes of a daemon's bearer tokens. A change on disk takes effect at the next request.
 *
 * <p>The file holds the tokens with roles, and the owners' tokens that release 0.1.0 made. Newer
 * ones are spread by owner over 4,096 shards in a folder beside it. Each token names its shard, so
 * checking, adding or erasing one owner's reads a single small file.
 */
public final class TokenFile {
  private static final String PREFIX = "zeph_";
  private static final int SHARD_DIGITS = 3;
  private static final Pattern OWNERS_TOKEN = Pattern.compile(PREFIX + "([0-9a-f]{3})_[-\\w]{43}");
  private static final Pattern SHARD_FILE = Pattern.compile("[0-9a-f]{3}\\.json");

  /** Finds a token's entry, and does not reveal the token. */
  record Id(String hash, @Nullable String shard) {
    static Id of(String token) {
      Matcher owners = OWNERS_TOKEN.matcher(token);
      return new Id(Secrets.hash(token), owners.matches() ? owners.group(1) : null);
    }
  }

  private final Path file;
  private final Path shards;
  private String loadedStamp = "";
  private Map<String, Entry> loaded = Map.of();

  public TokenFile(Path file) {
    this.file = file;
    this.shards = sibling(".owners");
  }

  /** Adds a token and returns it, which is the only time that it can be seen. */
  public String create(Caller caller, SecureRandom random) {
    Names.require("token", caller.name());
    String owner = caller.owner();
    String token = Secrets.create(owner == null ? PREFIX : PREFIX + shardOf(owner) + "_", random);
    return SmallFiles.locked(
        sibling(".lock"),
        () -> {
          if (Files.notExists(file)) {
            TokenList.write(file, List.of());
          }
          requireFreeName(caller);
          Path target = owner == null ? file : shard(shardOf(owner));
          PrivateFiles.createDirectory(PrivateFiles.folderOf(target));
          List<Entry> entries = new ArrayList<>(entries(target));
          entries.add(new Entry(caller, Secrets.hash(token)));
          TokenList.write(target, entries);
          return token;
        });
  }

  /** Removes tokens, and says whether there were any. It reads every shard. */
  public boolean revoke(Predicate<Caller> which) {
    return revoke(allFiles(), which);
  }

  /** The same among one owner's tokens, which reads one shard. */
  public boolean revoke(String owner, Predicate<Caller> which) {
    return revoke(filesOf(owner), caller -> owner.equals(caller.owner()) && which.test(caller));
  }

  public List<Caller> callers() {
    return callersIn(allFiles()).toList();
  }

  /** Fails if the file cannot be read. */
  boolean isEmpty() {
    return current().isEmpty() && Files.notExists(shards);
  }

  /** Not constant-time, which is safe: timing could reveal only a hash, and that gives no token. */
  Optional<Caller> holder(Id token) {
    Entry listed = current().get(token.hash());
    Stream<Entry> candidates =
        token.shard() == null ? Stream.ofNullable(listed) : entries(shard(token.shard())).stream();
    return candidates
        .filter(entry -> entry.hash().equals(token.hash()))
        .map(Entry::caller)
        .findFirst();
  }

  Path sibling(String suffix) {
    return file.resolveSibling(file.getFileName() + suffix);
  }

  /** Two owners may each have a token of one name, since finding out would read every shard. */
  private void requireFreeName(Caller caller) {
    String owner = caller.owner();
    if (callersIn(owner == null ? allFiles() : filesOf(owner))
        .filter(other -> owner == null || other.owner() == null || owner.equals(other.owner()))
        .anyMatch(other -> other.name().equals(caller.name()))) {
      throw new InvalidInputException(file + ": a token is named " + caller.name() + " already");
    }
  }

  private boolean revoke(List<Path> files, Predicate<Caller> which) {
    List<Path> affected =
        files.stream().filter(each -> callersIn(List.of(each)).anyMatch(which)).toList();
    return !affected.isEmpty()
        && SmallFiles.locked(
            sibling(".lock"),
            () -> {
              for (Path each : affected) {
                TokenList.write(
                    each,
                    TokenList.read(each).stream()
                        .filter(entry -> !which.test(entry.caller()))
                        .toList());
              }
              return true;
            });
  }

  private Stream<Caller> callersIn(List<Path> files) {
    return files.stream().flatMap(each -> entries(each).stream()).map(Entry::caller);
  }

  private List<Entry> entries(Path each) {
    if (each.equals(file)) {
      return List.copyOf(current().values());
    }
    return Files.notExists(each) ? List.of() : TokenList.read(each);
  }

  private List<Path> filesOf(String owner) {
    return List.of(file, shard(shardOf(owner)));
  }

  private List<Path> allFiles() {
    try (Stream<Path> found = Files.notExists(shards) ? Stream.empty() : Files.list(shards)) {
      Stream<Path> owners =
          found.filter(each -> SHARD_FILE.matcher(Objects.toString(each.getFileName())).matches());
      return Stream.concat(Stream.of(file), owners.sorted()).toList();
    } catch (IOException e) {
      throw new InvalidInputException(shards + ": " + SmallFiles.describe(e));
    }
  }

  private Path shard(String digits) {
    return shards.resolve(digits + ".json");
  }

  private static String shardOf(String owner) {
    return Hashes.sha256("zeph/v2/token-shard", owner.getBytes(StandardCharsets.UTF_8))
        .hex()
        .substring(0, SHARD_DIGITS);
  }

  /**
   * A file that has become unreadable admits nobody: the edit that broke it may have revoked a
   * token.
   */
  private synchronized Map<String, Entry> current() {
    try {
      BasicFileAttributes seen = Files.readAttributes(file, BasicFileAttributes.class);
      String stamp = seen.fileKey() + " " + seen.lastModifiedTime() + " " + seen.size();
      if (!stamp.equals(loadedStamp)) {
        Map<String, Entry> byHash = new LinkedHashMap<>();
        TokenList.read(file).forEach(entry -> byHash.put(entry.hash(), entry));
        loaded = byHash;
        loadedStamp = stamp;
      }
      return loaded;
    } catch (IOException e) {
      throw new InvalidInputException(
          file + ": " + SmallFiles.describe(e) + " (zeph token create makes a token file)");
    }
  }
}
