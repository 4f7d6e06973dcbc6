package io.zeph.cli.internal.http;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Who may call a route.
 *
 * @param roles any one of these admits a token
 * @param owner whether an owner may call it for themselves, as the path's {@code {owner}}
 * @param anyToken whether every valid token may call it
 * @param session whether a signed-in browser may call it, without sending the token
 */
public record Access(List<ApiRole> roles, boolean owner, boolean anyToken, boolean session) {
  public static final Access OPEN = new Access(List.of(), false, false, true);
  static final Access ANY_TOKEN = new Access(List.of(), false, true, true);

  public static Access to(ApiRole... roles) {
    return new Access(List.of(roles), false, false, true);
  }

  public Access orOwner() {
    return new Access(roles, true, false, session);
  }

  /** For a route that hands out secrets, which a stray link or a script in a page must not get. */
  public Access byTokenOnly() {
    return new Access(roles, owner, anyToken, false);
  }

  boolean isOpen() {
    return equals(OPEN);
  }

  /** Runs before any look-up, so that a refusal does not tell whether an owner exists. */
  void check(Caller caller, Map<String, String> pathParameters) {
    boolean isOwner =
        owner && caller.owner() != null && caller.owner().equals(pathParameters.get("owner"));
    if (!anyToken && !isOwner && Collections.disjoint(roles, caller.roles())) {
      throw new ApiException(
          ErrorCode.FORBIDDEN,
          roles.isEmpty()
              ? "only the owner can do this"
              : "this needs a token with the role "
                  + roles.stream().map(ApiRole::toString).collect(Collectors.joining(" or "))
                  + (owner ? ", or the owner's own token" : ""));
    }
  }
}
