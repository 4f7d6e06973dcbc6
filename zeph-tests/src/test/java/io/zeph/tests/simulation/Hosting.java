package io.zeph.tests.simulation;

import java.util.List;

/** How the six owners are spread over three hosts, and over those hosts' parties. */
enum Hosting {
  OWN_PARTIES(List.of("ab", "cd", "ef"), 2),
  ONE_PARTY_A_HOST(List.of("ab", "cd", "ef"), 1),

  /** The first host has two shared parties, and the other owners act for themselves. */
  SEVERAL_PARTIES(List.of("abcd", "e", "f"), 2),

  /** The first host's party can meet a floor alone, and then masks with nobody. */
  LARGE_PARTY(List.of("abcd", "e", "f"), 1);

  /** Each letter is an owner's name. */
  final List<String> ownersByHost;

  final int partiesPerHost;

  Hosting(List<String> ownersByHost, int partiesPerHost) {
    this.ownersByHost = ownersByHost;
    this.partiesPerHost = partiesPerHost;
  }

  /** Seven shares no factor with the periods of a seed's other choices. */
  static Hosting of(long seed) {
    return values()[Math.floorMod(seed, 7) / 2];
  }
}
