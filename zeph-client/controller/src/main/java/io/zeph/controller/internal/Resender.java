package io.zeph.controller.internal;

import io.zeph.controller.internal.owner.Retractions;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.party.internal.runtime.PartyCounters;
import io.zeph.shared.internal.message.Resend;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Announces all streams and erasures again once the transformer may have missed some of it. Each
 * partition finds its own loss, so requests are collected and served together.
 */
public final class Resender {
  private static final Logger LOG = LoggerFactory.getLogger(Resender.class);
  private static final String DUE = "resend due";
  private static final String LAST_WANTED = "resend wanted at";

  private final PartyContext context;
  private final Registry registry;

  public Resender(PartyContext context, Registry registry) {
    this.context = context;
    this.registry = registry;
  }

  /** Takes a {@link Resend}. A copy of an earlier request has no effect. */
  public void receive(byte[] message) {
    long last = Long.parseLong(context.ledger().setting(LAST_WANTED).orElse("0"));
    if (Resend.FORMAT.decode(message) instanceof Resend.Wanted wanted && wanted.millis() > last) {
      if (wanted.isSignedBy(context.service().keys(), context.settings().topics())) {
        context.ledger().putSetting(LAST_WANTED, Long.toString(wanted.millis()));
        schedule();
      } else {
        context.counters().add(PartyCounters.Event.MESSAGES_FORGED);
      }
    }
  }

  public void schedule() {
    context.ledger().putSetting(DUE, "yes");
  }

  public void resendIfDue() {
    if (context.ledger().setting(DUE).isPresent()) {
      LOG.warn(
          "Kafka has deleted unread messages, so all streams and erasures are announced again");
      context.ledger().removeSetting(DUE);
      registry.announceAll();
      new Retractions(context).resend();
    }
  }
}
