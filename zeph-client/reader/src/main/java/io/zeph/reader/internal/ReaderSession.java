package io.zeph.reader.internal;

import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Identity;
import io.zeph.crypto.internal.identity.PrivateKeys;
import io.zeph.crypto.internal.identity.RevocationList;
import io.zeph.crypto.internal.identity.Role;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.crypto.internal.identity.UntrustedException;
import io.zeph.crypto.internal.identity.WeakKeyException;
import io.zeph.reader.Grant;
import io.zeph.reader.HistoryTransport;
import io.zeph.shared.InvalidInputException;
import io.zeph.shared.PolicyRefusedException;
import io.zeph.shared.ZephException;
import io.zeph.shared.internal.history.GrantRef;
import io.zeph.shared.internal.history.ReaderAnswer;
import io.zeph.shared.internal.history.ReaderRequest;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.history.SealedRequest;
import io.zeph.shared.internal.history.SignedCommand;
import io.zeph.shared.internal.message.Topics;
import io.zeph.shared.internal.text.Names;
import io.zeph.shared.internal.text.Suggestions;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A reader's requests to one deployment's transformer: lists and checks grants, and opens streams.
 */
public final class ReaderSession {
  /** Every shard has the revocation lists. This made-up stream id only chooses a partition. */
  private static final String ANY_STREAM = "revocations";

  /**
   * Who the reader is, and whom it believes.
   *
   * @param owner if not null, grants of any other owner are ignored
   */
  public record Settings(
      Topics topics,
      PrivateKeys keys,
      Trust issuer,
      Bytes serviceCertificate,
      @Nullable String owner,
      Clock clock,
      TrustState state) {}

  private final Settings settings;
  private final HistoryTransport transport;
  private final SecureRandom random = new SecureRandom();
  private final Secret agreed;
  private final RevocationSync revocations;

  public ReaderSession(Settings settings, HistoryTransport transport) {
    this.settings = settings;
    this.transport = transport;
    this.revocations = new RevocationSync(settings.issuer(), settings.state());
    try {
      Identity service =
          revocations
              .trust()
              .withoutExpiry()
              .verify(settings.serviceCertificate(), Role.SERVICE, settings.clock().instant());
      agreed = settings.keys().agree(service.keys());
    } catch (UntrustedException | WeakKeyException e) {
      throw new InvalidInputException("the service's certificate is refused: " + e.getMessage());
    }
  }

  /** The reader's grants on one stream or, for the empty one, on all. They are not yet checked. */
  public List<GrantRef> grantRefs(String stream) {
    Set<GrantRef> all = new LinkedHashSet<>();
    Map<Integer, GrantRef> unfinished = new TreeMap<>();
    for (ReaderAnswer.GrantList page : pages(stream, null)) {
      take(page, all, unfinished);
    }
    while (!unfinished.isEmpty()) {
      int shard = unfinished.keySet().iterator().next();
      for (ReaderAnswer.GrantList page : pages(stream, unfinished.remove(shard))) {
        if (page.shard() == shard) {
          take(page, all, unfinished);
        }
      }
    }
    return all.stream()
        .sorted(Comparator.comparing(GrantRef::stream).thenComparing(GrantRef::view))
        .toList();
  }

  /**
   * Fetches and checks grants, and leaves out those of an owner that the reader does not want.
   *
   * @param unusable told why a grant is left out. Any owner can make one for any key, which must
   *     not keep a reader from the others.
   */
  public List<HeldGrant> fetch(List<GrantRef> grantRefs, Consumer<ZephException> unusable) {
    return fetch(grantRefs, settings.owner(), unusable);
  }

  private List<HeldGrant> fetch(
      List<GrantRef> grantRefs, @Nullable String owner, Consumer<ZephException> unusable) {
    if (!grantRefs.isEmpty()) {
      updateTrust(grantRefs.get(0).stream());
    }
    List<HeldGrant> grants = new ArrayList<>();
    for (GrantRef ref : grantRefs) {
      ReaderRequest request = new ReaderRequest(now(), ref.grant(), null, new ReaderRequest.Keys());
      ReaderAnswer.Keys reply;
      try {
        reply = only(ref.stream(), request, ReaderAnswer.Keys.class);
      } catch (PolicyRefusedException endedMeanwhile) {
        continue;
      }
      HeldGrant grant;
      try {
        grant = HeldGrant.check(reply.grant(), settings, revocations.trust(), owner != null);
      } catch (ZephException e) {
        unusable.accept(e);
        continue;
      }
      if (!grant.stream().equals(ref.stream()) || !grant.terms().id().equals(ref.grant())) {
        throw unfitAnswer();
      }
      if (owner == null || grant.owner().equals(owner)) {
        grants.add(grant);
      }
    }
    return grants;
  }

  public List<Grant> grants(Consumer<ZephException> unusable) {
    return fetch(grantRefs(""), unusable).stream().map(HeldGrant::outline).toList();
  }

  /** A stream under the reader's grants, or only those of a view. */
  public StreamReader open(String stream, @Nullable String view) {
    return open(stream, view, settings.owner());
  }

