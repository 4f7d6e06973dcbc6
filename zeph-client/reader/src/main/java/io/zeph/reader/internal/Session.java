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
import io.zeph.shared.internal.history.Holding;
import io.zeph.shared.internal.history.Question;
import io.zeph.shared.internal.history.ReaderText;
import io.zeph.shared.internal.history.Reply;
import io.zeph.shared.internal.history.SealedQuestion;
import io.zeph.shared.internal.history.SignedOrder;
import io.zeph.shared.internal.message.Names;
import io.zeph.shared.internal.message.Topics;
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

/** A reader's side of its talk with one deployment's transformer. */
public final class Session {
  /** Any shard knows the lists, and this name picks one. */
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
      Memory memory) {}

  private final Settings settings;
  private final HistoryTransport transport;
  private final SecureRandom random = new SecureRandom();
  private final Secret agreed;
  private final RevocationSync revocations;

  public Session(Settings settings, HistoryTransport transport) {
    this.settings = settings;
    this.transport = transport;
    this.revocations = new RevocationSync(settings.issuer(), settings.memory());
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
  public List<Holding> holdings(String stream) {
    Set<Holding> all = new LinkedHashSet<>();
    Map<Integer, Holding> unfinished = new TreeMap<>();
    for (Reply.Holdings page : pages(stream, null)) {
      take(page, all, unfinished);
    }
    while (!unfinished.isEmpty()) {
      int shard = unfinished.keySet().iterator().next();
      for (Reply.Holdings page : pages(stream, unfinished.remove(shard))) {
        if (page.shard() == shard) {
          take(page, all, unfinished);
        }
      }
    }
    return all.stream()
        .sorted(Comparator.comparing(Holding::stream).thenComparing(Holding::view))
        .toList();
  }

  /**
   * Fetches and checks grants, and leaves out those of an owner that the reader does not want.
   *
   * @param unusable told why a grant is left out. Any owner can make one for any key, which must
   *     not keep a reader from the others.
   */
  public List<HeldGrant> fetch(List<Holding> holdings, Consumer<ZephException> unusable) {
    return fetch(holdings, settings.owner(), unusable);
  }

  private List<HeldGrant> fetch(
      List<Holding> holdings, @Nullable String owner, Consumer<ZephException> unusable) {
    if (!holdings.isEmpty()) {
      updateTrust(holdings.get(0).stream());
    }
    List<HeldGrant> grants = new ArrayList<>();
    for (Holding holding : holdings) {
      Question question = new Question(now(), holding.grant(), null, new Question.Keys());
      Reply.Keys reply;
      try {
        reply = only(holding.stream(), question, Reply.Keys.class);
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
      if (!grant.stream().equals(holding.stream()) || !grant.terms().id().equals(holding.grant())) {
        throw nonsense();
      }
      if (owner == null || grant.owner().equals(owner)) {
        grants.add(grant);
      }
    }
    return grants;
  }

  public List<Grant> grants(Consumer<ZephException> unusable) {
    return fetch(holdings(""), unusable).stream().map(HeldGrant::outline).toList();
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
        named != null ? named : settings.memory().owner(settings.topics(), stream).orElse(null);
    List<ZephException> unusable = new ArrayList<>();
    List<HeldGrant> grants =
        fetch(
            holdings(Names.require("stream", stream)).stream()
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
      settings.memory().pin(settings.topics(), stream, named);
    }
    return new StreamReader(this, grants);
  }

  /** A pass comes from the owner's controller and not through the server, so it names the owner. */
  public StreamReader openWithPass(String pass) {
    SignedOrder signed = ReaderText.parsePass(pass);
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

  <T extends Reply> T ask(HeldGrant grant, Question.Subject subject, Class<T> expected) {
    grant.requireUnrevoked(revocations.trust());
    return only(
        grant.stream(), new Question(now(), grant.terms().id(), grant.pass(), subject), expected);
  }

  static ZephException nonsense() {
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
            only(stream, new Question(now(), Bytes.EMPTY, null, subject), Reply.Revocations.class));
  }

  private static void take(
      Reply.Holdings page, Set<Holding> all, Map<Integer, Holding> unfinished) {
    if (all.addAll(page.holdings()) && page.more()) {
      unfinished.put(page.shard(), page.holdings().get(page.holdings().size() - 1));
    }
  }

  private List<Reply.Holdings> pages(String stream, @Nullable Holding after) {
    Question question = new Question(now(), Bytes.EMPTY, null, new Question.Holdings(after));
    List<Reply.Holdings> pages = exchange(stream, question, Reply.Holdings.class);
    long shards = pages.stream().map(Reply.Holdings::shard).distinct().count();
    if (pages.isEmpty() || (stream.isEmpty() && shards != pages.get(0).shards())) {
      throw nonsense();
    }
    return pages;
  }

  private <T extends Reply> T only(String stream, Question question, Class<T> expected) {
    List<T> replies = exchange(stream, question, expected);
    if (replies.size() != 1) {
      throw nonsense();
    }
    return replies.get(0);
  }

  private <T extends Reply> List<T> exchange(String stream, Question question, Class<T> expected) {
    byte[] id = new byte[SealedQuestion.ID_LENGTH];
    random.nextBytes(id);
    SealedQuestion sealed =
        SealedQuestion.of(
            question,
            settings.keys().publicKeys(),
            Bytes.of(id),
            stream,
            agreed,
            settings.topics());
    List<T> replies = new ArrayList<>();
    for (byte[] answer : transport.exchange(SealedQuestion.FORMAT.encode(sealed))) {
      Reply reply =
          sealed
              .openAnswer(answer, agreed, settings.topics())
              .orElseThrow(
                  () ->
                      new ZephException(
                          "an answer is not from the service: check its certificate and the"
                              + " deployment's name"));
      if (reply instanceof Reply.Refused refused) {
        throw refusal(refused.why(), stream);
      }
      if (!expected.isInstance(reply)) {
        throw nonsense();
      }
      replies.add(expected.cast(reply));
    }
    return replies;
  }

  private static ZephException refusal(Reply.Why why, String stream) {
    return switch (why) {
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
