package io.zeph.cli.internal.daemon;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An address on loopback that is silent until it is opened, and then leads to a test's broker. */
final class LateBroker implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ServerSocket door = new ServerSocket(0, 50, LOOPBACK);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final int brokerPort;

  LateBroker(String broker) throws IOException {
    brokerPort = Integer.parseInt(broker.substring(broker.lastIndexOf(':') + 1));
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, LOOPBACK)) {
      return socket.getLocalPort();
    }
  }

  String address() {
    return "127.0.0.1:" + door.getLocalPort();
  }

  void open() {
    threads.execute(
        () -> {
          try {
            while (true) {
              Socket client = door.accept();
              Socket broker = new Socket(LOOPBACK, brokerPort);
              threads.execute(() -> relay(client, broker));
              threads.execute(() -> relay(broker, client));
            }
          } catch (IOException closed) {
            // The test is over.
          }
        });
  }

  @Override
  public void close() throws IOException {
    door.close();
    threads.shutdownNow();
  }

  private static void relay(Socket from, Socket to) {
    try (from;
        to) {
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException closed) {
      // One side has hung up.
    }
  }
}
