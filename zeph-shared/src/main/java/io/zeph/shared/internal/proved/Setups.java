package io.zeph.shared.internal.proved;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.proof.Program;
import io.zeph.crypto.internal.proof.SetupKeys;
import io.zeph.shared.Expiry;
import io.zeph.shared.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A party's folder of {@link SetupFile}s. A file that is added or replaced counts at once.
 * Thread-safe.
 */
public final class Setups {
  /** A file as it was read: with its signer if it is the issuer's, and else with its fault. */
  private record Loaded(
      FileTime modified, @Nullable ProofKeys keys, @Nullable Identity signer, String fault) {}

  private final @Nullable Path folder;
  private final Consumer<String> warnings;
  private final Map<Bytes, ProofKeys> withoutSetup = new ConcurrentHashMap<>();
  private final Map<Bytes, Loaded> loaded = new ConcurrentHashMap<>();
  private final Map<Bytes, String> warned = new ConcurrentHashMap<>();

  /**
   * Reads nothing yet.
   *
   * @param warnings told once why {@link #find} has found nothing
   */
  public Setups(@Nullable Path folder, Consumer<String> warnings) {
    this.folder = folder;
    this.warnings = warnings;
  }

  /** For a party that was given no folder. Functions that need no set-up still work. */
  public static Setups none() {
    return new Setups(null, warning -> {});
  }

  public Optional<ProofKeys> find(FunctionShape shape, Trust trust, Instant now) {
    try {
      return Optional.of(require(shape, trust, now));
    } catch (InvalidInputException e) {
      String why = String.valueOf(e.getMessage());
      if (!why.equals(warned.put(shape.function().hash(), why))) {
        warnings.accept(why);
      }
      return Optional.empty();
    }
  }

  /** As {@link #find}, but throws {@link InvalidInputException} with the cause. */
  public ProofKeys require(FunctionShape shape, Trust trust, Instant now) {
    Program program = shape.program();
    if (!program.needsSetup()) {
      return withoutSetup.computeIfAbsent(
          program.digest(), unused -> new ProofKeys(program, SetupKeys.NONE));
    }
    String needs =
        "the function %s needs a file from `zeph issuer setup`".formatted(shape.function().name());
    if (folder == null) {
      throw new InvalidInputException(needs + ", and no folder of set-ups is given");
    }
    Path file = folder.resolve(SetupFile.nameOf(program));
    Loaded found;
    try {
      found = load(file, program, trust);
    } catch (IOException e) {
      throw new InvalidInputException(needs + ", and " + file + " is missing or cannot be read");
    }
    if (found.keys() == null || found.signer() == null) {
      throw new InvalidInputException(file + ": " + found.fault());
    }
    if (!trust.isCurrent(found.signer(), now)) {
      throw new InvalidInputException(file + ": its certificate has expired or is revoked");
    }
    return found.keys();
  }

  /** When the certificates of the set-ups that have been needed so far run out. */
  public List<Expiry> expiries() {
    return loaded.values().stream()
        .flatMap(each -> Stream.ofNullable(each.signer()))
        .collect(
            Collectors.toMap(
                Identity::name,
                Identity::notAfter,
                BinaryOperator.minBy(Comparator.<Instant>naturalOrder())))
        .entrySet()
        .stream()
        .map(each -> new Expiry("setup_certificate", each.getKey(), each.getValue()))
        .toList();
  }

  private Loaded load(Path file, Program program, Trust trust) throws IOException {
    FileTime modified = Files.getLastModifiedTime(file);
    Loaded known = loaded.get(program.digest());
    if (known == null || !known.modified().equals(modified)) {
      known = check(Files.readAllBytes(file), modified, program, trust);
      loaded.put(program.digest(), known);
    }
    return known;
  }

  private static Loaded check(byte[] bytes, FileTime modified, Program program, Trust trust) {
    SetupFile setup = SetupFile.FORMAT.tryDecode(bytes).orElse(null);
    if (setup == null || !setup.program().equals(program.digest())) {
      return new Loaded(modified, null, null, "it is damaged, or for another function");
    }
    return trust
        .signedByIssuer(setup.certificate())
        .filter(signer -> signer.role() == Role.SETUP && setup.isSignedBy(signer))
        .map(signer -> new Loaded(modified, new ProofKeys(program, setup.keys()), signer, ""))
        .orElse(new Loaded(modified, null, null, "the issuer has not signed it"));
  }
}
