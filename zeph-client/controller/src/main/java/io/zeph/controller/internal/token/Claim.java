package io.zeph.controller.internal.token;

import io.zeph.controller.internal.plan.LocalMember;
import io.zeph.controller.internal.plan.ReleaseTerms;
import io.zeph.shared.internal.message.Request;
import io.zeph.shared.internal.plan.Window;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * A request for one stream's window that has passed its checks, and has no token yet. It claims the
 * window's time or budget, in competition with the owner's other claims.
 */
public final class Claim {
  enum Status {
    /** Neither stored nor answered so far. */
    NEW,
    /** It passes the ledger, but not together with what others have reserved. */
    DEFERRED,
    RESERVED
  }

  static final Comparator<Claim> IN_WINDOW_ORDER =
      Comparator.comparingLong(claim -> claim.window().start());

  final LocalMember member;
  final Request request;
  final TokenIssuer issuer;
  final long since;
  Status status;

  /** Whether the transformer has been asked to leave it out. */
  boolean withdrawing;

  /** The ledger's row that has it, or will have it by the commit. */
  ClaimRows.@Nullable Row row;

  /** Only {@link OwnerClaims} and its index change it. */
  @Nullable ReleaseTerms held;

  /** The terms that it passed under on arrival, until it is decided later in the same batch. */
  @Nullable ReleaseTerms onArrival;

  /** All of its owner's, while it is open. */
  @Nullable OwnerClaims rivals;

  /** The message that brought it, until it is stored. */
  ClaimRows.@Nullable Received source;

  // Its neighbours in the ClaimQueue.
  @Nullable Claim older;
  @Nullable Claim newer;

  Claim(LocalMember member, Request request, TokenIssuer issuer, long since, Status status) {
    this.member = member;
    this.request = request;
    this.issuer = issuer;
    this.since = since;
    this.status = status;
  }

  public LocalMember member() {
    return member;
  }

  String stream() {
    return member.stream().name();
  }

  public Request request() {
    return request;
  }

  public int attempt() {
    return request.attempt();
  }

  public Window window() {
    return request.window();
  }

  /**
   * The terms under which it holds time and budget against other claims, or null while it holds
   * none.
   */
  public @Nullable ReleaseTerms held() {
    return held;
  }
}
