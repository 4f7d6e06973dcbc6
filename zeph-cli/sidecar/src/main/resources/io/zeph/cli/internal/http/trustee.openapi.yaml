openapi: 3.1.0
info:
  title: Zeph trustee
  version: "1"
  description: A trustee answers through Kafka. This is for its operator.
servers:
  - url: /
paths:
  /v1/confirmation:
    post:
      operationId: confirmAll
      summary: End the trustee's suspension after a restore.
      description: It needs the token itself. A browser's session is refused.
      security: [{token: [admin]}]
      responses:
        "200":
          description: Nothing is suspended now.
          content: {application/json: {}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/backups:
    post:
      operationId: backUp
      summary: Download a consistent copy of the ledger.
      security: [{token: [admin]}]
      responses:
        "200":
          description: An SQLite file whose secrets are encrypted.
          content: {application/octet-stream: {}}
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
      summary: Tell whether the trustee can answer the transformer.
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
