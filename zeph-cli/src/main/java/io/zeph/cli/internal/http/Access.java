package io.zeph.cli.internal.http;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Who may call a route.
 *
 * @param roles any one of these admits a token; none means that no token is needed
 * @param owner whether the token of the owner that the path names as {@code {owner}} does too
 */
public record Access(List<ApiRole> roles, boolean owner) {
  public static final Access OPEN = new Access(List.of(), false);

  public static Access to(ApiRole... roles) {
    return new Access(List.of(roles), false);
  }

  public Access orOwner() {
    return new Access(roles, true);
  }

  boolean isOpen() {
    return equals(OPEN);
  }

  /** Runs before any look-up, so that a refusal does not tell whether an owner exists. */
  void check(Caller caller, Map<String, String> pathParameters) {
    boolean isOwner =
        owner && caller.owner() != null && caller.owner().equals(pathParameters.get("owner"));
    if (!isOwner && Collections.disjoint(roles, caller.roles())) {
      throw new ApiException(
          ErrorCode.FORBIDDEN,
          "this needs a token with the role "
              + roles.stream().map(ApiRole::toString).collect(Collectors.joining(" or "))
              + (owner ? ", or the owner's own token" : ""));
    }
  }
}
