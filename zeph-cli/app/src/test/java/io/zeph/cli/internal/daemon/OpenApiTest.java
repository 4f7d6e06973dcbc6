package io.zeph.cli.internal.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.zeph.cli.internal.controller.ControllerDaemon;
import io.zeph.cli.internal.controller.TrusteeDaemon;
import io.zeph.cli.internal.http.ApiRole;
import io.zeph.cli.internal.http.ErrorCode;
import io.zeph.cli.internal.http.Route;
import io.zeph.cli.internal.identity.IssuerDaemon;
import io.zeph.cli.internal.server.HistoryRelay;
import io.zeph.cli.internal.server.ServerCommand;
import io.zeph.shared.internal.message.Topics;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class OpenApiTest {
  static Stream<Object[]> daemons() {
    // No handler runs, so none needs what it would call.
    return Stream.of(
        new Object[] {"trustee", TrusteeDaemon.routes(null, null, null, null)},
        new Object[] {"issuer", IssuerDaemon.routes(null, null)},
        new Object[] {
          "server",
          ServerCommand.routes(
              null, Map.of(), new HistoryRelay(Map.of(), new Topics("zeph")), Optional::empty, null)
        },
        new Object[] {"controller", ControllerDaemon.routes(null, null, null, null)});
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("daemons")
  void document_hasExactlyTheRoutesAndTheirRoles(String daemon, List<Route> routes)
      throws IOException {
    Map<String, List<String>> served = new TreeMap<>();
    for (Route route : routes) {
      List<String> roles =
          new ArrayList<>(route.access().roles().stream().map(ApiRole::toString).toList());
      if (route.access().owner()) {
        roles.add("owner");
      }
      if (route.access().anyToken()) {
        roles.add("any");
      }
      served.put(route.method().toLowerCase(Locale.ROOT) + " " + route.path(), roles);
    }

    JsonNode document = document(daemon);
    Map<String, List<String>> documented = new TreeMap<>();
    for (Map.Entry<String, JsonNode> path : document.get("paths").properties()) {
      for (Map.Entry<String, JsonNode> operation : path.getValue().properties()) {
        if (!operation.getKey().equals("parameters")) {
          List<JsonNode> scopes = operation.getValue().get("security").findValues("token");
          documented.put(
              operation.getKey() + " " + path.getKey(),
              scopes.stream().map(scope -> scope.path(0).asText("any")).toList());
        }
      }
    }

    assertThat(documented).isEqualTo(served);
    assertThat(document.findValuesAsText("$ref"))
        .allMatch(target -> !document.at(target.substring(1)).isMissingNode());
    assertThat(document.at("/components/responses/Failure").findValue("enum"))
        .map(JsonNode::asText)
        .containsExactlyElementsOf(Arrays.stream(ErrorCode.values()).map(ErrorCode::code).toList());
  }

  @ParameterizedTest
  @CsvSource({
    "Owner,controller.Responses$Owner",
    "Stream,controller.Responses$Stream",
    "Device,controller.Responses$Device",
    "Reporting,controller.Responses$Reporting",
    "Policy,controller.Responses$Policy",
    "Choice,controller.Responses$Choice",
    "Budget,controller.Responses$Budget",
    "Release,controller.Responses$Release",
    "Query,controller.Responses$Query",
    "FormerQuery,controller.Responses$FormerQuery",
    "Schema,controller.Responses$Schema",
    "DeviceOptions,controller.Bodies$Device",
    "AddedOwner,controller.EnrolmentRoutes$AddedOwner",
    "EnrolledStream,controller.EnrolmentRoutes$NewStream",
    "Handover,controller.EnrolmentRoutes$Handover",
    "Proof,controller.SignUp$Proof",
    "Certified,controller.SignUp$Certified",
    "NewDevice,controller.Bodies$NewDevice",
    "Import,controller.Bodies$Import",
    "Imported,controller.Bodies$Imported",
    "OwnerFile,controller.Bodies$OwnerFile",
    "NewGrant,history.HistoryBodies$NewGrant",
    "Grant,history.HistoryResponses$Grant",
    "Span,history.HistoryResponses$Span",
    "GrantPreview,history.HistoryResponses$Preview",
    "GrantProblem,history.HistoryResponses$Problem",
    "Exposure,history.HistoryResponses$Exposure",
    "PassInfo,history.HistoryResponses$Pass",
    "Retention,history.HistoryResponses$Rule"
  })
  void controllerSchema_hasTheFieldsOfItsBody(String schema, String record) throws Exception {
    Stream<String> fields =
        Arrays.stream(Class.forName("io.zeph.cli.internal." + record).getRecordComponents())
            .map(
                component ->
                    component.getName().replaceAll("([A-Z])", "_$1").toLowerCase(Locale.ROOT));

    assertThat(
            document("controller").at("/components/schemas/" + schema + "/properties").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrderElementsOf(fields.toList());
  }

  static JsonNode document(String daemon) throws IOException {
    try (InputStream in = Route.class.getResourceAsStream(daemon + ".openapi.yaml")) {
      return new YAMLMapper().readTree(in);
    }
  }
}
