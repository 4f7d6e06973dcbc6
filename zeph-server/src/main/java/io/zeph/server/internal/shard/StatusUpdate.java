package io.zeph.server.internal.shard;

import java.util.ArrayList;
import java.util.List;

/** What has become final in one window since the last report. */
final class StatusUpdate {
  final List<Integer> complete = new ArrayList<>();

  /** Those of the complete ones that can give holder bits. */
  final List<Integer> proving = new ArrayList<>();

  final List<Integer> excluded = new ArrayList<>();

  /** Those of the excluded that lack only a budget. */
  final List<Integer> outOfBudget = new ArrayList<>();

  int work;
}
