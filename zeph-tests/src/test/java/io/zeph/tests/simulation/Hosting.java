package io.zeph.tests.simulation;

import java.util.List;

/** How the six owners are spread over three hosts, and over those hosts' parties. */
enum Hosting {
  OWN_PARTIES("ab cd ef", 2),
  ONE_PARTY_A_HOST("ab cd ef", 1),

  /** The first host has two shared parties, and the other owners act for themselves. */
  SEVERAL_PARTIES("abcd e f", 2),

  /** The first host's party can meet a floor alone, and then masks with nobody. */
  LARGE_PARTY("abcd e f", 1);

  /** A word for each host, in which each letter is an owner's name. */
  private final String ownersByHost;

  final int partiesPerHost;

  Hosting(String ownersByHost, int partiesPerHost) {
    this.ownersByHost = ownersByHost;
    this.partiesPerHost = partiesPerHost;
  }

  List<String> ownersByHost() {
    return List.of(ownersByHost.split(" ", -1));
  }

  /** Seven shares no factor with the periods of a seed's other choices. */
  static Hosting of(long seed) {
    return values()[Math.floorMod(seed, 7) / 2];
  }
}
