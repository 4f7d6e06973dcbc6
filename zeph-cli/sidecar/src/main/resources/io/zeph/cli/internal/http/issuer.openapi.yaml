openapi: 3.1.0
info:
  title: Zeph issuer
  version: "1"
  description: >-
    Certifies owners and publishes revocation lists. A batch has at most 1,000 items and 16 MiB, and
    gets a result for each item, in order. A repeated item gets the same certificate.
servers:
  - url: /
paths:
  /v1/certificates:
    post:
      operationId: certify
      summary: Certify owners on their ID tokens.
      description: Only controllers may hold this role here, since the caller chooses the keys.
      security: [{token: [enrol]}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [items]
              additionalProperties: false
              properties:
                items: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Application"}}
      responses:
        "200": {$ref: "#/components/responses/Answers"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/renewals:
    post:
      operationId: renew
      summary: Renew owners' certificates.
      description: Until the keys' last certificate has under a third of its life left, it is the result.
      security: [{token: [enrol]}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [items]
              additionalProperties: false
              properties:
                items: {type: array, maxItems: 1000, items: {type: string, description: A certificate in PEM.}}
      responses:
        "200": {$ref: "#/components/responses/Answers"}
        default: {$ref: "#/components/responses/Failure"}
  /v1/revocations:
    get:
      operationId: pollRevocations
      summary: Get the newest revocation list, unless it is known.
      security: []
      parameters: [{name: known, in: query, description: The id of the last answer., schema: {type: string}}]
      responses:
        "200":
          description: Its id, and the list unless that id was given.
          content:
            application/json:
              schema: {type: object, required: [id], properties: {id: {type: string}, pem: {type: string}}}
  /issuer.crl:
    get:
      operationId: getRevocations
      summary: Get the newest revocation list as a file.
      security: []
      responses: {"200": {description: The list., content: {application/x-pem-file: {}}}}
  /health/live:
    get:
      operationId: live
      summary: Tell that the process answers.
      security: []
      responses: {"200": {description: It does.}}
  /health/ready:
    get:
      operationId: ready
      summary: Tell whether the issuer can sign.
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
  schemas:
    Application:
      type: object
      required: [request, id_token]
      additionalProperties: false
      properties:
        request: {type: string, description: "PKCS#10 in PEM, for the name that the token gives."}
        id_token:
          type: string
          description: Its nonce is zeph-key- and the SHA-256 of the request's DER, in unpadded Base64url.
    Answer:
      type: object
      description: Has a certificate in PEM, or else an error.
      properties:
        certificate: {type: string}
        error: {$ref: "#/components/responses/Failure/content/application~1json/schema"}
  responses:
    Answers:
      description: A result for each item.
      content:
        application/json:
          schema:
            type: object
            required: [results]
            properties:
              results: {type: array, items: {$ref: "#/components/schemas/Answer"}}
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
