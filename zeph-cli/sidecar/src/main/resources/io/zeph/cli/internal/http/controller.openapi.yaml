openapi: 3.1.0
info:
  title: Zeph controller
  version: "1"
  description: >-
    Owners, their streams and their policies. An operation's security lists the roles that admit a
    token; any one of them is enough. The role owner stands for the token of the owner in the path.
    A change is on disk before it is answered. If Kafka is down, the change stands, and the answer
    is the code unavailable with stored: true.
servers:
  - url: /
paths:
  /v1/schemas:
    get:
      operationId: listSchemas
      summary: List every version of every schema.
      security: [{token: [read]}, {token: [admin]}]
      responses:
        "200":
          description: The schemas.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Schema"}}}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: registerSchema
      summary: Register a schema, or a version that only adds to the latest.
      security: [{token: [admin]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewSchema"}}}
      responses:
        "200":
          description: The version that has this text.
          content: {application/json: {schema: {$ref: "#/components/schemas/Schema"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners:
    get:
      operationId: listOwners
      summary: List a page of the owners, or with neither parameter all of them.
      security: [{token: [read]}, {token: [admin]}]
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/after"}]
      responses:
        "200":
          description: The owners, by name.
          headers: {Link: {$ref: "#/components/headers/Link"}}
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Owner"}}}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createOwner
      summary: Make a new owner's keys.
      security: [{token: [admin]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewOwner"}}}
      responses:
        "201":
          description: A certificate request for the issuer.
          content: {application/json: {schema: {$ref: "#/components/schemas/Pem"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/streams:
    get:
      operationId: listAllStreams
      summary: List a page of all owners' streams, without their former queries.
      security: [{token: [read]}, {token: [admin]}]
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/after"}]
      responses:
        "200":
          description: The streams, by id.
          headers: {Link: {$ref: "#/components/headers/Link"}}
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Stream"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/enrolment/owners:
    post:
      operationId: addOwners
      summary: Make keys for those of these owners that have none.
      description: >-
        Each item is a name. Like all of enrolment, it can be repeated, and refuses a session.
      security: [{token: [enrol]}, {token: [admin]}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [items]
              additionalProperties: false
              properties:
                items: {type: array, maxItems: 1000, items: {type: string}}
      responses:
        "200":
          description: A result for each item, in order.
          content:
            application/json:
              schema:
                type: object
                properties: {results: {type: array, items: {$ref: "#/components/schemas/AddedOwner"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/enrolment/certificates:
    post:
      operationId: certifyOwners
      summary: Have owners certified, or install certificates that the issuer has signed.
      description: >-
        A certificate never replaces a valid one that lasts as long.
      security: [{token: [enrol]}, {token: [admin]}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [items]
              additionalProperties: false
              properties:
                items: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/Proof"}}
      responses:
        "200":
          description: A result for each item, in order.
          content:
            application/json:
              schema:
                type: object
                properties: {results: {type: array, items: {$ref: "#/components/schemas/Certified"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/enrolment/streams:
    post:
      operationId: enrolStreams
      summary: Enrol streams, and seal their credentials to their devices.
      description: >-
        For a stream that has this owner, schema and device key already, nothing changes.
      security: [{token: [enrol]}, {token: [admin]}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [items]
              additionalProperties: false
              properties:
                items: {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/EnrolledStream"}}
      responses:
        "200":
          description: A result for each item, in order.
          content:
            application/json:
              schema:
                type: object
                properties: {results: {type: array, items: {$ref: "#/components/schemas/Handover"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/enrolment/upgrades:
    post:
      operationId: upgradeDevices
      summary: Move devices to their schema's latest version.
      description: >-
        Each item is a stream's id. A device that has that version gets its present credentials
        again. Only admin can move a device without a key, or name a time over seven days ahead.
      security: [{token: [enrol]}, {token: [admin]}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [items]
              additionalProperties: false
              properties:
                items: {type: array, maxItems: 1000, items: {type: string}}
                from: {$ref: "#/components/schemas/Time"}
      responses:
        "200":
          description: A result for each item, in order.
          content:
            application/json:
              schema:
                type: object
                properties: {results: {type: array, items: {$ref: "#/components/schemas/Handover"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/confirmation:
    post:
      operationId: confirmAll
      summary: End the suspension of all streams after a restore, without their owners.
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
      description: It needs the token itself. A browser's session is refused.
      security: [{token: [admin]}]
      responses:
        "200":
          description: An SQLite file whose secrets are encrypted.
          content: {application/octet-stream: {}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}:
    parameters: [{$ref: "#/components/parameters/owner"}]
    get:
      operationId: getOwner
      summary: Get an owner.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The owner.
          content: {application/json: {schema: {$ref: "#/components/schemas/Owner"}}}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: eraseOwner
      summary: Destroy an owner's keys, records and API tokens.
      security: [{token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The owner is gone.
          content: {application/json: {schema: {$ref: "#/components/schemas/Erased"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/certificate-request:
    parameters: [{$ref: "#/components/parameters/owner"}]
    get:
      operationId: getCertificateRequest
      summary: Get a request for the owner's keys.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: A PKCS#10 request.
          content: {application/json: {schema: {$ref: "#/components/schemas/Pem"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/certificate:
    parameters: [{$ref: "#/components/parameters/owner"}]
    put:
      operationId: installCertificate
      summary: Install the owner's first or renewed certificate.
      security: [{token: [admin]}, {token: [owner]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Pem"}}}
      responses:
        "200":
          description: The owner.
          content: {application/json: {schema: {$ref: "#/components/schemas/Owner"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/sign-up/start:
    parameters: [{$ref: "#/components/parameters/owner"}]
    post:
      operationId: startSignUp
      summary: Make the owner's keys if it has none, and ask the OpenID provider to vouch for them.
      security: [{token: [owner]}]
      responses:
        "200":
          description: The page keeps the attempt, and goes to the URL.
          content: {application/json: {schema: {$ref: "#/components/schemas/Departure"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/sign-up/finish:
    parameters: [{$ref: "#/components/parameters/owner"}]
    post:
      operationId: finishSignUp
      summary: Have the issuer service certify the owner on the provider's answer.
      security: [{token: [owner]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Arrival"}}}
      responses:
        "200":
          description: The owner.
          content: {application/json: {schema: {$ref: "#/components/schemas/Owner"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/schemas:
    parameters: [{$ref: "#/components/parameters/owner"}]
    get:
      operationId: listOfferedSchemas
      summary: List the schemas that a new device can have.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The latest version of each.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/SchemaOutline"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/devices:
    parameters: [{$ref: "#/components/parameters/owner"}]
    post:
      operationId: addDevice
      summary: Enrol a private stream for a certified device. A repeated request creates nothing.
      security: [{token: [admin]}, {token: [owner]}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [schema, device_certificate]
              properties:
                schema: {type: string}
                device_certificate: {type: string, description: In PEM. Its name becomes the stream's id.}
                metadata: {type: object, additionalProperties: {type: string}}
      responses:
        "200":
          description: Credentials that only the device can open.
          content:
            application/json:
              schema: {type: object, properties: {id: {type: string}, sealed_credentials: {type: string}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/export:
    parameters: [{$ref: "#/components/parameters/owner"}]
    post:
      operationId: exportOwner
      summary: Give the owner up to the controller that has this certificate's keys.
      description: >-
        It destroys the owner's keys and API tokens here. A repeated call returns the same file.
        It needs the token itself. A browser's session is refused.
      security: [{token: [admin]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Pem"}}}
      responses:
        "200":
          description: The file, which only the new controller can open.
          content: {application/json: {schema: {$ref: "#/components/schemas/OwnerFile"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/import:
    parameters: [{$ref: "#/components/parameters/owner"}]
    post:
      operationId: importOwner
      summary: Take over an exported owner, once.
      description: >-
        The body may have 16 MiB, whatever http.maxBodyBytes says.
        It needs the token itself. A browser's session is refused.
      security: [{token: [admin]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Import"}}}
      responses:
        "200":
          description: The devices' new credentials, by stream.
          content: {application/json: {schema: {$ref: "#/components/schemas/Imported"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/budgets:
    parameters: [{$ref: "#/components/parameters/owner"}]
    get:
      operationId: listBudgets
      summary: Get the owner's budgets in the period that holds a time, by default now.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      parameters: [{name: at, in: query, schema: {$ref: "#/components/schemas/Time"}}]
      responses:
        "200":
          description: One for each noisy attribute.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Budget"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/releases:
    parameters: [{$ref: "#/components/parameters/owner"}]
    get:
      operationId: listReleases
      summary: List every release made for the owner.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: Runs of adjacent windows, oldest first.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Release"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/audit:
    parameters: [{$ref: "#/components/parameters/owner"}]
    get:
      operationId: exportAuditTrail
      summary: Export the owner's history of consent and releases.
      description: Every later export starts with the same entries. Check it with `zeph audit verify`.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: A hash chain of JSON lines, and then a signature. Store the bytes as they are.
          content:
            application/jsonl: {schema: {type: string}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams:
    parameters: [{$ref: "#/components/parameters/owner"}]
    get:
      operationId: listStreams
      summary: List the owner's streams.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The streams.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Stream"}}}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: enrol
      summary: Enrol a stream.
      description: It needs the token itself. A browser's session is refused.
      security: [{token: [admin]}, {token: [owner]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewStream"}}}
      responses:
        "200":
          description: The device's credentials.
          content: {application/json: {schema: {$ref: "#/components/schemas/Credentials"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams/{stream}:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/stream"}]
    get:
      operationId: getStream
      summary: Get a stream.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The stream.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stream"}}}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: deleteStream
      summary: Delete all of a stream's history, end its grants and destroy its keys.
      security: [{token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The stream is deleted.
          content: {application/json: {schema: {$ref: "#/components/schemas/Deleted"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams/{stream}/passes:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/stream"}]
    get:
      operationId: listPasses
      summary: List the newest pass of each reader, newest first.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The passes.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/PassInfo"}}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createPass
      summary: Let a reader's key read the stream's time up to now, for twelve hours.
      description: It needs the token itself. A browser's session is refused.
      security: [{token: [admin]}, {token: [owner]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Reader"}}}
      responses:
        "200":
          description: The pass.
          content: {application/json: {schema: {$ref: "#/components/schemas/Pass"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams/{stream}/retention:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/stream"}]
    get:
      operationId: getRetention
      summary: Get how the stream's history ages.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The rule.
          content: {application/json: {schema: {$ref: "#/components/schemas/Retention"}}}
        default: {$ref: "#/components/responses/Failure"}
    put:
      operationId: setRetention
      summary: Replace the rule. It applies at once to all that is old enough.
      security: [{token: [admin]}, {token: [owner]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Retention"}}}
      responses:
        "200":
          description: The rule.
          content: {application/json: {schema: {$ref: "#/components/schemas/Retention"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams/{stream}/roll-ups:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/stream"}]
    post:
      operationId: rollUp
      summary: Keep only the sums of a resolution's windows in a range of the past.
      security: [{token: [admin]}, {token: [owner]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RollUp"}}}
      responses:
        "200":
          description: The transformer has the order.
          content: {application/json: {schema: {$ref: "#/components/schemas/RollUp"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams/{stream}/deletions:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/stream"}]
    post:
      operationId: deleteRange
      summary: Delete a range of the past.
      security: [{token: [admin]}, {token: [owner]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Range"}}}
      responses:
        "200":
          description: The transformer has the order.
          content: {application/json: {schema: {$ref: "#/components/schemas/Range"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/grants:
    parameters: [{$ref: "#/components/parameters/owner"}]
    get:
      operationId: listGrants
      summary: List the owner's grants, one for each view and stream.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The grants.
          content: {application/json: {schema: {$ref: "#/components/schemas/Grants"}}}
        default: {$ref: "#/components/responses/Failure"}
    post:
      operationId: createGrant
      summary: Grant a view. With warnings that are not accepted, the code is policy_refused.
      description: >-
        Repeating a request changes nothing, unless its grant has been stopped or ended. With dry_run
        nothing is granted, and the answer is a GrantPreview.
      security: [{token: [admin]}, {token: [owner]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewGrant"}}}
      responses:
        "200":
          description: The view's grants.
          content:
            application/json:
              schema:
                oneOf: [{$ref: "#/components/schemas/Granted"}, {$ref: "#/components/schemas/GrantPreview"}]
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/grants/{view}:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/view"}]
    delete:
      operationId: endGrant
      summary: Release no more keys, and have the server answer the grantee no more.
      security: [{token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The view's grants.
          content: {application/json: {schema: {$ref: "#/components/schemas/Grants"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/grants/{view}/stop:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/view"}]
    post:
      operationId: stopGrant
      summary: Release no keys beyond the grant's stop_point. Earlier time stays readable.
      security: [{token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The view's grants.
          content: {application/json: {schema: {$ref: "#/components/schemas/Grants"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams/{stream}/credentials:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/stream"}]
    get:
      operationId: getCredentials
      summary: Get the newest device's credentials again.
      description: It needs the token itself. A browser's session is refused.
      security: [{token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The device's credentials.
          content: {application/json: {schema: {$ref: "#/components/schemas/Credentials"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams/{stream}/devices:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/stream"}]
    post:
      operationId: replaceDevice
      summary: Give the stream a new master secret, from a border on.
      description: It needs the token itself. A browser's session is refused.
      security: [{token: [admin]}, {token: [owner]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewDevice"}}}
      responses:
        "200":
          description: The device's credentials.
          content: {application/json: {schema: {$ref: "#/components/schemas/Credentials"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams/{stream}/confirmation:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/stream"}]
    post:
      operationId: confirmStream
      summary: Confirm the stream's policy and device, which ends its suspension after a restore.
      security: [{token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The stream.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stream"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams/{stream}/metadata:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/stream"}]
    put:
      operationId: setMetadata
      summary: Replace all of the stream's metadata.
      security: [{token: [admin]}, {token: [owner]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewMetadata"}}}
      responses:
        "200":
          description: The stream.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stream"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams/{stream}/policy:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/stream"}]
    get:
      operationId: getPolicy
      summary: Get the policy.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The policy in force.
          content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
        default: {$ref: "#/components/responses/Failure"}
    put:
      operationId: setPolicy
      summary: Replace the policy.
      description: >-
        What it forbids is refused at once. What it newly allows holds for later windows, unless
        it allows backfill.
      security: [{token: [admin]}, {token: [owner]}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewPolicy"}}}
      responses:
        "200":
          description: The policy in force.
          content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
        default: {$ref: "#/components/responses/Failure"}
    delete:
      operationId: withdrawPolicy
      summary: Make every attribute private, at once. Service, dates, trustees and recipient stay.
      security: [{token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The policy in force.
          content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams/{stream}/policy/{attribute}:
    parameters:
      - {$ref: "#/components/parameters/owner"}
      - {$ref: "#/components/parameters/stream"}
      - {name: attribute, in: path, required: true, schema: {type: string}}
    put:
      operationId: choose
      summary: Change one attribute's choice, and keep the rest of the policy.
      security: [{token: [admin]}, {token: [owner]}]
      description: The policy's text is written anew. It allows backfill only if this request does.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewChoice"}}}
      responses:
        "200":
          description: The policy in force.
          content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams/{stream}/schema:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/stream"}]
    get:
      operationId: getSchema
      summary: Get the attributes of the stream's schema, and the options that it offers.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The latest version.
          content: {application/json: {schema: {$ref: "#/components/schemas/SchemaOutline"}}}
        default: {$ref: "#/components/responses/Failure"}
  /v1/owners/{owner}/streams/{stream}/queries:
    parameters: [{$ref: "#/components/parameters/owner"}, {$ref: "#/components/parameters/stream"}]
    get:
      operationId: listQueries
      summary: List the queries whose current plans name the stream.
      security: [{token: [read]}, {token: [admin]}, {token: [owner]}]
      responses:
        "200":
          description: The queries.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Query"}}}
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
  /health/live:
    get:
      operationId: live
      summary: Tell that the process answers.
      security: []
      responses: {"200": {description: It does.}}
  /health/ready:
    get:
      operationId: ready
      summary: Tell whether the controller can answer the transformer.
      security: []
      responses:
        "200": {description: Ready. The field warning says why if streams are suspended.}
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
  headers:
    Link: {description: 'The next page, as rel="next", if there is one.', schema: {type: string}}
  parameters:
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 1000}}
    after: {name: after, in: query, description: The last name or id of the page before., schema: {type: string}}
    owner: {name: owner, in: path, required: true, schema: {type: string}}
    stream: {name: stream, in: path, required: true, schema: {type: string}}
    view: {name: view, in: path, required: true, schema: {type: string}}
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
    Time: {type: string, format: date-time}
    Duration: {type: string, examples: [10s, 30m, 1d]}
    Names: {type: array, items: {type: string}}
    Metadata: {type: object, additionalProperties: {type: string}}
    Source: {type: string, description: "What errors call the text, such as its file's name."}
    NewSchema:
      type: object
      required: [yaml]
      additionalProperties: false
      properties:
        yaml: {type: string}
        source: {$ref: "#/components/schemas/Source"}
    NewOwner:
      type: object
      required: [name]
      additionalProperties: false
      properties:
        name: {type: string}
    Pem:
      type: object
      required: [pem]
      additionalProperties: false
      properties:
        pem: {type: string}
    NewPolicy:
      type: object
      required: [yaml]
      additionalProperties: false
      properties:
        yaml: {type: string}
        source: {$ref: "#/components/schemas/Source"}
        backfill: {type: boolean}
    NewChoice:
      type: object
      required: [option]
      additionalProperties: false
      properties:
        option: {type: string, description: "One of the schema's, or private."}
        clients: {type: integer}
        window: {$ref: "#/components/schemas/Duration"}
        function: {type: string, description: "The hash of a proved option's function, which approves it."}
        also:
          type: object
          description: >-
            A second option: a stream-aggregate or proved one beside a dp-aggregate, in either order.
            Without it the attribute has only the first.
          required: [option]
          additionalProperties: false
          properties:
            option: {type: string}
            clients: {type: integer}
            window: {$ref: "#/components/schemas/Duration"}
            function: {type: string}
        trustees: {type: array, items: {type: string}, description: "Replaces the whole policy's."}
        backfill: {type: boolean}
    NewMetadata:
      type: object
      required: [metadata]
      additionalProperties: false
      properties:
        metadata: {$ref: "#/components/schemas/Metadata"}
    DeviceOptions:
      type: object
      additionalProperties: false
      properties:
        raw_attributes: {$ref: "#/components/schemas/Names"}
        per_event: {type: boolean}
        legacy_sdk: {type: boolean}
    NewStream:
      type: object
      required: [id, schema]
      additionalProperties: false
      properties:
        id: {type: string}
        schema: {type: string}
        metadata: {$ref: "#/components/schemas/Metadata"}
        policy: {$ref: "#/components/schemas/NewPolicy"}
        device: {$ref: "#/components/schemas/DeviceOptions"}
    NewDevice:
      type: object
      additionalProperties: false
      properties:
        from: {$ref: "#/components/schemas/Time"}
        device: {$ref: "#/components/schemas/DeviceOptions"}
        device_certificate: {type: string, description: "In PEM. The credentials are then sealed to its key."}
    ItemError: {$ref: "#/components/responses/Failure/content/application~1json/schema"}
    AddedOwner:
      type: object
      required: [name]
      properties:
        name: {type: string}
        request: {type: string, description: "PKCS#10 in PEM, as zeph issuer batch takes it."}
        nonce: {type: string, description: "What the owner's ID token must have as its nonce."}
        certified: {type: boolean}
        error: {$ref: "#/components/schemas/ItemError"}
    Proof:
      type: object
      description: Has either id_token or certificate.
      required: [name]
      additionalProperties: false
      properties:
        name: {type: string}
        id_token: {type: string}
        certificate: {type: string}
    Certified:
      type: object
      properties:
        certificate_expires: {$ref: "#/components/schemas/Time"}
        error: {$ref: "#/components/schemas/ItemError"}
    EnrolledStream:
      type: object
      required: [owner, id, schema, device_certificate]
      additionalProperties: false
      properties:
        owner: {type: string}
        id: {type: string}
        schema: {type: string}
        device_certificate: {type: string, description: "In PEM, with the role device and the id as its name."}
        metadata: {$ref: "#/components/schemas/Metadata"}
        policy: {type: string, description: "One of enrolment.policies. Without it, everything is private."}
    Handover:
      type: object
      required: [id]
      properties:
        id: {type: string}
        sealed_credentials: {type: string}
        credentials: {type: string, description: "Secret. Only for admin, and a device without a key."}
        schema_version: {type: integer}
        from: {$ref: "#/components/schemas/Time"}
        error: {$ref: "#/components/schemas/ItemError"}
    Credentials:
      type: object
      required: [credentials]
      properties:
        credentials: {type: string}
    OwnerFile:
      type: object
      required: [file]
      properties:
        file: {type: string}
    Import:
      type: object
      required: [file]
      additionalProperties: false
      properties:
        file: {type: string}
        from: {$ref: "#/components/schemas/Time"}
    Imported:
      type: object
      required: [credentials]
      properties:
        credentials: {type: object, additionalProperties: {type: string}}
    NewGrant:
      type: object
      required: [view, grantee, streams, attributes, from]
      additionalProperties: false
      properties:
        view: {type: string}
        grantee: {type: string, description: A line from zeph key public.}
        streams: {$ref: "#/components/schemas/Names"}
        attributes: {$ref: "#/components/schemas/Names"}
        from: {$ref: "#/components/schemas/Time"}
        until: {$ref: "#/components/schemas/Time"}
        resolution: {$ref: "#/components/schemas/Duration"}
        raw: {type: boolean}
        accept_warnings: {type: boolean}
        dry_run: {type: boolean}
    Grant:
      type: object
      required: [view, stream, grantee, attributes, from, resolution, raw, released_until, state,
        readable, upcoming]
      properties:
        view: {type: string}
        stream: {type: string}
        grantee: {type: string}
        attributes: {$ref: "#/components/schemas/Names"}
        from: {$ref: "#/components/schemas/Time"}
        until: {$ref: "#/components/schemas/Time"}
        resolution: {$ref: "#/components/schemas/Duration"}
        raw: {type: boolean}
        released_until: {$ref: "#/components/schemas/Time"}
        state: {enum: [running, complete, stopped, ended]}
        readable:
          type: array
          description: What the released keys open, where the device sent readings and none were deleted.
          items: {$ref: "#/components/schemas/Span"}
        upcoming: {type: array, description: What later keys will open., items: {$ref: "#/components/schemas/Span"}}
        next_keys_at: {type: string, format: date-time, description: "Keys follow within about a minute. Absent if none is due, or the owner's certificate is not valid."}
        stop_point: {type: string, format: date-time, description: "Where a stop now would cut a running grant."}
    Span:
      type: object
      description: A time in which a grant opens the same things. raw_attributes open as single readings too.
      required: [from, attributes, raw_attributes, per_event]
      properties:
        from: {$ref: "#/components/schemas/Time"}
        until: {$ref: "#/components/schemas/Time"}
        attributes: {$ref: "#/components/schemas/Names"}
        raw_attributes: {$ref: "#/components/schemas/Names"}
        per_event: {type: boolean, description: "Each reading has its own record, and each record opens."}
    GrantPreview:
      type: object
      required: [grants, exposures]
      properties:
        problem: {$ref: "#/components/schemas/GrantProblem"}
        grants: {$ref: "#/components/schemas/Grants"}
        exposures: {type: array, items: {$ref: "#/components/schemas/Exposure"}}
    GrantProblem:
      type: object
      description: Why the request would be refused.
      required: [code, message]
      properties:
        code:
          enum: [invalid_view, view_taken, invalid_grantee, invalid_streams, invalid_attributes,
            invalid_resolution, invalid_range, too_many_windows, too_many_keys, too_many_grants,
            suspended, certificate_invalid]
        message: {type: string}
    Exposure:
      type: object
      description: >-
        A warning. Together with the earlier view, the grant reveals the total between from and until,
        or without those, shorter windows than either allows.
      required: [view, stream, attributes, same_grantee]
      properties:
        view: {type: string}
        stream: {type: string}
        attributes: {$ref: "#/components/schemas/Names"}
        same_grantee: {type: boolean}
        from: {$ref: "#/components/schemas/Time"}
        until: {$ref: "#/components/schemas/Time"}
    Grants: {type: array, items: {$ref: "#/components/schemas/Grant"}}
    Granted:
      type: object
      required: [grants, warnings]
      properties:
        grants: {$ref: "#/components/schemas/Grants"}
        warnings: {$ref: "#/components/schemas/Names"}
    Reader:
      type: object
      required: [key]
      additionalProperties: false
      properties:
        key: {type: string, description: A line from zeph key public.}
    Pass:
      type: object
      required: [pass]
      properties:
        pass: {type: string}
    PassInfo:
      type: object
      required: [stream, reader, until, expires_at]
      properties:
        stream: {type: string}
        reader: {type: string, description: The public key that can use the pass.}
        until: {type: string, format: date-time, description: It opens all time before this.}
        expires_at: {type: string, format: date-time}
    Retention:
      type: object
      additionalProperties: false
      properties:
        roll_up_after: {$ref: "#/components/schemas/Duration"}
        resolution: {$ref: "#/components/schemas/Duration"}
        delete_after: {$ref: "#/components/schemas/Duration"}
    Range:
      type: object
      required: [from, until]
      additionalProperties: false
      properties:
        from: {$ref: "#/components/schemas/Time"}
        until: {$ref: "#/components/schemas/Time"}
    RollUp:
      type: object
      required: [from, until, resolution]
      additionalProperties: false
      properties:
        from: {$ref: "#/components/schemas/Time"}
        until: {$ref: "#/components/schemas/Time"}
        resolution: {$ref: "#/components/schemas/Duration"}
    Deleted:
      type: object
      required: [deleted]
      properties:
        deleted: {type: string}
    Erased:
      type: object
      required: [erased]
      properties:
        erased: {type: string}
    Schema:
      type: object
      required: [name, version, yaml]
      properties:
        name: {type: string}
        version: {type: integer}
        yaml: {type: string}
    Owner:
      type: object
      required: [name, controller_id, certified, streams]
      properties:
        name: {type: string}
        controller_id: {type: string}
        certificate_expires: {$ref: "#/components/schemas/Time"}
        certified: {type: boolean}
        restored_at: {$ref: "#/components/schemas/Time"}
        streams: {$ref: "#/components/schemas/Names"}
    Stream:
      type: object
      required: [id, owner, schema, metadata, devices, needs_new_credentials, suspended]
      properties:
        id: {type: string}
        owner: {type: string}
        schema: {type: string}
        metadata: {$ref: "#/components/schemas/Metadata"}
        devices: {type: array, items: {$ref: "#/components/schemas/Device"}}
        needs_new_credentials:
          type: boolean
          description: The policy has two-server terms or a shift that the newest device cannot serve.
        suspended:
          type: boolean
          description: After a restore, it announces, releases and grants nothing until it is confirmed.
        rejections:
          type: array
          description: >-
            What the server set aside: the stream's latest annotation, or in the last week a device's
            record or an order about history.
          items:
            type: object
            properties:
              subject: {enum: [annotation, order, record]}
              reason: {type: string, examples: [stream_taken, from_the_future]}
              at: {$ref: "#/components/schemas/Time"}
        former_queries: {type: array, items: {$ref: "#/components/schemas/FormerQuery"}}
    FormerQuery:
      type: object
      description: A query that has had tokens for the stream and no longer lists it. It may have ended.
      required: [service, query, attributes, last_until]
      properties:
        service: {type: string}
        query: {type: string}
        attributes: {$ref: "#/components/schemas/Names"}
        last_until: {type: string, format: date-time, description: "The end of its last released window."}
        obstacle:
          type: string
          description: >-
            What would keep the stream out now: a code as in a query's refusal, or terms_changed if the
            owner has changed terms or metadata that may matter. Absent if the owner has changed none.
        held_by: {type: string, description: "With attribute_in_use, the query that holds the attribute."}
    Device:
      type: object
      required: [epoch, from, schema_version, raw_attributes, per_event]
      properties:
        epoch: {type: integer}
        from: {$ref: "#/components/schemas/Time"}
        schema_version:
          type: integer
          description: Below 1 for a version that only came with an imported owner.
        raw_attributes: {$ref: "#/components/schemas/Names"}
        per_event: {type: boolean}
        reporting: {$ref: "#/components/schemas/Reporting"}
    Reporting:
      type: object
      description: The two-server terms in a device's credentials.
      required: [light_server, choices, from]
      properties:
        light_server: {type: string}
        choices: {type: array, items: {$ref: "#/components/schemas/Choice"}}
        from: {$ref: "#/components/schemas/Time"}
        until: {$ref: "#/components/schemas/Time"}
    Policy:
      type: object
      required: [yaml, since, backfill, choices, trustees]
      properties:
        yaml: {type: string}
        since: {$ref: "#/components/schemas/Time"}
        backfill: {type: boolean}
        service: {type: string}
        valid_from: {$ref: "#/components/schemas/Time"}
        valid_until: {$ref: "#/components/schemas/Time"}
        choices: {type: array, items: {$ref: "#/components/schemas/Choice"}}
        trustees: {$ref: "#/components/schemas/Names"}
        recipient: {type: string}
        earlier_choices:
          type: array
          description: The terms on which each attribute last had each option, most recent first.
          items: {$ref: "#/components/schemas/Choice"}
    Choice:
      type: object
      required: [attribute, option, kind, protocol, clients, window]
      properties:
        attribute: {type: string}
        option: {type: string}
        kind: {type: string}
        protocol: {type: string}
        clients: {type: integer}
        window: {$ref: "#/components/schemas/Duration"}
    Budget:
      type: object
      required: [stream, attribute, limit, spent, remaining]
      properties:
        stream: {type: string}
        attribute: {type: string}
        period_start: {$ref: "#/components/schemas/Time"}
        period_end: {$ref: "#/components/schemas/Time"}
        limit: {type: number}
        spent: {type: number}
        remaining: {type: number}
    Release:
      type: object
      required: [stream, service, query, scope, attributes, from, until, windows, epsilon,
        least_owners, most_owners, last_issued]
      properties:
        stream: {type: string}
        service: {type: string}
        query: {type: string}
        scope: {type: string}
        attributes: {$ref: "#/components/schemas/Names"}
        from: {$ref: "#/components/schemas/Time"}
        until: {$ref: "#/components/schemas/Time"}
        windows: {type: integer}
        epsilon: {type: number}
        least_owners: {type: integer}
        most_owners: {type: integer}
        last_issued: {$ref: "#/components/schemas/Time"}
        function: {type: string, description: "The proved function whose outputs were released."}
    Query:
      type: object
      required: [service, query, scope, attributes, window, epsilon, floor, roster_size, trustees]
      properties:
        service: {type: string}
        query: {type: string}
        scope: {type: string}
        attributes: {$ref: "#/components/schemas/Names"}
        window: {$ref: "#/components/schemas/Duration"}
        epsilon: {type: number}
        floor: {type: integer}
        roster_size: {type: integer}
        function: {type: string, description: "The proved function that it calls."}
        refusal: {type: string, description: "Why the stream stays out of the plan, or of its next window."}
        trustees: {$ref: "#/components/schemas/Names"}
        recipient: {type: string}
    SchemaOutline:
      type: object
      required: [name, description, tick, metadata, attributes, options]
      properties:
        name: {type: string}
        description: {type: string}
        tick: {type: string}
        skip_borders: {type: string, description: "A grant's resolution must divide it."}
        metadata: {type: array, description: "Each has name, description, type, symbols and optional."}
        attributes:
          type: array
          description: Each has name, description, type, symbols and histogram; a number min and max.
        options:
          type: array
          description: >-
            Each has name, description, kind, protocol, clients and windows; a noisy one budget and
            budget_period. Its attributes are those that may take it, each with only_where, edges,
            shift and perturb. A proved one has function, with name, description, hash, source,
            reads, parameters, least_ticks, time_zone and periods. Each period has window, bits and outputs,
            each with name, min and max. Parameters, min and max are whole numbers, as text.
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
              stored: {type: boolean, description: "The change stands, and is published when Kafka is back."}
              code:
                enum: [malformed_request, invalid_input, untrusted_device, unauthenticated,
                  invalid_token, expired_token, unknown_key, forbidden, not_found,
                  method_not_allowed, conflict, request_too_large, batch_too_large, policy_refused,
                  internal_error, provider_unavailable, issuer_unavailable, unavailable,
                  standby, ledger_unavailable, key_store_unavailable]
