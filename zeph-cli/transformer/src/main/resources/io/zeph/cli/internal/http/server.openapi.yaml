openapi: 3.1.0
info:
  title: Zeph server
  version: "1"
  description: >-
    Schemas, queries and results. An operation's security lists the roles that admit a token; any
    one of them is enough.
servers:
  - url: /
paths:
  /v1/schemas:
    get:
      operationId: listSchemas
      summary: List the schemas.
      security: [{token: [read]}]
      responses:
        "200":
          description: The latest version of each, and its number of streams.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [name, version, tick, streams]
                  properties:
                    name: {type: string}
                    version: {type: integer}
                    tick: {type: string}
                    streams: {type: integer}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: registerSchema
      summary: Register a schema, or a later version of one.
      security: [{token: [admin]}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [yaml]
              additionalProperties: false
              properties:
                yaml: {type: string}
                source: {$ref: "#/components/schemas/Source"}
      responses:
        "200":
          description: What was registered.
          content: {application/json: {schema: {$ref: "#/components/schemas/Answer"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/statements:
    post:
      operationId: execute
      summary: Run SQL statements in order.
      description: >-
        A script that starts, retries or ends a query needs the role launch. None runs unless all
        parse. After that, the first failure ends the script, and earlier statements stand.
      security: [{token: [read]}, {token: [launch]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Sql"}}}
      responses:
        "200":
          description: One answer for each statement.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Answer"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/explanations:
    post:
      operationId: explain
      summary: Explain a text that must be exactly one query. It launches nothing.
      security: [{token: [read]}, {token: [launch]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Sql"}}}
      responses:
        "200":
          description: >-
            The properties that EXPLAIN gives, after the query's name if it has one. The outcome is
            refused, withheld, partly_withheld, uncertain, released or derived. With refused comes a refusal,
            which is the message that a launch would fail with.
          content: {application/json: {schema: {$ref: "#/components/schemas/Answer"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/queries:
    get:
      operationId: listQueries
      summary: List every launch, by name and then the latest first.
      security: [{token: [read]}]
      responses:
        "200":
          description: For each query its name, launch, state, schema, from, topic, sql and epsilon, and until if it has an end.
          content: {application/json: {schema: {$ref: "#/components/schemas/Table"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/queries/{query}/avro-schema:
    parameters: [{$ref: "#/components/parameters/query"}, {$ref: "#/components/parameters/launch"}]
    get:
      operationId: getAvroSchema
      summary: Get the Avro schema of a query's rows.
      security: [{token: [read]}]
      responses:
        "200":
          description: An Avro record schema.
          content: {application/json: {schema: {type: object}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/queries/{query}/results:
    parameters: [{$ref: "#/components/parameters/query"}, {$ref: "#/components/parameters/launch"}]
    get:
      operationId: getResults
      summary: Get the rows that a query wrote last.
      description: >-
        Looks at most a million offsets back in the query's topic, and as many back from the query's
        end. Returns at most 32 MiB, and Avro rows as JSON.
      security: [{token: [read]}]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/flat"
        - name: latest
          in: query
          description: >-
            Of the rows that limit and after choose, keeps the latest of each window and group. A
            withheld row never replaces one with values. Streams that have only a pseudonym keep all.
          schema: {type: boolean, default: false}
      responses:
        "200":
          description: Rows in the order in which they were written. A window can have several.
          headers: {Zeph-Cursor: {description: Where the next rows will be., schema: {type: string}}}
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  description: Values and group attributes stand under their names in the query.
                  properties:
                    window_start: {type: string, format: date-time}
                    window_end: {type: string, format: date-time}
                    status: {enum: [released, partial, withheld, sealed]}
                    reason: {type: [string, "null"]}
                    contributors: {type: [integer, "null"]}
                    expected:
                      description: How many could have contributed, if the window ended after the launch.
                      type: [integer, "null"]
                    retry_until:
                      description: Until when a withheld window can recover by itself.
                      type: [string, "null"]
                      format: date-time
                    revision:
                      description: Under EMIT CHANGES, how many rows the window and group had before.
                      type: [integer, "null"]
                    suppressed:
                      description: The fields that are null, or hold a null, because too few owners had such a value.
                      type: [array, "null"]
                      items: {type: string}
        default: {$ref: "#/components/responses/Failure"}
  /v1/queries/{query}/results.csv:
    parameters: [{$ref: "#/components/parameters/query"}, {$ref: "#/components/parameters/launch"}]
    get:
      operationId: getResultsAsCsv
      summary: Get the latest row of each window and group as CSV, in which no cell is a formula.
      security: [{token: [read]}]
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/flat"
        - name: latest
          in: query
          description: With false, gives the rows that later ones have replaced too.
          schema: {type: boolean, default: true}
      responses:
        "200":
          description: A header, and a line for each row.
          content: {text/csv: {}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/queries/{query}:
    parameters: [{$ref: "#/components/parameters/query"}, {$ref: "#/components/parameters/launch"}]
    get:
      operationId: getQuery
      summary: Get a query's state, and the shape of its rows.
      security: [{token: [read]}]
      responses:
        "200":
          description: The query.
          content: {application/json: {schema: {$ref: "#/components/schemas/Query"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/queries/{query}/populations:
    parameters: [{$ref: "#/components/parameters/query"}]
    get:
      operationId: listPopulations
      summary: Plan the query again, and list its groups with their owners and floors.
      security: [{token: [read]}]
      responses:
        "200":
          description: The groups. One that cannot meet its floor has no owners.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Population"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}:
    parameters: [{name: schema, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getSchema
      summary: Get a schema's attributes and options.
      security: [{token: [read]}]
      responses:
        "200":
          description: The latest version.
          content: {application/json: {schema: {$ref: "#/components/schemas/SchemaOutline"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/choices:
    parameters: [{name: schema, in: path, required: true, schema: {type: string}}]
    get:
      operationId: listChoices
      summary: Count what owners allow for each attribute, and what running queries hold.
      security: [{token: [read]}]
      responses:
        "200":
          description: One for each attribute, in the schema's order.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Choices"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/schemas/{schema}/drafts/{attribute}:
    parameters:
      - {name: schema, in: path, required: true, schema: {type: string}}
      - {name: attribute, in: path, required: true, schema: {type: string}}
    get:
      operationId: getDraft
      summary: Write a query for an attribute, under the terms that its owners have chosen.
      security: [{token: [read]}]
      responses:
        "200":
          description: It can be launched, unless the attribute is private or another query holds it.
          content:
            application/json: {schema: {type: object, required: [sql], properties: {sql: {type: string}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/status:
    get:
      operationId: getStatus
      summary: Get this instance's lag, and its main counters since it started.
      security: [{token: [read]}]
      responses:
        "200":
          description: The figures, and an obstacle unless the instance is ready.
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Failure"}
  /:
    get:
      operationId: page
      summary: Get the web page.
      security: []
      responses: {"200": {description: It asks for sign-in., content: {text/html: {}}}}
  /assets/{folder}/{file}:
    parameters:
      - {name: folder, in: path, required: true, schema: {type: string}}
      - {name: file, in: path, required: true, schema: {type: string}}
    get:
      operationId: asset
      summary: Get a script, style sheet or image of the page.
      security: []
      responses:
        "200":
          description: The file.
        default: {$ref: "#/components/responses/Failure"}
  /session:
    post:
      operationId: signIn
      summary: Start a session for a browser.
      security: []
      description: "Takes an API token, or a code from /session/codes, as Authorization: Bearer."
      responses:
        "200":
          description: Sets a cookie. With the header Zeph-CSRF, it stands for the token on any route.
          content: {application/json: {schema: {type: object, properties: {csrf_token: {type: string}}}}}
        default: {$ref: "#/components/responses/Failure"}
    get:
      operationId: getCaller
      summary: Tell whom a token or session stands for.
      security: [{token: []}]
      responses:
        "200":
          description: Its name and roles, any owner, and after a sign-in at the provider a display_name.
          content: {application/json: {schema: {type: object}}}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: signOut
      summary: End the session.
      security: [{token: []}]
      responses:
        "200":
          description: It has ended.
        default: {$ref: "#/components/responses/Failure"}
  /session/provider:
    get:
      operationId: getProvider
      summary: Tell whether a browser can sign in at an OpenID provider.
      security: []
      responses:
        "200":
          description: It can with oidc.redirectUrl.
          content: {application/json: {schema: {type: object, properties: {offered: {type: boolean}}}}}
  /session/provider/start:
    post:
      operationId: startSignIn
      summary: Begin the authorization code flow, with PKCE, state and nonce.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                ask_again: {type: boolean, description: Sends prompt=login.}
      responses:
        "200":
          description: The page keeps the attempt, and goes to the URL.
          content: {application/json: {schema: {$ref: "#/components/schemas/Departure"}}}
        default: {$ref: "#/components/responses/Failure"}
  /callback:
    post:
      operationId: finishSignIn
      summary: Start a session with the provider's answer, within 30 minutes.
      security: []
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Arrival"}}}
      responses:
        "200":
          description: As for POST /session.
          content: {application/json: {schema: {type: object, properties: {csrf_token: {type: string}}}}}
        default: {$ref: "#/components/responses/Failure"}
  /session/codes:
    post:
      operationId: createCode
      summary: Make a code that starts one session, within a day. A session cannot.
      security: [{token: []}]
      responses:
        "200":
          description: "The page signs in with it at /#code=CODE."
          content: {application/json: {schema: {type: object, properties: {code: {type: string}}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/history:
    post:
      operationId: askHistory
      summary: Pass a reader's sealed question to the instance that holds its stream.
      description: >-
        The reader library writes the question and opens the answers. The token only admits to this
        route; what a question may ask depends on the grants of the key that sealed it.
      security: [{token: [history]}]
      requestBody:
        required: true
        content: {text/plain: {schema: {type: string, contentEncoding: base64}}}
      responses:
        "200":
          description: A line of Base64 for each sealed answer.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Failure"}
  /health/live:
    get:
      operationId: live
      summary: Tell that the process answers.
      security: []
      responses: {"200": {description: It does.}}
  /health/ready:
    get:
      operationId: ready
      summary: Tell whether Kafka answers and this instance is processing its partitions.
      security: []
      responses:
        "200": {description: Ready.}
        default: {$ref: "#/components/responses/Failure"}
  /metrics:
    get:
      operationId: metrics
      summary: Get metrics for Prometheus.
      security: []
      responses: {"200": {description: The text format., content: {text/plain: {}}}}
  /openapi.yaml:
    get:
      operationId: openApi
      summary: Get this document.
      security: []
      responses: {"200": {description: This document., content: {application/yaml: {}}}}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "Made by zeph token create, or a JWT access token of the OpenID provider."}
  parameters:
    query:
      name: query
      in: path
      required: true
      description: A name that is . or .., after any number of tildes, takes one more tilde in front.
      schema: {type: string}
    launch:
      name: launch
      in: query
      description: >-
        One of the queries that have had this name. The default is the latest. For results, 0 gives
        the rows of queries whose name release 0.1.0 gave to another.
      schema: {type: string}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 100}}
    flat:
      name: flat
      in: query
      description: >-
        Gives each bucket a field of its own, such as "shape[0 to 5]", and in place of ci95 each
        bound, such as "mean.low" and "mean.high". Every row then has every field.
      schema: {type: boolean, default: false}
    after:
      name: after
      in: query
      description: The Zeph-Cursor of an earlier answer, to get only rows written since.
      schema: {type: string}
  schemas:
    Departure:
      type: object
      properties:
        url: {type: string}
        attempt: {type: string, description: Only the daemon can read it.}
    Arrival:
      type: object
      required: [attempt, state, code]
      properties:
        attempt: {type: string, description: That of the Departure.}
        state: {type: string, description: From the query with which the provider sent the browser back.}
        code: {type: string, description: Likewise.}
    Source: {type: string, description: "What errors call the text, such as its file's name."}
    Table: {type: array, items: {type: object, additionalProperties: {type: string}}}
    Answer:
      type: object
      required: [message, columns, rows]
      properties:
        message: {type: string}
        columns: {type: array, items: {type: string}}
        rows: {type: array, items: {type: array, items: {type: string}}}
    Sql:
      type: object
      required: [sql]
      additionalProperties: false
      properties:
        sql: {type: string}
        source: {$ref: "#/components/schemas/Source"}
    Status:
      type: object
      properties:
        obstacle: {type: string}
        lag_records: {type: integer}
        records_accepted: {type: integer}
        controllers_missing: {type: integer}
        windows_released: {type: integer}
        windows_withheld: {type: integer}
    Query:
      type: object
      properties:
        name: {type: string}
        launch: {type: string}
        state: {enum: [running, finished, terminated]}
        schema: {type: string}
        sql: {type: string}
        topic: {type: string}
        scope: {enum: [population, stream, events]}
        attributes: {type: array, items: {type: string}}
        window: {type: string, examples: [10s, 30m, 1d]}
        from: {type: string, format: date-time}
        epsilon: {type: number}
        fields:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              kind: {enum: [label, value, buckets, fixed]}
              attribute: {type: string, description: "What a label shows, or what has the buckets."}
              buckets: {type: array, items: {type: string}}
    Population:
      type: object
      properties:
        labels: {type: object, additionalProperties: {type: string}}
        owners: {type: integer}
        floor: {type: integer}
    Choices:
      type: object
      properties:
        attribute: {type: string}
        allowed:
          description: The most common first. Streams that keep the attribute private are in none.
          type: array
          items:
            type: object
            properties:
              option: {type: string}
              kind: {enum: [dp-aggregate, aggregate, stream-aggregate, public]}
              protocol: {enum: [pairwise, trustees, two-server]}
              clients: {type: integer, description: "The fewest owners in a result, or 0."}
              window: {type: string, description: The finest window.}
              sealed: {type: boolean, description: Whether results must be sealed for a recipient.}
              streams: {type: integer}
              free: {type: integer, description: The streams that no running query holds.}
        held_by:
          description: For each running query, the streams whose attribute no other query can have.
          type: object
          additionalProperties: {type: integer}
    SchemaOutline:
      type: object
      required: [name, description, tick, metadata, attributes, options]
      properties:
        name: {type: string}
        description: {type: string}
        tick: {type: string}
        skip_borders: {type: string}
        metadata: {type: array, description: "Each has name, description, type, symbols and optional."}
        attributes:
          type: array
          description: Each has name, description, type, symbols and histogram; a number min and max.
        options:
          type: array
          description: >-
            Each has name, description, kind, protocol, clients and windows; a noisy one budget and
            budget_period. Its attributes are those that may take it, each with only_where, edges,
            shift and perturb.
  responses:
    Failure:
      description: The code is stable, and the message is for people.
      content:
        application/json:
          schema:
            type: object
            required: [code, message]
            properties:
              message: {type: string}
              code:
                enum: [malformed_request, invalid_input, untrusted_device, unauthenticated,
                  invalid_token, expired_token, unknown_key, forbidden, not_found,
                  method_not_allowed, conflict, request_too_large, batch_too_large, policy_refused,
                  internal_error, provider_unavailable, issuer_unavailable, unavailable,
                  standby, ledger_unavailable, key_store_unavailable]
