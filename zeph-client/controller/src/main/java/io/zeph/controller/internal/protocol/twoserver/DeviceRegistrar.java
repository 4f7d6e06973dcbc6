package io.zeph.controller.internal.protocol.twoserver;

import io.zeph.controller.Enrolment;
import io.zeph.controller.internal.owner.OwnedStream;
import io.zeph.controller.internal.owner.OwnerStore;
import io.zeph.controller.internal.owner.StreamState;
import io.zeph.controller.internal.protocol.NamedTrustees;
import io.zeph.crypto.internal.Bytes;
import io.zeph.crypto.internal.Secret;
import io.zeph.crypto.internal.identity.Trust;
import io.zeph.party.internal.runtime.PartyContext;
import io.zeph.shared.internal.message.Registrant;
import io.zeph.shared.internal.message.Registration;
import io.zeph.shared.internal.policy.Choice;
import io.zeph.shared.internal.policy.Policy;
import io.zeph.shared.internal.schema.Protocol;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Equips devices for two-server reports, registers them with their light server, and renews their
 * consent.
 */
final class DeviceRegistrar extends NamedTrustees {
  private final PartyContext context;
  private final ConsentRenewals renewals;

  DeviceRegistrar(PartyContext context, OwnerStore owners) {
    this.context = context;
    this.renewals = new ConsentRenewals(context, owners);
  }

  @Override
  public StreamState.Epoch equip(NewDevice device, StreamState.Epoch epoch) {
    long consentFrom =
        Math.max(
            epoch.fromTick() * device.schema().tickMillis(),
            device.policy().backfill() ? 0 : context.now());
    boolean countsShow = epoch.perEvent() || !epoch.rawAttributes().isEmpty();
    StreamState.Reporting reporting =
        new ReportingEditor(context, device.owner(), device.schema())
            .of(device.stream(), device.earlier(), device.policy(), consentFrom, countsShow);
    return reporting == null ? epoch : epoch.with(reporting);
  }

  @Override
  public StreamState retireDevice(OwnedStream stream, StreamState state) {
    StreamState.Reporting replaced = state.epochs().get(state.lastEpoch()).reporting();
    return replaced == null
        ? state
        : state.withLastReporting(
            replaced.lapsingAt(Consents.lastExpiry(stream, replaced, context.now())));
  }

  @Override
  public void checkBatch(List<Enrolment> enrolments, List<StreamState> states) {
    ReportingEditor.requireOneLightServerPerBudget(enrolments, states);
  }

  @Override
  public boolean needsNewCredentials(StreamState state) {
    Policy policy = state.policy().policy();
    List<Choice> wanted =
        policy.choices().stream().filter(each -> each.protocol() == Protocol.TWO_SERVER).toList();
    StreamState.Reporting reporting = state.epochs().get(state.lastEpoch()).reporting();
    if (reporting == null) {
      return !wanted.isEmpty();
    }
    return !Set.copyOf(wanted).equals(Set.copyOf(reporting.terms().choices()))
        || !policy.trustees().get(0).equals(reporting.lightServerName())
        || context.settings().trusteeCertificates().stream()
            .map(Trust::parseUnverified)
            .noneMatch(each -> each.keys().equals(reporting.lightServer()))
        || policy.validUntilMillis() != reporting.untilMillis();
  }

  /** Without one, the heavy server keeps none of the reports that a device still sends. */
  @Override
  public Optional<Registration> registration(OwnedStream stream, int number) {
    StreamState.Reporting reporting = stream.state().epochs().get(number).reporting();
    if (reporting == null
        || stream.state().epochs().get(number).inherited()
        || number <= stream.state().lastEpoch() - Registration.MAX_PER_STREAM
        || reporting.terms().choices().stream()
            .noneMatch(stream.state().policy().policy().choices()::contains)) {
      return Optional.empty();
    }
    Secret secret = stream.keys(number).auth().reportSecret();
    Registrant device = new Registrant(reporting.terms(), Registrant.keyIdOf(secret));
    Bytes sealedFor =
        Registration.context(
            context.settings().topics().deployment(),
            stream.owner().name(),
            stream.owner().id(),
            stream.name(),
            device);
    return Optional.of(
        new Registration(
            device,
            reporting.lightServer().id(),
            reporting
                .lightServer()
                .seal(Registration.LABEL, sealedFor, secret.expose(), context.random()),
            Consents.unbrokenSince(stream.state(), reporting),
            Consents.sign(stream, number, reporting, sealedFor, context.now())));
  }

  @Override
  public void renewDue(Consumer<OwnedStream> announce) {
    renewals.renewDue(announce);
  }

  @Override
  public boolean isAnsweredByController() {
    return false;
  }
}
