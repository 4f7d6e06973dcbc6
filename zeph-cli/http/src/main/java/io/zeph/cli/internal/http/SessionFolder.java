package io.zeph.cli.internal.http;

import io.zeph.cli.internal.config.SmallFiles;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.files.PrivateFiles;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * What a sealed cookie or link cannot say of itself: that it has been given up or used. Each holder
 * has one file of bounded size, so nobody can fill the disk or push out another's entries. Several
 * processes may share the folder.
 */
final class SessionFolder {
  static final int MAX_PER_HOLDER = 32;

  /** No session and no link lasts longer. */
  static final Duration LONGEST_LIFE = Duration.ofHours(24);

  private static final Duration SWEEP_PAUSE = Duration.ofHours(1);
  private static final int VERSION = 2;

  /** A session or a link, with the time of its start in milliseconds. */
  record Ticket(String id, long started) {}

  /** Sessions that started up to {@code endedUntil} are over, as are those in {@code ended}. */
  private record Holder(int version, long endedUntil, List<Ticket> ended, List<Ticket> links) {
    Holder {
      if (version != VERSION) {
        throw new InvalidInputException("it has format version " + version);
      }
      ended = new ArrayList<>(ended);
      links = new ArrayList<>(links);
    }
  }

  private final Path folder;
  private final InstantSource clock;
  private Instant nextSweep = Instant.MIN;

  SessionFolder(Path folder, InstantSource clock) {
    this.folder = folder;
    this.clock = clock;
  }

  boolean hasEnded(String holder, Ticket session) {
    Holder known = read(holder);
    return session.started() <= known.endedUntil() || known.ended().contains(session);
  }

  /** Past the limit, the oldest entry gives way to ending all sessions that are as old. */
  void end(String holder, Ticket session) {
    change(
        holder,
        known -> {
          known.ended().add(session);
          known.ended().sort(Comparator.comparingLong(Ticket::started));
          return known.ended().size() > MAX_PER_HOLDER
              ? endedUntil(known, known.ended().remove(0).started())
              : known;
        });
  }

  void endAll(String holder) {
    change(holder, known -> endedUntil(known, clock.millis()));
  }

  /** Past the limit, it replaces the oldest. */
  void addLink(String holder, Ticket link) {
    change(
        holder,
        known -> {
          known.links().add(link);
          if (known.links().size() > MAX_PER_HOLDER) {
            known.links().remove(0);
          }
          return known;
        });
  }

  /** Uses a link up, and says whether it was there. */
  boolean takeLink(String holder, Ticket link) {
    return locked(
        () -> {
          Holder known = read(holder);
          boolean unused = known.links().remove(link);
          if (unused) {
            write(holder, known);
          }
          return unused;
        });
  }

  private static Holder endedUntil(Holder known, long millis) {
    return new Holder(VERSION, Math.max(known.endedUntil(), millis), known.ended(), known.links());
  }

  private void change(String holder, UnaryOperator<Holder> change) {
    locked(
        () -> {
          write(holder, change.apply(read(holder)));
          return true;
        });
  }

  private boolean locked(Supplier<Boolean> work) {
    PrivateFiles.createDirectory(folder);
    return SmallFiles.locked(
        folder.resolve("lock"),
        () -> {
          sweepIfDue();
          return work.get();
        });
  }

  /** A file that cannot be read admits nobody, since it may have ended the session. */
  private Holder read(String holder) {
    Path file = fileOf(holder);
    try {
      return Files.notExists(file)
          ? new Holder(VERSION, Long.MIN_VALUE, List.of(), List.of())
          : SmallFiles.parse(file, json -> ApiJson.read(json, Holder.class));
    } catch (InvalidInputException e) {
      throw new ZephException("cannot check the session: " + e.getMessage(), e);
    }
  }

  private void write(String holder, Holder known) {
    SmallFiles.replace(fileOf(holder), ApiJson.write(known), SmallFiles.Readers.OWNER);
  }

  private Path fileOf(String holder) {
    return folder.resolve(Secrets.hash(holder) + ".session");
  }

  private void sweepIfDue() {
    Instant now = clock.instant();
    if (now.isBefore(nextSweep)) {
      return;
    }
    nextSweep = now.plus(SWEEP_PAUSE);
    Instant outdated = now.minus(LONGEST_LIFE).minus(SWEEP_PAUSE);
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.session")) {
      for (Path file : files) {
        if (Files.getLastModifiedTime(file).toInstant().isBefore(outdated)) {
          Files.delete(file);
        }
      }
    } catch (IOException e) {
      throw new ZephException("cannot clean " + folder + ": " + SmallFiles.describe(e), e);
    }
  }
}
