package io.zeph.cli.internal.http;

import io.zeph.shared.InvalidInputException;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Whom a token stands for.
 *
 * @param owner the one owner whose data the token may see and change, in which case it has no role
 */
public record Caller(String name, Set<ApiRole> roles, @Nullable String owner) {
  static final Caller ANONYMOUS = new Caller("anonymous", Set.of(), null);

  public Caller {
    roles = Collections.unmodifiableSortedSet(new TreeSet<>(roles));
    if (owner != null && !roles.isEmpty()) {
      throw new InvalidInputException("an owner's token cannot have a role too");
    }
  }

  public void require(ApiRole role) {
    if (!roles.contains(role)) {
      throw new ApiException(ErrorCode.FORBIDDEN, "this needs a token with the role " + role);
    }
  }
}
