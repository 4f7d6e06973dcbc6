package io.zeph.reader.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.crypto.internal.identity.Revocations;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.revocation.Assembly;
import io.zeph.shared.internal.revocation.Notice;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Exchanges the issuer's revocation lists with the transformer. Thread-safe. */
final class RevocationSync {
  /** Far more than an issuer makes that still prove something. */
  private static final int MAX_ROUNDS = 10_000;

  private final TrustState state;
  private final Set<Bytes> offered = new HashSet<>();
  private volatile Trust trust;

  RevocationSync(Trust configured, TrustState state) {
    this.state = state;
    Trust all = configured;
    for (Bytes der : state.lists()) {
      try {
        all = all.with(all.read(der));
      } catch (IllegalArgumentException e) {
        // One key can read in the deployments of several issuers.
      }
    }
    this.trust = all;
    configured.revocations().lists().stream()
        .filter(list -> trust.revocations().holds(list.id()))
        .forEach(state::keep);
  }

  Trust trust() {
    return trust;
  }

  synchronized void add(RevocationList list) {
    Revocations before = trust.revocations();
    if (before.lacks(list)) {
      trust = trust.with(list);
      state.keep(list);
      before.ids().stream().filter(id -> !trust.revocations().holds(id)).forEach(state::forget);
    }
  }

  /** Fetches what is lacking here, and offers what is lacking there. True if nothing was. */
  synchronized boolean run(Function<ReaderRequest.Subject, ReaderAnswer.Revocations> ask) {
    List<Bytes> theirs = fetch(ask);
    for (RevocationList list : trust.revocations().lists()) {
      if (!theirs.contains(list.id()) && !offered.contains(list.id())) {
        for (Notice.Part part : Notice.Part.of(list)) {
          theirs = ask.apply(new ReaderRequest.Offer(part)).lists();
        }
        offered.add(list.id());
      }
    }
    return theirs.containsAll(trust.revocations().ids());
  }

  /** Returns the ids of the transformer's lists. */
  private List<Bytes> fetch(Function<ReaderRequest.Subject, ReaderAnswer.Revocations> ask) {
    Set<Bytes> seen = new LinkedHashSet<>(trust.revocations().ids());
    Assembly assembly = new Assembly();
    for (int round = 0, next = 0; round < MAX_ROUNDS; round++) {
      ReaderAnswer.Revocations reply =
          ask.apply(new ReaderRequest.Revocations(List.copyOf(seen), next));
      if (seen.containsAll(reply.lists())) {
        return reply.lists();
      }
      // If a new list takes this one's place meanwhile, its first parts come on the second pass.
      Notice.Part part = reply.part();
      Optional<Bytes> der = part == null ? Optional.empty() : assembly.add(part);
      next = part == null || der.isPresent() ? 0 : (part.number() + 1) % part.hashes().size();
      if (der.isPresent()) {
        RevocationList list = check(der.get());
        add(list);
        seen.add(list.id());
      }
    }
    throw ReaderSession.unfitAnswer();
  }

  private RevocationList check(Bytes der) {
    try {
      return trust.read(der);
    } catch (IllegalArgumentException e) {
      throw new ZephException("cannot use the transformer's answer: " + e.getMessage());
    }
  }
}