  /**
   * The same under one owner's grants, which pins that owner; or without one, the pinned owner's.
   */
  public StreamReader open(String stream, @Nullable String view, @Nullable String named) {
    String owner =
        named != null ? named : settings.state().owner(settings.topics(), stream).orElse(null);
    List<ZephException> unusable = new ArrayList<>();
    List<HeldGrant> grants =
        fetch(
            grantRefs(Names.require("stream", stream)).stream()
                .filter(each -> view == null || each.view().equals(view))
                .toList(),
            owner,
            unusable::add);
    if (grants.isEmpty() && !unusable.isEmpty()) {
      throw unusable.get(0);
    }
    if (grants.isEmpty()) {
      throw new PolicyRefusedException(
          "this key has no grant for the stream %s%s"
              .formatted(
                  Suggestions.quote(stream),
                  owner == null ? "" : " from " + Suggestions.quote(owner)));
    }
    if (named != null) {
      settings.state().pin(settings.topics(), stream, named);
    }
    return new StreamReader(this, grants);
  }

  /** A pass comes from the owner's controller and not through the server, so it names the owner. */
  public StreamReader openWithPass(String pass) {
    SignedCommand signed = ReaderText.parsePass(pass);
    updateTrust(signed.body().stream());
    HeldGrant grant = HeldGrant.check(signed, settings, revocations.trust(), true);
    String owner = settings.owner();
    if (owner != null && !owner.equals(grant.owner())) {
      throw new PolicyRefusedException("the pass is not from " + Suggestions.quote(owner));
    }
    return new StreamReader(this, List.of(grant));
  }

  /** Offers a list to the deployment, and says whether it has that one, or later ones, by now. */
  public boolean publish(RevocationList list) {
    revocations.add(list);
    return exchangeLists(ANY_STREAM);
  }

  <T extends ReaderAnswer> T ask(
      HeldGrant grant, ReaderRequest.Subject subject, Class<T> expected) {
    grant.requireUnrevoked(revocations.trust());
    return only(
        grant.stream(),
        new ReaderRequest(now(), grant.terms().id(), grant.pass(), subject),
        expected);
  }

  static ZephException unfitAnswer() {
    return new ZephException("the transformer's answer does not fit the question");
  }

  private void updateTrust(String stream) {
    exchangeLists(stream);
    try {
      revocations
          .trust()
          .verify(settings.serviceCertificate(), Role.SERVICE, settings.clock().instant());
    } catch (UntrustedException e) {
      throw new ZephException("the service's certificate is refused: " + e.getMessage());
    }
  }

  private boolean exchangeLists(String stream) {
    return revocations.run(
        subject ->
            only(
                stream,
                new ReaderRequest(now(), Bytes.EMPTY, null, subject),
                ReaderAnswer.Revocations.class));
  }

  private static void take(
      ReaderAnswer.GrantList page, Set<GrantRef> all, Map<Integer, GrantRef> unfinished) {
    if (all.addAll(page.grantRefs()) && page.more()) {
      unfinished.put(page.shard(), page.grantRefs().get(page.grantRefs().size() - 1));
    }
  }

  private List<ReaderAnswer.GrantList> pages(String stream, @Nullable GrantRef after) {
    ReaderRequest request =
        new ReaderRequest(now(), Bytes.EMPTY, null, new ReaderRequest.GrantList(after));
    List<ReaderAnswer.GrantList> pages = exchange(stream, request, ReaderAnswer.GrantList.class);
    long shards = pages.stream().map(ReaderAnswer.GrantList::shard).distinct().count();
    if (pages.isEmpty() || (stream.isEmpty() && shards != pages.get(0).shards())) {
      throw unfitAnswer();
    }
    return pages;
  }

  private <T extends ReaderAnswer> T only(String stream, ReaderRequest request, Class<T> expected) {
    List<T> replies = exchange(stream, request, expected);
    if (replies.size() != 1) {
      throw unfitAnswer();
    }
    return replies.get(0);
  }

  private <T extends ReaderAnswer> List<T> exchange(
      String stream, ReaderRequest request, Class<T> expected) {
    byte[] id = new byte[SealedRequest.ID_LENGTH];
    random.nextBytes(id);
    SealedRequest sealed =
        SealedRequest.of(
            request, settings.keys().publicKeys(), Bytes.of(id), stream, agreed, settings.topics());
    List<T> replies = new ArrayList<>();
    for (byte[] answer : transport.exchange(SealedRequest.FORMAT.encode(sealed))) {
      ReaderAnswer reply =
          sealed
              .openAnswer(answer, agreed, settings.topics())
              .orElseThrow(
                  () ->
                      new ZephException(
                          "an answer is not from the service: check its certificate and the"
                              + " deployment's name"));
      if (reply instanceof ReaderAnswer.Refused refused) {
        throw refusal(refused.reason(), stream);
      }
      if (!expected.isInstance(reply)) {
        throw unfitAnswer();
      }
      replies.add(expected.cast(reply));
    }
    return replies;
  }

  private static ZephException refusal(ReaderAnswer.Reason reason, String stream) {
    return switch (reason) {
      case NO_GRANT ->
          new PolicyRefusedException(
              "the grant or pass for " + Suggestions.quote(stream) + " has ended, or is not known");
      case OUTSIDE_GRANT ->
          new PolicyRefusedException("this is outside the grant for " + Suggestions.quote(stream));
      case STALE -> new ZephException("this machine's clock is far from the transformer's");
    };
  }

  private long now() {
    return settings.clock().millis();
  }
}
