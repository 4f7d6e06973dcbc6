package io.zeph.tests.oracle;

import java.util.Arrays;
import java.util.List;

/** Ridge regression of the totals of sets on who was in them, each window with its own level. */
final class SetRegression {
  private static final int SWEEPS = 100;

  private final double[][] gram;
  private final double[] moments;

  SetRegression(int owners) {
    gram = new double[owners][owners];
    moments = new double[owners];
  }

  /** One window's disjoint sets of equal size. */
  void add(List<List<Integer>> sets, double[] totals) {
    double level = Arrays.stream(totals).average().orElseThrow();
    for (int s = 0; s < sets.size(); s++) {
      for (int owner : sets.get(s)) {
        moments[owner] += totals[s] - level;
        for (int t = 0; t < sets.size(); t++) {
          for (int other : sets.get(t)) {
            gram[owner][other] += (s == t ? 1 : 0) - 1.0 / sets.size();
          }
        }
      }
    }
  }

  /** Each owner's distance from the average, by Gauss-Seidel. */
  double[] solve(double penalty) {
    double[] estimate = new double[moments.length];
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
      for (int i = 0; i < estimate.length; i++) {
        double residual = moments[i] - penalty * estimate[i];
        for (int j = 0; j < estimate.length; j++) {
          residual -= gram[i][j] * estimate[j];
        }
        estimate[i] += residual / (gram[i][i] + penalty);
      }
    }
    return estimate;
  }
}
