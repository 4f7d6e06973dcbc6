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
          description: For each schema its name, version, tick and streams.
          content: {application/json: {schema: {$ref: "#/components/schemas/Table"}}}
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
        A script that starts or ends a query needs the role launch. None runs unless all parse.
        After that, the first failure ends the script, and earlier statements stand.
      security: [{token: [read]}, {token: [launch]}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sql]
              additionalProperties: false
              properties:
                sql: {type: string}
                source: {$ref: "#/components/schemas/Source"}
      responses:
        "200":
          description: One answer for each statement.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Answer"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/queries:
    get:
      operationId: listQueries
      summary: List the queries.
      security: [{token: [read]}]
      responses:
        "200":
          description: For each query its name, state, schema, from, until, topic and sql.
          content: {application/json: {schema: {$ref: "#/components/schemas/Table"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/queries/{query}/avro-schema:
    parameters: [{$ref: "#/components/parameters/query"}]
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
    parameters: [{$ref: "#/components/parameters/query"}]
    get:
      operationId: getResults
      summary: Get the rows that a query wrote last.
      description: >-
        Looks at most a million offsets back in the query's topic, and returns at most 32 MiB. Avro
        rows are returned as JSON.
      security: [{token: [read]}]
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 100}}
      responses:
        "200":
          description: Rows in the order in which they were written.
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
                    status: {enum: [released, withheld]}
                    reason: {type: [string, "null"]}
                    contributors: {type: [integer, "null"]}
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
    token: {type: http, scheme: bearer, description: Made by zeph token create.}
  parameters:
    query: {name: query, in: path, required: true, schema: {type: string}}
  schemas:
    Source: {type: string, description: "What errors call the text, such as its file's name."}
    Table: {type: array, items: {type: object, additionalProperties: {type: string}}}
    Answer:
      type: object
      required: [message, columns, rows]
      properties:
        message: {type: string}
        columns: {type: array, items: {type: string}}
        rows: {type: array, items: {type: array, items: {type: string}}}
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
                enum: [malformed_request, invalid_input, unauthenticated, forbidden, not_found,
                  method_not_allowed, conflict, request_too_large, policy_refused, internal_error,
                  unavailable]
