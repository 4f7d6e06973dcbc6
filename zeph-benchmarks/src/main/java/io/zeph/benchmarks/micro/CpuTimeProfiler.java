package io.zeph.benchmarks.micro;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/** Processor time of all Java threads. Unlike wall time, it leaves out other programs' turns. */
public final class CpuTimeProfiler implements InternalProfiler {
  static final String RESULT = "cpu.time.norm";

  private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
  private final Map<Long, Long> before = new HashMap<>();

  @Override
  public String getDescription() {
    return "Processor time per operation";
  }

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
    for (long thread : threads.getAllThreadIds()) {
      before.put(thread, threads.getThreadCpuTime(thread));
    }
  }

  @Override
  public List<ScalarResult> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    double nanos = 0;
    for (long thread : threads.getAllThreadIds()) {
      // A thread that has just ended reports -1.
      nanos +=
          (double) Math.max(0, threads.getThreadCpuTime(thread) - before.getOrDefault(thread, 0L));
    }
    double perOperation = nanos / (double) result.getMetadata().getAllOps();
    return List.of(new ScalarResult(RESULT, perOperation, "ns/op", AggregationPolicy.AVG));
  }
}
