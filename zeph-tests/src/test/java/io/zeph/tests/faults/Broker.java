package io.zeph.tests.faults;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import kafka.Kafka;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;

/** One node of a Kafka cluster on loopback, which is both a broker and a voter. */
public final class Broker {
  private static final String SETTINGS =
      """
      process.roles=broker,controller
      node.id=%d
      log.dirs=%s
      listeners=PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d
      controller.listener.names=CONTROLLER
      controller.quorum.voters=%s
      default.replication.factor=%6$d
      offsets.topic.replication.factor=%6$d
      transaction.state.log.replication.factor=%6$d
      min.insync.replicas=%7$d
      transaction.state.log.min.isr=%7$d
      offsets.topic.num.partitions=3
      transaction.state.log.num.partitions=3
      auto.create.topics.enable=false
      group.initial.rebalance.delay.ms=0
      log.cleaner.dedupe.buffer.size=4194304
      num.network.threads=1
      num.io.threads=2
      """;

  /** The processes of a cluster, not yet started. */
  record Cluster(List<Jvm> nodes, String servers) {}

  private Broker() {}

  /** Takes the file with the node's settings, and the cluster's id. */
  public static void main(String[] args) {
    StorageTool.execute(
        new String[] {
          "format", "--ignore-formatted", "--config", args[0], "--cluster-id=" + args[1]
        },
        System.out);
    Kafka.main(new String[] {args[0]});
  }

  static Cluster cluster(Path folder, int size) throws IOException {
    int port = freePorts(2 * size);
    String voters =
        IntStream.range(0, size)
            .mapToObj(i -> i + "@127.0.0.1:" + (port + size + i))
            .collect(Collectors.joining(","));
    Uuid id = Uuid.randomUuid();
    List<Jvm> nodes = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      String name = "broker-" + i;
      Path settings =
          Files.writeString(
              folder.resolve(name + ".properties"),
              SETTINGS.formatted(
                  i, folder.resolve(name), port + i, port + size + i, voters, size, size / 2 + 1));
      nodes.add(new Jvm(name, folder, List.of("-Xmx384m"), line -> {}, Broker.class, settings, id));
    }
    return new Cluster(
        nodes,
        IntStream.range(0, size)
            .mapToObj(i -> "127.0.0.1:" + (port + i))
            .collect(Collectors.joining(",")));
  }

  /**
   * Below the range from which the system picks, so that a port stays free while its node is down.
   */
  private static int freePorts(int count) {
    return new Random()
        .ints(100, 10_000, 20_000)
        .filter(first -> IntStream.range(first, first + count).allMatch(Broker::isFree))
        .findFirst()
        .orElseThrow();
  }

  private static boolean isFree(int port) {
    try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return probe.isBound();
    } catch (IOException e) {
      return false;
    }
  }
}
