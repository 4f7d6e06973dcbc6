package io.zeph.controller.internal;

import static io.zeph.controller.internal.Deployment.DAY;
import static io.zeph.controller.internal.Deployment.HOUR;
import static io.zeph.controller.internal.Deployment.START;
import static org.assertj.core.api.Assertions.assertThat;

import io.zeph.crypto.internal.Node;
import io.zeph.crypto.internal.Nonce;
import io.zeph.shared.internal.message.Link;
import io.zeph.shared.internal.message.Mark;
import io.zeph.shared.internal.plan.Window;
import io.zeph.shared.internal.plan.Windows;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SealsTest extends HostFixture {
  private Server server;
  private Device device;
  private Mark open;
  private Mark close;

  @BeforeEach
  void publish() {
    server = zeph.plan(homes(3)).publish();
    device = server.device(0);
    open = device.mark(FIRST.start());
    close = device.mark(FIRST.end());
  }

  private String verdict(Mark from, Mark to, Link... links) {
    return zeph.send(server.request(0, FIRST, List.of(from, to), List.of(links))).verdicts().get(0);
  }

  private Mark closeOn(long prefix) {
    return device.mark(FIRST.end(), new Nonce(prefix, 0), close.live());
  }

  @Test
  void forgedSeal_isRefusedAndTheHonestOneStillCounts() {
    assertThat(verdict(open, new Mark(close.node(), close.live() + 1, close.seal())))
        .isEqualTo("invalid_seals");
    assertThat(verdict(server.device(1).mark(FIRST.start()), close)).isEqualTo("invalid_seals");
    assertThat(verdict(open, close)).isEqualTo("ready");
  }

  @Test
  void innerNodeAsBorder_isRefused() {
    Node inner = new Node(close.node().tick(), true, close.node().nonce());

    assertThat(verdict(open, new Mark(inner, close.live(), close.seal())))
        .isEqualTo("invalid_seals");
  }

  @Test
  void marks_ofAShorterOrOtherWindow_areRefused() {
    assertThat(verdict(open, device.mark(START + HOUR / 2))).isEqualTo("invalid_seals");
    assertThat(verdict(device.mark(START + HOUR / 2), close)).isEqualTo("invalid_seals");
    assertThat(verdict(close, device.mark(SECOND.end()))).isEqualTo("invalid_seals");
    assertRefused(zeph.send(server.request(0, FIRST, List.of(), List.of())), "invalid_seals");
    assertRefused(
        zeph.send(
            server.request(0, FIRST, List.of(open, close, device.mark(SECOND.end())), List.of())),
        "invalid_seals");
  }

  @Test
  void marks_withoutTheSkipBorderOrWithFallingLive_areRefused() {
    Windows twoDays = new Windows(2 * DAY, Windows.UTC);
    Window window = twoDays.firstFrom(START);
    Server longer =
        zeph.plan(List.of("home0", "home1", "home2")).with(p -> p.windows = twoDays).publish();
    List<Mark> ends = List.of(device.mark(window.start()), device.mark(window.end()));

    assertRefused(zeph.send(longer.request(0, window, ends, List.of())), "invalid_seals");
    List<Mark> falling = device.marks(window);
    falling.set(1, device.mark(window.start() + DAY, falling.get(1).node().nonce(), 0));
    assertRefused(zeph.send(longer.request(0, window, falling, List.of())), "invalid_seals");
  }

  @Test
  void borders_withOneNonce_areRefused() {
    assertThat(verdict(open, device.mark(FIRST.end(), open.node().nonce(), close.live())))
        .isEqualTo("invalid_seals");
  }

  @Test
  void live_thatDidNotRise_isNoPart() {
    assertThat(verdict(open, device.mark(FIRST.end(), close.node().nonce(), open.live())))
        .isEqualTo("no_readings");
  }

  @Test
  void links_ofTwoRestarts_joinTheBorders() {
    Node inner = new Node(open.node().tick(), true, new Nonce(2, 0));

    assertThat(verdict(open, closeOn(3), device.link(2, open.node()), device.link(3, inner)))
        .isEqualTo("ready");
  }

  @Test
  void sealsOfTwoBranches_areRefused() {
    Link restored = device.link(2, device.mark(START - HOUR).node());
    Link ofAnotherBranch =
        device.link(2, new Node(open.node().tick(), false, new Nonce(9, Integer.MAX_VALUE)));

    assertThat(verdict(open, closeOn(2), restored)).isEqualTo("invalid_seals");
    assertThat(verdict(open, closeOn(2), ofAnotherBranch)).isEqualTo("invalid_seals");
    assertThat(verdict(open, closeOn(2))).isEqualTo("invalid_seals");
    assertThat(verdict(open, closeOn(2), new Link(2, open.node(), restored.seal())))
        .isEqualTo("invalid_seals");
    assertThat(verdict(open, close, restored)).isEqualTo("invalid_seals");
    assertThat(verdict(open, closeOn(Device.PREFIX))).isEqualTo("invalid_seals");
  }

  @Test
  void secondRequest_withOtherSeals_takesTheAnswerBack() {
    verdict(open, close);

    assertThat(verdict(open, closeOn(2), device.link(2, open.node()))).isEqualTo("invalid_seals");
    assertThat(zeph.host.size().openWindows()).isZero();
  }
}
