package io.zeph.server.internal.message;

/**
 * How the noise in a total is made up of the parties' shares.
 *
 * @param added how many shares of noise the parties add
 * @param perDraw how many of them make one whole draw
 */
public record NoiseShares(int added, int perDraw) {
  /** Each counted owner adds a share, sized so that those who do not collude suffice. */
  public static NoiseShares ofOwners(int countedOwners, int colluders) {
    return new NoiseShares(countedOwners, countedOwners - colluders);
  }

  public static NoiseShares wholeDraws(int parties) {
    return new NoiseShares(parties, 1);
  }
}
