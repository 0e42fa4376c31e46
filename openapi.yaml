openapi: 3.1.0
info:
  title: Weir
  description: |-
    An operations console for Apache Kafka.

    - A figure says whether it is exact, an estimate or unavailable, and a page's notices say what it lacks.
    - Names in paths are percent-encoded. A name that matches `^~*\.{0,2}$` gains one leading `~`.
    - Enumerations in responses are open: expect new values.
    - Requests with unknown fields or parameters are refused.
  version: 0.1.0
paths:
  /api/v1/account/password:
    post:
      tags:
      - access
      summary: Change the caller's own password.
      description: |-
        Their other sessions end.

        Needs the permission `account:manage`.
      operationId: change_password
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PasswordChange'
        required: true
      responses:
        '204':
          description: It has changed.
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: There have been too many attempts.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - account:manage
      - session:
        - account:manage
  /api/v1/alert-channels:
    get:
      tags:
      - alerts
      summary: List the channels that alerts are sent to, with how each last answered.
      description: Needs the permission `weir:administer`.
      operationId: list_channels
      parameters:
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of channels.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChannelPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/alert-channels/{name}:
    put:
      tags:
      - alerts
      summary: Define a channel, or replace it.
      description: |-
        Whatever is waiting for it is tried again at once. A webhook's body is a `Notification`, or an
        `ApprovalNotification` if it carries approvals.

        Needs the permission `weir:administer`.
      operationId: put_channel
      parameters:
      - name: name
        in: path
        description: Its name.
        required: true
        schema:
          type: string
        example: payments
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChannelDefinition'
        required: true
      responses:
        '200':
          description: The channel.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Channel'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It comes from weir.yaml, or there are too many. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
    delete:
      tags:
      - alerts
      summary: Delete a channel, with whatever is waiting for it.
      description: Needs the permission `weir:administer`.
      operationId: delete_channel
      parameters:
      - name: name
        in: path
        description: Its name.
        required: true
        schema:
          type: string
        example: payments
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone.
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It comes from weir.yaml, or a rule names it. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/alert-channels/{name}/tests:
    post:
      tags:
      - alerts
      summary: Send a test message to a channel.
      description: Needs the permission `weir:administer`.
      operationId: test_channel
      parameters:
      - name: name
        in: path
        description: Its name.
        required: true
        schema:
          type: string
        example: payments
      responses:
        '200':
          description: Whether it was delivered.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChannelTest'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/alert-rules:
    get:
      tags:
      - alerts
      summary: List alert rules, the built-in ones too.
      description: Needs the permission `weir:administer`.
      operationId: list_alert_rules
      parameters:
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of rules.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AlertRulePage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/alert-rules/{name}:
    put:
      tags:
      - alerts
      summary: Define an alert rule, or replace it.
      description: Needs the permission `weir:administer`.
      operationId: put_alert_rule
      parameters:
      - name: name
        in: path
        description: Its name.
        required: true
        schema:
          type: string
        example: payments
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AlertRuleDefinition'
        required: true
      responses:
        '200':
          description: The rule.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AlertRule'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It comes from weir.yaml, or there are too many. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
    delete:
      tags:
      - alerts
      summary: Delete an alert rule.
      description: |-
        A built-in rule that it replaced comes back.

        Needs the permission `weir:administer`.
      operationId: delete_alert_rule
      parameters:
      - name: name
        in: path
        description: Its name.
        required: true
        schema:
          type: string
        example: payments
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone.
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It is built in, or comes from weir.yaml. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/approvals:
    get:
      tags:
      - changes
      summary: List the changes that wait for an approval, in every cluster, newest first.
      description: |-
        The caller can approve those whose `approval_refusal` is null.

        Needs the permission `change:read`.
      operationId: list_approvals
      parameters:
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of held changes.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChangePage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:read
      - session:
        - change:read
  /api/v1/audit:
    get:
      tags:
      - audit
      summary: List the whole audit, newest first.
      description: |-
        It has sign-ins, changes to Weir itself, and the entries of every cluster, removed ones too.

        Needs the permission `weir:administer`.
      operationId: list_all_audit_entries
      parameters:
      - name: actor
        in: query
        description: Keeps what this user did.
        required: false
        schema:
          type: string
      - name: action
        in: query
        description: Keeps this action, such as a kind of change.
        required: false
        schema:
          type: string
        example: offset_reset
      - name: outcome
        in: query
        description: Keeps attempts that ended so.
        required: false
        schema:
          type: string
          description: How an attempt ended. `blocked`, `stale` and `forbidden` are refusals, which changed nothing.
          enum:
          - applying
          - applied
          - partial
          - failed
          - unknown
          - held
          - approved
          - rejected
          - scheduled
          - cancelled
          - expired
          - blocked
          - stale
          - forbidden
      - name: change_id
        in: query
        description: Keeps the entries of this change.
        required: false
        schema:
          type: string
      - name: group
        in: query
        description: Keeps those about this group.
        required: false
        schema:
          type: string
      - name: topic
        in: query
        description: Keeps those about this topic.
        required: false
        schema:
          type: string
      - name: since
        in: query
        description: Keeps those at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps those before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of entries.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditEntryPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/audit-export:
    get:
      tags:
      - audit
      summary: Download the whole audit, newest first.
      description: Needs the permission `weir:administer`.
      operationId: export_all_audit
      parameters:
      - name: actor
        in: query
        description: Keeps what this user did.
        required: false
        schema:
          type: string
      - name: action
        in: query
        description: Keeps this action, such as a kind of change.
        required: false
        schema:
          type: string
        example: offset_reset
      - name: outcome
        in: query
        description: Keeps attempts that ended so.
        required: false
        schema:
          type: string
          description: How an attempt ended. `blocked`, `stale` and `forbidden` are refusals, which changed nothing.
          enum:
          - applying
          - applied
          - partial
          - failed
          - unknown
          - held
          - approved
          - rejected
          - scheduled
          - cancelled
          - expired
          - blocked
          - stale
          - forbidden
      - name: change_id
        in: query
        description: Keeps the entries of this change.
        required: false
        schema:
          type: string
      - name: group
        in: query
        description: Keeps those about this group.
        required: false
        schema:
          type: string
      - name: topic
        in: query
        description: Keeps those about this topic.
        required: false
        schema:
          type: string
      - name: since
        in: query
        description: Keeps those at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps those before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: format
        in: query
        description: '`csv` by default.'
        required: false
        schema:
          type: string
          description: CSV has a row for each step, and JSON Lines a line for each entry.
          enum:
          - csv
          - jsonl
      - name: search
        in: query
        description: Keeps entries whose summary, reason or actor contains this, in any letter case.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The file.
          content:
            text/csv:
              schema:
                type: string
                format: binary
            application/x-ndjson:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/audit/{id}:
    get:
      tags:
      - audit
      summary: Read any audit entry, with all of its steps.
      description: Needs the permission `weir:administer`.
      operationId: find_any_audit_entry
      parameters:
      - name: id
        in: path
        description: Its id.
        required: true
        schema:
          type: string
        example: 019b5423-02d4-7e91-8a55-6f0b1c7d4e22
      responses:
        '200':
          description: The entry.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditEntry'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/auth/oidc/callback:
    get:
      tags:
      - auth
      summary: Come back from the identity provider.
      description: This is the redirect URI to register there. It ignores parameters that it does not know.
      operationId: finish_sign_on
      parameters:
      - name: code
        in: query
        description: From the identity provider.
        required: false
        schema:
          type: string
      - name: state
        in: query
        description: From the identity provider.
        required: false
        schema:
          type: string
      - name: error
        in: query
        description: From the identity provider, if it refused.
        required: false
        schema:
          type: string
      - name: error_description
        in: query
        description: From the identity provider, if it refused.
        required: false
        schema:
          type: string
      responses:
        '303':
          description: 'To the app: signed in, or with the cause in `#sign_in_failed=`.'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /api/v1/auth/oidc/start:
    get:
      tags:
      - auth
      summary: Go to the identity provider.
      operationId: start_sign_on
      parameters:
      - name: next
        in: query
        description: The app's page to come back to, without the base path.
        required: false
        schema:
          type: string
        example: /clusters/production/groups
      responses:
        '303':
          description: To the provider, or back to the app with the cause in `#sign_in_failed=`.
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /api/v1/auth/session:
    get:
      tags:
      - auth
      summary: Say who is calling.
      operationId: find_session
      responses:
        '200':
          description: The caller, who may be nobody.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The database does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /api/v1/auth/setup:
    post:
      tags:
      - auth
      summary: Set the administrator's password.
      description: Takes the token of the one-time link from a first start or from `weir recover-admin`, and signs in as `admin`.
      operationId: set_up
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Setup'
        required: true
      responses:
        '200':
          description: Signed in. The session is in a cookie.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The link has been used or has expired.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: There have been too many attempts.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /api/v1/auth/sign-in:
    post:
      tags:
      - auth
      summary: Sign in with a password.
      description: It is checked by the LDAP directory, if there is one, unless a local user with a password has the name.
      operationId: sign_in
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SignIn'
        required: true
      responses:
        '200':
          description: Signed in. The session is in a cookie.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Session'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The name or the password is wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: There have been too many attempts.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The directory or the database can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /api/v1/auth/sign-out:
    post:
      tags:
      - auth
      summary: End the browser's session.
      operationId: sign_out
      responses:
        '204':
          description: There is no session any more.
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The `X-CSRF-Token` header is missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The database does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /api/v1/clusters:
    get:
      tags:
      - clusters
      summary: List clusters with their health.
      description: |-
        Sorts by `name`, `health` or `attention`.

        Needs the permission `cluster:read`.
      operationId: list_clusters
      parameters:
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of clusters.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ClusterPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
    post:
      tags:
      - connections
      summary: Register a cluster.
      description: |-
        It need not answer yet. Its secrets are stored encrypted.

        Needs the permission `weir:administer`.
      operationId: register_cluster
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClusterRegistration'
        required: true
      responses:
        '201':
          description: Its connection, without secrets.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RegisteredConnection'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: The name is taken.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/clusters/{cluster}:
    get:
      tags:
      - clusters
      summary: Read one cluster's health and totals.
      description: Needs the permission `cluster:read`.
      operationId: find_cluster
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      responses:
        '200':
          description: The cluster, sampled or not.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Cluster'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
    delete:
      tags:
      - connections
      summary: Remove a cluster from Weir.
      description: |-
        Kafka is not touched, and the audit stays.

        Needs the permission `weir:administer`.
      operationId: remove_cluster
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone.
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It comes from weir.yaml or a flag. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/clusters/{cluster}/acl-changes:
    post:
      tags:
      - acls
      summary: Preview adding and removing ACL entries.
      description: Needs the permission `access-rule:write`.
      operationId: preview_acl_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AclChange'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - access-rule:write
      - session:
        - access-rule:write
  /api/v1/clusters/{cluster}/acl-decision:
    get:
      tags:
      - acls
      summary: Ask whether a principal may do something, and which entry decides.
      description: Needs the permission `access-rule:read`.
      operationId: check_access
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: principal
        in: query
        description: Who asks.
        required: true
        schema:
          type: string
        example: User:billing
      - name: host
        in: query
        description: The client's IP address. Without it, entries for particular hosts are set aside.
        required: false
        schema:
          type: string
      - name: operation
        in: query
        description: What they want to do.
        required: true
        schema:
          type: string
          description: What an entry is about. `unknown` is one newer than Weir.
          enum:
          - all
          - read
          - write
          - create
          - delete
          - alter
          - describe
          - cluster_action
          - describe_configs
          - alter_configs
          - idempotent_write
          - create_tokens
          - describe_tokens
          - two_phase_commit
          - unknown
      - name: resource_type
        in: query
        description: To what type of resource.
        required: true
        schema:
          type: string
          description: What an entry guards. `unknown` is a type newer than Weir.
          enum:
          - topic
          - group
          - cluster
          - transactional_id
          - delegation_token
          - user
          - unknown
      - name: resource_name
        in: query
        description: The resource's whole name. The cluster needs none.
        required: false
        schema:
          type: string
        example: orders
      responses:
        '200':
          description: What the entries say.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AccessDecision'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`no_authorizer`, with the broker''s reason.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - access-rule:read
      - session:
        - access-rule:read
  /api/v1/clusters/{cluster}/acls:
    get:
      tags:
      - acls
      summary: List ACL entries.
      description: |-
        Read live. Searches principals and resource names. Sorts by `name` (the principal), `permission`,
        `operation`, `resource_type`, `resource_name`, `pattern` or `host`.

        Needs the permission `access-rule:read`.
      operationId: list_acls
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: principal
        in: query
        description: Keeps this principal's entries.
        required: false
        schema:
          type: string
      - name: host
        in: query
        description: Keeps entries for exactly this host.
        required: false
        schema:
          type: string
      - name: permission
        in: query
        description: Keeps those that allow, or those that deny.
        required: false
        schema:
          type: string
          description: Whether an entry gives or withholds.
          enum:
          - allow
          - deny
      - name: operation
        in: query
        description: Keeps entries that name this operation.
        required: false
        schema:
          type: string
          description: What an entry is about. `unknown` is one newer than Weir.
          enum:
          - all
          - read
          - write
          - create
          - delete
          - alter
          - describe
          - cluster_action
          - describe_configs
          - alter_configs
          - idempotent_write
          - create_tokens
          - describe_tokens
          - two_phase_commit
          - unknown
      - name: resource_type
        in: query
        description: Keeps entries on this type of resource.
        required: false
        schema:
          type: string
          description: What an entry guards. `unknown` is a type newer than Weir.
          enum:
          - topic
          - group
          - cluster
          - transactional_id
          - delegation_token
          - user
          - unknown
      - name: resource_name
        in: query
        description: Keeps entries with exactly this name.
        required: false
        schema:
          type: string
      - name: pattern
        in: query
        description: Keeps literal entries, or prefixed ones.
        required: false
        schema:
          type: string
          description: How an entry's name matches. The literal `*` matches every name.
          enum:
          - literal
          - prefixed
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of entries.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AclPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: '`no_authorizer`, with the broker''s reason.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - access-rule:read
      - session:
        - access-rule:read
  /api/v1/clusters/{cluster}/alerts:
    get:
      tags:
      - alerts
      summary: List a cluster's alerts.
      description: |-
        Sorts by `urgency` (the most urgent, or the last to end, first by default), `rule`, `started_at` or `name`.
        Notices say when alerts are not being evaluated, or are not reaching a channel.

        Needs the permission `alert:read`.
      operationId: list_alerts
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: state
        in: query
        description: Keeps those in this state. By default, all that have not ended; `past` keeps the 2,000 that ended last.
        required: false
        schema:
          type: string
        example: firing
      - name: group
        in: query
        description: Keeps those about this group.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of alerts.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AlertPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - alert:read
      - session:
        - alert:read
  /api/v1/clusters/{cluster}/assignments:
    get:
      tags:
      - brokers
      summary: Export replica assignments, in the JSON of kafka-reassign-partitions.
      description: Needs the permission `destination:read`.
      operationId: export_assignments
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topics
        in: query
        description: Keeps the topics that match one of these patterns, with commas between them.
        required: false
        schema:
          type: string
      - name: change_id
        in: query
        description: The id of a reassignment, for where it leads instead of where partitions are.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The file.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Assignments'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/attention:
    get:
      tags:
      - monitoring
      summary: List what needs attention, worst first.
      description: |-
        Health, groups in trouble, broken promises and firing alerts, each thing once. Notices name the silences.

        Needs the permission `cluster:read`.
      operationId: list_concerns
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of concerns.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConcernPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/audit:
    get:
      tags:
      - audit
      summary: List the audit, newest first.
      description: |-
        Searches summaries, reasons and actors.

        Needs the permission `audit:read`.
      operationId: list_audit_entries
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: actor
        in: query
        description: Keeps what this user did.
        required: false
        schema:
          type: string
      - name: action
        in: query
        description: Keeps this action, such as a kind of change.
        required: false
        schema:
          type: string
        example: offset_reset
      - name: outcome
        in: query
        description: Keeps attempts that ended so.
        required: false
        schema:
          type: string
          description: How an attempt ended. `blocked`, `stale` and `forbidden` are refusals, which changed nothing.
          enum:
          - applying
          - applied
          - partial
          - failed
          - unknown
          - held
          - approved
          - rejected
          - scheduled
          - cancelled
          - expired
          - blocked
          - stale
          - forbidden
      - name: change_id
        in: query
        description: Keeps the entries of this change.
        required: false
        schema:
          type: string
      - name: group
        in: query
        description: Keeps those about this group.
        required: false
        schema:
          type: string
      - name: topic
        in: query
        description: Keeps those about this topic.
        required: false
        schema:
          type: string
      - name: since
        in: query
        description: Keeps those at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps those before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of entries.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditEntryPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - audit:read
      - session:
        - audit:read
  /api/v1/clusters/{cluster}/audit-export:
    get:
      tags:
      - audit
      summary: Download the audit, newest first.
      description: |-
        In CSV, a cell that a spreadsheet would run as a formula gains a leading apostrophe. JSON Lines is exact.

        Needs the permission `audit:read`.
      operationId: export_audit
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: actor
        in: query
        description: Keeps what this user did.
        required: false
        schema:
          type: string
      - name: action
        in: query
        description: Keeps this action, such as a kind of change.
        required: false
        schema:
          type: string
        example: offset_reset
      - name: outcome
        in: query
        description: Keeps attempts that ended so.
        required: false
        schema:
          type: string
          description: How an attempt ended. `blocked`, `stale` and `forbidden` are refusals, which changed nothing.
          enum:
          - applying
          - applied
          - partial
          - failed
          - unknown
          - held
          - approved
          - rejected
          - scheduled
          - cancelled
          - expired
          - blocked
          - stale
          - forbidden
      - name: change_id
        in: query
        description: Keeps the entries of this change.
        required: false
        schema:
          type: string
      - name: group
        in: query
        description: Keeps those about this group.
        required: false
        schema:
          type: string
      - name: topic
        in: query
        description: Keeps those about this topic.
        required: false
        schema:
          type: string
      - name: since
        in: query
        description: Keeps those at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps those before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: format
        in: query
        description: '`csv` by default.'
        required: false
        schema:
          type: string
          description: CSV has a row for each step, and JSON Lines a line for each entry.
          enum:
          - csv
          - jsonl
      - name: search
        in: query
        description: Keeps entries whose summary, reason or actor contains this, in any letter case.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The file.
          content:
            text/csv:
              schema:
                type: string
                format: binary
            application/x-ndjson:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - audit:read
      - session:
        - audit:read
  /api/v1/clusters/{cluster}/audit/{id}:
    get:
      tags:
      - audit
      summary: Read one audit entry, with all of its steps.
      description: Needs the permission `audit:read`.
      operationId: find_audit_entry
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The entry's id.
        required: true
        schema:
          type: string
        example: 019b5423-02d4-7e91-8a55-6f0b1c7d4e22
      responses:
        '200':
          description: The entry.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AuditEntry'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - audit:read
      - session:
        - audit:read
  /api/v1/clusters/{cluster}/broker-config-changes:
    post:
      tags:
      - brokers
      summary: Preview a change to the settings of all brokers.
      description: Needs the permission `broker:manage`.
      operationId: preview_all_brokers_config_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConfigChange'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - broker:manage
      - session:
        - broker:manage
  /api/v1/clusters/{cluster}/brokers:
    get:
      tags:
      - brokers
      summary: List brokers, including those that are down.
      description: |-
        From the sample. Searches ids, hosts and racks. Sorts by `id` (the default), `host`, `rack`,
        `partitions_led`, `replicas`, `under_replicated_partitions`, `offline_partitions` or `disk_used`.

        Needs the permission `cluster:read`.
      operationId: list_brokers
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of brokers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BrokerPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/brokers/{id}:
    get:
      tags:
      - brokers
      summary: Read one broker.
      description: |-
        From the sample.

        Needs the permission `cluster:read`.
      operationId: find_broker
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The broker's id.
        required: true
        schema:
          type: integer
          format: int32
        example: 1
      responses:
        '200':
          description: The broker.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BrokerDetail'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/brokers/{id}/config:
    get:
      tags:
      - brokers
      summary: List a broker's settings.
      description: |-
        Read live, from that broker. Sorts by `name` or `source`.

        Needs the permission `cluster:read`.
      operationId: list_broker_settings
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The broker's id.
        required: true
        schema:
          type: integer
          format: int32
        example: 1
      - name: changed
        in: query
        description: True keeps only settings whose source is not `default`.
        required: false
        schema:
          type: boolean
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of settings.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SettingPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/brokers/{id}/config-changes:
    post:
      tags:
      - brokers
      summary: Preview a change to one broker's settings.
      description: Needs the permission `broker:manage`.
      operationId: preview_broker_config_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The broker's id.
        required: true
        schema:
          type: integer
          format: int32
        example: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConfigChange'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - broker:manage
      - session:
        - broker:manage
  /api/v1/clusters/{cluster}/brokers/{id}/gate:
    get:
      tags:
      - brokers
      summary: Wait until a broker is safe to stop.
      description: Needs the permission `destination:read`.
      operationId: wait_for_broker
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The broker's id.
        required: true
        schema:
          type: integer
          format: int32
        example: 1
      - name: timeout_seconds
        in: query
        description: 'By when it must begin to hold: 30 by default. With 0, one fresh reading decides.'
        required: false
        schema:
          type: integer
          format: int64
          maximum: 3600
          minimum: 0
        example: 0
      - name: for_seconds
        in: query
        description: How long it must then go on holding.
        required: false
        schema:
          type: integer
          format: int64
          maximum: 3600
          minimum: 0
      - name: waive
        in: query
        description: Unknowns to let through, with commas between them. A failure names those that it met.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: It is safe to stop.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GatePassed'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: The time is up. The detail says what is still wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/brokers/{id}/history:
    get:
      tags:
      - monitoring
      summary: 'Read a broker''s history: the round trip of Weir''s requests, and the broker''s own metrics.'
      description: Needs the permission `cluster:read`.
      operationId: find_broker_history
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The broker's id.
        required: true
        schema:
          type: integer
          format: int32
        example: 1
      - name: request
        in: query
        description: The type of request whose phases are given. `produce` by default.
        required: false
        schema:
          type: string
          description: The requests whose latency Weir keeps.
          enum:
          - produce
          - fetch_consumer
          - fetch_follower
          - offset_commit
          - metadata
      - name: range
        in: query
        description: How far back, from `15m` to `30d`. One hour by default.
        required: false
        schema:
          type: string
        example: 6h
      responses:
        '200':
          description: The history.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/History'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/brokers/{id}/metrics:
    get:
      tags:
      - monitoring
      summary: 'Read a broker''s own metrics: latencies, idle times, traffic, ISR changes and garbage collection.'
      description: |-
        From the latest scrape of its Prometheus endpoint, which `broker_metrics` in weir.yaml names.

        Needs the permission `cluster:read`.
      operationId: find_broker_metrics
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The broker's id.
        required: true
        schema:
          type: integer
          format: int32
        example: 1
      responses:
        '200':
          description: The metrics.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BrokerMetrics'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/brokers/{id}/removals:
    post:
      tags:
      - brokers
      summary: Preview forgetting a broker that is down and holds nothing.
      description: Needs the permission `broker:manage`.
      operationId: preview_broker_removal
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The broker's id.
        required: true
        schema:
          type: integer
          format: int32
        example: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoFields'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - broker:manage
      - session:
        - broker:manage
  /api/v1/clusters/{cluster}/brokers/{id}/replicas:
    get:
      tags:
      - brokers
      summary: List a broker's replicas.
      description: |-
        From the sample. Searches topics. Sorts by `-size` (the default), `name` or `leads`.

        Needs the permission `destination:read`.
      operationId: list_replicas
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The broker's id.
        required: true
        schema:
          type: integer
          format: int32
        example: 1
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of replicas.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReplicaPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/brokers/{id}/stop-check:
    get:
      tags:
      - brokers
      summary: Say whether a broker is safe to stop.
      description: |-
        From the sample. A pipeline uses the gate, which reads afresh.

        Needs the permission `destination:read`.
      operationId: check_stop
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The broker's id.
        required: true
        schema:
          type: integer
          format: int32
        example: 1
      responses:
        '200':
          description: The answer, with its reasons.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StopCheck'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/brokers/{id}/timeline:
    get:
      tags:
      - monitoring
      summary: List a broker's timeline.
      description: |-
        Its absences, its settings, its alerts, and the leaderships and replicas that it has gained or lost.

        Needs the permission `cluster:read`.
      operationId: list_broker_events
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The broker's id.
        required: true
        schema:
          type: integer
          format: int32
        example: 1
      - name: kind
        in: query
        description: Keeps events of this kind.
        required: false
        schema:
          type: string
          description: |-
            What happened. `change` is a change made in Weir that no other kind describes, and `gap` is a time when Weir
            was not watching.
          enum:
          - topic_created
          - topic_deleted
          - partitions_added
          - settings_changed
          - acls_changed
          - quota_changed
          - broker_left
          - broker_joined
          - leaders_changed
          - replicas_moved
          - isr_shrank
          - isr_expanded
          - members_changed
          - offsets_moved
          - schema_appeared
          - connector_changed
          - alert_fired
          - alert_ended
          - change
          - gap
      - name: since
        in: query
        description: Keeps those at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps those before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of events, newest first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TimelineEventPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/capabilities:
    get:
      tags:
      - clusters
      summary: List what can and can't be done with a cluster.
      description: |-
        Sorts by `name`, or by `available` with what is available first.

        Needs the permission `cluster:read`.
      operationId: list_capabilities
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of capabilities.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CapabilityPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/capacity:
    get:
      tags:
      - retention
      summary: List each broker's disks, with where they are heading.
      description: |-
        From the sample. Sorts by `broker` (the default), `headroom` or `full_at`.

        Needs the permission `cluster:read`.
      operationId: list_disks
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of log directories.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DiskForecastPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/changes:
    get:
      tags:
      - changes
      summary: List changes, newest first.
      description: |-
        Searches their summaries. The items leave `preview` and `steps` empty.

        Needs the permission `change:read`.
      operationId: list_changes
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: state
        in: query
        description: |-
          Keeps changes in this state. `pending` covers `previewed`, `held` and `applying`, `waiting` covers `held`
          and `scheduled`, and `past` every state that has ended.
        required: false
        schema:
          type: string
        example: scheduled
      - name: kind
        in: query
        description: Keeps changes of this kind.
        required: false
        schema:
          type: string
          description: What a change does.
          enum:
          - offset_reset
          - record_skip
          - purge
          - member_removal
          - offset_deletion
          - group_deletion
          - config_change
          - truncation
          - topic_creation
          - partition_addition
          - topic_deletion
          - republication
          - acl_change
          - transaction_abort
          - hanging_transaction_abort
          - reassignment
          - reassignment_change
          - leader_election
          - broker_removal
          - broker_config_change
          - group_config_change
          - credential_change
          - quota_change
          - source_deletion
          - source_limit_change
          - connector_creation
          - connector_config_change
          - connector_state_change
          - connector_restart
          - connector_offset_change
          - connector_deletion
          - schema_registration
          - compatibility_change
          - schema_deletion
      - name: group
        in: query
        description: Keeps changes to this group.
        required: false
        schema:
          type: string
      - name: topic
        in: query
        description: Keeps changes that concern this topic.
        required: false
        schema:
          type: string
      - name: connector
        in: query
        description: Keeps changes to this connector, which is written as its Connect cluster, a slash and its name.
        required: false
        schema:
          type: string
        example: pipelines/order-archive
      - name: subject
        in: query
        description: Keeps changes to this subject of the schema registry.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of changes.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChangePage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:read
      - session:
        - change:read
  /api/v1/clusters/{cluster}/changes/{id}:
    get:
      tags:
      - changes
      summary: Read one change, with its preview and steps.
      description: Needs the permission `change:read`.
      operationId: find_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The change's id.
        required: true
        schema:
          type: string
        example: 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10
      responses:
        '200':
          description: The change.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:read
      - session:
        - change:read
  /api/v1/clusters/{cluster}/changes/{id}/apply:
    post:
      tags:
      - changes
      summary: Apply a change, or schedule it.
      description: |-
        Checks Kafka again, acts, and reads the result back, waiting up to 10 s for that. A repeat acts no
        second time, and gives the stored outcome. It also needs the permission that its preview needed.

        Needs the permission `change:read`.
      operationId: apply_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The change's id.
        required: true
        schema:
          type: string
        example: 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Apply'
        required: true
      responses:
        '200':
          description: It has ended. Its `state` says how.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '202':
          description: It is held, scheduled, or still being applied.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`blocked` if it has blockers, else `stale`. Nothing was changed.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Another change to the same resource is being applied.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:read
      - session:
        - change:read
  /api/v1/clusters/{cluster}/changes/{id}/approve:
    post:
      tags:
      - changes
      summary: Approve another person's held change.
      description: |-
        It then runs as its apply asked, after its state and both people's permissions are checked again.

        Needs the permission `change:approve`.
      operationId: approve_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The change's id.
        required: true
        schema:
          type: string
        example: 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Review'
        required: true
      responses:
        '200':
          description: It has ended. Its `state` says how.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '202':
          description: It is scheduled, or still being applied.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is `blocked`, `stale`, or not held. Nothing was changed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Another change to the same resource is being applied.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:approve
      - session:
        - change:approve
  /api/v1/clusters/{cluster}/changes/{id}/cancel:
    post:
      tags:
      - changes
      summary: Cancel a change that is previewed, held, scheduled or copying records.
      description: |-
        It also needs the permission that its preview needed. Records that have been copied stay. A job that can't stop
        within 10 s is still `applying` in the answer.

        Needs the permission `change:read`.
      operationId: cancel_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The change's id.
        required: true
        schema:
          type: string
        example: 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoFields'
        required: true
      responses:
        '200':
          description: The change, cancelled.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is being applied, or has ended.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:read
      - session:
        - change:read
  /api/v1/clusters/{cluster}/changes/{id}/pause:
    post:
      tags:
      - changes
      summary: Pause a change that is copying records.
      description: |-
        It also needs the permission that its preview needed.

        Needs the permission `change:read`.
      operationId: pause_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The change's id.
        required: true
        schema:
          type: string
        example: 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoFields'
        required: true
      responses:
        '200':
          description: The change, once the job has followed or 10 s have passed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is not copying records.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:read
      - session:
        - change:read
  /api/v1/clusters/{cluster}/changes/{id}/previews:
    post:
      tags:
      - changes
      summary: Preview the same change again, as things stand now.
      description: |-
        It also needs the permission that the first preview needed.

        Needs the permission `change:read`.
      operationId: preview_again
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The change's id.
        required: true
        schema:
          type: string
        example: 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoFields'
        required: true
      responses:
        '201':
          description: A new change, previewed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:read
      - session:
        - change:read
  /api/v1/clusters/{cluster}/changes/{id}/reject:
    post:
      tags:
      - changes
      summary: Reject another person's held change.
      description: Needs the permission `change:approve`.
      operationId: reject_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The change's id.
        required: true
        schema:
          type: string
        example: 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Review'
        required: true
      responses:
        '200':
          description: The change, rejected.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is not held.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:approve
      - session:
        - change:approve
  /api/v1/clusters/{cluster}/changes/{id}/repetitions:
    post:
      tags:
      - changes
      summary: Preview a republication anew, with the records that have been published before.
      description: |-
        It also needs the permissions that the first preview needed.

        Needs the permission `change:read`.
      operationId: preview_repetition
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The change's id.
        required: true
        schema:
          type: string
        example: 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoFields'
        required: true
      responses:
        '201':
          description: The new change, previewed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The change is no republication.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:read
      - session:
        - change:read
  /api/v1/clusters/{cluster}/changes/{id}/resume:
    post:
      tags:
      - changes
      summary: Let a paused change go on.
      description: |-
        It also needs the permission that its preview needed.

        Needs the permission `change:read`.
      operationId: resume_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The change's id.
        required: true
        schema:
          type: string
        example: 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoFields'
        required: true
      responses:
        '200':
          description: The change, once the job has followed or 10 s have passed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is not copying records.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:read
      - session:
        - change:read
  /api/v1/clusters/{cluster}/changes/{id}/samples:
    get:
      tags:
      - changes
      summary: Read a few of a change's records, as they are and as they will be written.
      description: |-
        It also needs `record:read` on their topic, and the caller's masks apply. Nothing of this is stored.

        Needs the permission `change:read`.
      operationId: find_republication_samples
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The change's id.
        required: true
        schema:
          type: string
        example: 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10
      responses:
        '200':
          description: Up to three records, and what was asked for.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RepublicationSamples'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The change copies no records.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:read
      - session:
        - change:read
  /api/v1/clusters/{cluster}/changes/{id}/throttle:
    post:
      tags:
      - changes
      summary: Set how fast a running change copies records.
      description: |-
        It also needs the permission that its preview needed.

        Needs the permission `change:read`.
      operationId: throttle_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The change's id.
        required: true
        schema:
          type: string
        example: 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Throttle'
        required: true
      responses:
        '200':
          description: The change, once the job has followed or 10 s have passed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is not copying records.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:read
      - session:
        - change:read
  /api/v1/clusters/{cluster}/changes/{id}/undos:
    post:
      tags:
      - changes
      summary: Preview the way back from a change of offsets, settings or ACLs.
      description: |-
        Its notices say what can no longer be restored. It also needs the permission of the new change's kind.

        Needs the permission `change:read`.
      operationId: preview_undo
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The change's id.
        required: true
        schema:
          type: string
        example: 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoFields'
        required: true
      responses:
        '201':
          description: A new change, previewed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It has changed nothing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A change of this kind can't be undone.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - change:read
      - session:
        - change:read
  /api/v1/clusters/{cluster}/connect:
    get:
      tags:
      - connect
      summary: List a cluster's Connect clusters, with whether each answers.
      description: Needs the permission `connector:read`.
      operationId: list_connect_clusters
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of Connect clusters.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConnectClusterPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:read
      - session:
        - connector:read
  /api/v1/clusters/{cluster}/connect/{connect}:
    get:
      tags:
      - connect
      summary: Read how Weir reaches a Connect cluster.
      description: Needs the permission `weir:administer`.
      operationId: find_connect_cluster
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      responses:
        '200':
          description: Its settings, without secrets.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RegisteredConnect'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
    put:
      tags:
      - connect
      summary: Add a Connect cluster, or replace its settings.
      description: |-
        Secrets are stored encrypted. Those that are left out are kept, unless they would then go somewhere new. It is saved
        even if no worker answers, and a notice then says why.

        Needs the permission `weir:administer`.
      operationId: put_connect_cluster
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConnectSettings'
        required: true
      responses:
        '200':
          description: Its settings, without secrets.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RegisteredConnect'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It comes from weir.yaml, or the cluster has 50 Connect clusters already. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
    delete:
      tags:
      - connect
      summary: Remove a Connect cluster from Weir.
      description: |-
        Its workers and its connectors are not touched, and the audit stays.

        Needs the permission `weir:administer`.
      operationId: remove_connect_cluster
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone.
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It comes from weir.yaml. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/clusters/{cluster}/connect/{connect}/configurations:
    get:
      tags:
      - connect
      summary: Read the configurations of a Connect cluster's connectors, as `weir export` and `weir plan` do.
      description: Needs the permission `connector:read`.
      operationId: list_connector_configurations
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of configurations.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConnectorConfigurationPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:read
      - session:
        - connector:read
  /api/v1/clusters/{cluster}/connect/{connect}/connector-creations:
    post:
      tags:
      - connect
      summary: Preview creating a connector.
      description: |-
        The worker validates the configuration, for which a plugin may connect to the systems that it names.

        Needs the permission `connector:write`.
      operationId: preview_connector_creation
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConnectorCreation'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:write
      - session:
        - connector:write
  /api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}:
    get:
      tags:
      - connect
      summary: Read a connector, with its tasks and its configuration.
      description: Needs the permission `connector:read`.
      operationId: find_connector
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      - name: name
        in: path
        description: The connector's name.
        required: true
        schema:
          type: string
        example: orders-to-warehouse
      responses:
        '200':
          description: The connector.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConnectorDetail'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:read
      - session:
        - connector:read
  /api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/config-changes:
    post:
      tags:
      - connect
      summary: Preview a change to a connector's configuration.
      description: Needs the permission `connector:write`.
      operationId: preview_connector_config_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      - name: name
        in: path
        description: The connector's name.
        required: true
        schema:
          type: string
        example: orders-to-warehouse
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConnectorConfigChange'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`stale`: the configuration has changed since `version` was read.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:write
      - session:
        - connector:write
  /api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/deletions:
    post:
      tags:
      - connect
      summary: Preview deleting a connector.
      description: Needs the permission `connector:delete`.
      operationId: preview_connector_deletion
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      - name: name
        in: path
        description: The connector's name.
        required: true
        schema:
          type: string
        example: orders-to-warehouse
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoFields'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:delete
      - session:
        - connector:delete
  /api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/gate:
    get:
      tags:
      - connect
      summary: Wait until a connector and all its tasks are in a state.
      description: |-
        A connector that does not exist yet is waited for.

        Needs the permission `connector:read`.
      operationId: wait_for_connector
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      - name: name
        in: path
        description: The connector's name.
        required: true
        schema:
          type: string
        example: orders-to-warehouse
      - name: state
        in: query
        description: The state that the connector and all of its tasks must have. `running` by default.
        required: false
        schema:
          type: string
          description: The state that a connector is asked to be in. A paused connector keeps its tasks, and a stopped one has none.
          enum:
          - running
          - paused
          - stopped
      - name: min_tasks
        in: query
        description: With `running`, the least number of tasks. 1 by default.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: timeout_seconds
        in: query
        description: 'By when it must begin to hold: 30 by default. With 0, one fresh reading decides.'
        required: false
        schema:
          type: integer
          format: int64
          maximum: 3600
          minimum: 0
        example: 0
      - name: for_seconds
        in: query
        description: How long it must then go on holding.
        required: false
        schema:
          type: integer
          format: int64
          maximum: 3600
          minimum: 0
      - name: waive
        in: query
        description: Unknowns to let through, with commas between them. A failure names those that it met.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: It holds.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GatePassed'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It did not hold in time. The detail says what was still wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many callers are waiting.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:read
      - session:
        - connector:read
  /api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/offset-changes:
    post:
      tags:
      - connect
      summary: Preview changing or resetting a connector's offsets.
      description: Needs the permission `connector:seek`.
      operationId: preview_connector_offset_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      - name: name
        in: path
        description: The connector's name.
        required: true
        schema:
          type: string
        example: orders-to-warehouse
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConnectorOffsetChange'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:seek
      - session:
        - connector:seek
  /api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/offsets:
    get:
      tags:
      - connect
      summary: List a connector's offsets.
      description: Needs the permission `connector:read`.
      operationId: list_connector_offsets
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      - name: name
        in: path
        description: The connector's name.
        required: true
        schema:
          type: string
        example: orders-to-warehouse
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of offsets.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConnectorOffsetPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Its workers are older than Connect 3.5.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:read
      - session:
        - connector:read
  /api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/restarts:
    post:
      tags:
      - connect
      summary: Preview restarting a connector's failed tasks, or all of it.
      description: Needs the permission `connector:operate`.
      operationId: preview_connector_restart
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      - name: name
        in: path
        description: The connector's name.
        required: true
        schema:
          type: string
        example: orders-to-warehouse
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConnectorRestart'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:operate
      - session:
        - connector:operate
  /api/v1/clusters/{cluster}/connect/{connect}/connectors/{name}/state-changes:
    post:
      tags:
      - connect
      summary: Preview pausing, resuming or stopping a connector.
      description: Needs the permission `connector:operate`.
      operationId: preview_connector_state_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      - name: name
        in: path
        description: The connector's name.
        required: true
        schema:
          type: string
        example: orders-to-warehouse
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConnectorStateChange'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:operate
      - session:
        - connector:operate
  /api/v1/clusters/{cluster}/connect/{connect}/plugins:
    get:
      tags:
      - connect
      summary: List the connector plugins that a Connect cluster has installed.
      description: Needs the permission `connector:read`.
      operationId: list_connector_plugins
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of plugins.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConnectorPluginPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:read
      - session:
        - connector:read
  /api/v1/clusters/{cluster}/connect/{connect}/validations:
    post:
      tags:
      - connect
      summary: Have the worker check a configuration, and describe its plugin's settings.
      description: |-
        It stores nothing. A plugin may connect to the systems that the configuration names.

        Needs the permission `connector:write`.
      operationId: validate_connector
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: path
        description: The Connect cluster's name.
        required: true
        schema:
          type: string
        example: pipelines
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConnectorDraft'
        required: true
      responses:
        '200':
          description: The settings, with their errors.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConnectorValidation'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:write
      - session:
        - connector:write
  /api/v1/clusters/{cluster}/connection:
    get:
      tags:
      - connections
      summary: Read a cluster's connection.
      description: Needs the permission `weir:administer`.
      operationId: find_connection
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      responses:
        '200':
          description: It, without secrets.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RegisteredConnection'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
    put:
      tags:
      - connections
      summary: Replace a cluster's connection.
      description: |-
        Secrets that are left out are kept, unless they would then go somewhere new.

        Needs the permission `weir:administer`.
      operationId: put_connection
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Connection'
        required: true
      responses:
        '200':
          description: It, without secrets.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RegisteredConnection'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It comes from weir.yaml or a flag. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/clusters/{cluster}/connectors:
    get:
      tags:
      - connect
      summary: List the connectors of all of a cluster's Connect clusters.
      description: |-
        It comes from Weir's last poll of each. Sorts by `connect`, `type`, `status`, `failed_tasks` or `lag`, and by default
        the worst status comes first.

        Needs the permission `connector:read`.
      operationId: list_connectors
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: connect
        in: query
        description: Keeps the connectors of this Connect cluster.
        required: false
        schema:
          type: string
      - name: type
        in: query
        description: Keeps those of this type.
        required: false
        schema:
          type: string
          description: A source writes to Kafka, and a sink reads from it.
          enum:
          - source
          - sink
          - unknown
      - name: status
        in: query
        description: Keeps those with this status. `failed` also keeps `tasks_failed`.
        required: false
        schema:
          type: string
          description: |-
            How a connector and its tasks are doing together, from best to worst. Connect calls a connector running
            even if all of its tasks have failed. Here, `running` means that it has tasks and that all of them run.
            `starting` means that it or one of its tasks is unassigned, is restarting or has not resumed yet.
          enum:
          - running
          - paused
          - stopped
          - starting
          - no_tasks
          - unknown
          - tasks_failed
          - failed
      - name: topic
        in: query
        description: Keeps those that read or write this topic, or have it as their dead-letter topic.
        required: false
        schema:
          type: string
      - name: group
        in: query
        description: Keeps the sinks that have this consumer group.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of connectors.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConnectorPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - connector:read
      - session:
        - connector:read
  /api/v1/clusters/{cluster}/credential-changes:
    post:
      tags:
      - principals
      summary: Preview creating or deleting a SCRAM user, or changing its password.
      description: Needs the permission `credential:write`.
      operationId: preview_credential_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CredentialChange'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - credential:write
      - session:
        - credential:write
  /api/v1/clusters/{cluster}/gate:
    get:
      tags:
      - pipelines
      summary: Wait until a cluster is healthy.
      description: |-
        Only what is read after the call counts.

        Needs the permission `cluster:read`.
      operationId: wait_for_health
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: timeout_seconds
        in: query
        description: 'By when it must begin to hold: 30 by default. With 0, one fresh reading decides.'
        required: false
        schema:
          type: integer
          format: int64
          maximum: 3600
          minimum: 0
        example: 0
      - name: for_seconds
        in: query
        description: How long it must then go on holding.
        required: false
        schema:
          type: integer
          format: int64
          maximum: 3600
          minimum: 0
      - name: waive
        in: query
        description: Unknowns to let through, with commas between them. A failure names those that it met.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: It is healthy.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GatePassed'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It was not healthy in time. The detail says what was still wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many callers are waiting.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/groups:
    get:
      tags:
      - groups
      summary: List groups of every type, with their lag.
      description: |-
        From the sample. Sorts by `name`, `type`, `state`, `member_count`, `topic_count`, `lag`, `status`,
        `time_lag_ms` or `last_commit`.

        Needs the permission `subscription:read`.
      operationId: list_groups
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: type
        in: query
        description: Keeps groups of this type.
        required: false
        schema:
          type: string
          description: The protocol by which a group's members share their work.
          enum:
          - classic
          - consumer
          - share
          - streams
          - unknown
      - name: state
        in: query
        description: Keeps groups in this state. `rebalancing` covers the passing states of every protocol.
        required: false
        schema:
          type: string
        example: rebalancing
      - name: status
        in: query
        description: Keeps those with this status.
        required: false
        schema:
          type: string
          description: |-
            In order of concern. A group has the worst status of its topics. `unknown` when its lag can't be read,
            or Weir has not watched it for long enough.
          enum:
          - caught_up
          - keeping_up
          - unknown
          - falling_behind
          - stopped
          - rewound
          - rebalancing
          - stalled
          - held_by_transaction
      - name: unused_for
        in: query
        description: |-
          Keeps those that Weir knows to have been unused for this long: a topic that has been neither written nor
          read by a group, or a group that has had no member and no new commit.
        required: false
        schema:
          type: string
        example: 7d
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of groups.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GroupPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:read
      - session:
        - subscription:read
  /api/v1/clusters/{cluster}/groups/{group}:
    get:
      tags:
      - groups
      summary: Read one group's members, offsets and lag.
      description: |-
        Read live. If its coordinator does not answer in time, it comes from the sample and a notice says so.

        Needs the permission `subscription:read`.
      operationId: find_group
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      responses:
        '200':
          description: The group.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GroupDetail'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:read
      - session:
        - subscription:read
  /api/v1/clusters/{cluster}/groups/{group}/config:
    get:
      tags:
      - groups
      summary: List a group's settings.
      description: |-
        Read live. It needs Kafka 4.0.

        Needs the permission `subscription:read`.
      operationId: list_group_settings
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      - name: changed
        in: query
        description: True keeps only settings whose source is not `default`.
        required: false
        schema:
          type: boolean
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of settings.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SettingPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster's groups have none.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:read
      - session:
        - subscription:read
  /api/v1/clusters/{cluster}/groups/{group}/config-changes:
    post:
      tags:
      - groups
      summary: Preview a change to a group's settings.
      description: Needs the permission `subscription:configure`.
      operationId: preview_group_config_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConfigChange'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:configure
      - session:
        - subscription:configure
  /api/v1/clusters/{cluster}/groups/{group}/copying-skips:
    post:
      tags:
      - groups
      summary: Preview skipping a record, after copying all that is skipped to another topic.
      description: |-
        It also needs `record:read` on the topic, and `record:produce` on the other. The offset moves only once every
        copy is written.

        Needs the permission `subscription:seek`.
      operationId: preview_copying_skip
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CopyingSkip'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:seek
      - session:
        - subscription:seek
  /api/v1/clusters/{cluster}/groups/{group}/deletions:
    post:
      tags:
      - groups
      summary: Preview deleting a group.
      description: Needs the permission `subscription:delete`.
      operationId: preview_group_deletion
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoFields'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:delete
      - session:
        - subscription:delete
  /api/v1/clusters/{cluster}/groups/{group}/gate:
    get:
      tags:
      - pipelines
      summary: Wait until a group meets every condition that is given.
      description: |-
        Only what is read after the call counts. A group that does not exist yet is waited for.

        Needs the permission `subscription:read`.
      operationId: wait_for_group
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      - name: lag_under
        in: query
        description: Its lag is under this. Offsets that hold no record do not count.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 100
      - name: time_lag_under_ms
        in: query
        description: Its oldest unread record is younger than this.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
      - name: empty
        in: query
        description: 'True: it has no members.'
        required: false
        schema:
          type: boolean
      - name: min_members
        in: query
        description: It is stable with at least this many members, and has committed since the call.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      - name: topic
        in: query
        description: Lag and commits count on this topic only.
        required: false
        schema:
          type: string
      - name: timeout_seconds
        in: query
        description: 'By when it must begin to hold: 30 by default. With 0, one fresh reading decides.'
        required: false
        schema:
          type: integer
          format: int64
          maximum: 3600
          minimum: 0
        example: 0
      - name: for_seconds
        in: query
        description: How long it must then go on holding.
        required: false
        schema:
          type: integer
          format: int64
          maximum: 3600
          minimum: 0
      - name: waive
        in: query
        description: Unknowns to let through, with commas between them. A failure names those that it met.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: It holds.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GatePassed'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It did not hold in time. The detail says what was still wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many callers are waiting.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:read
      - session:
        - subscription:read
  /api/v1/clusters/{cluster}/groups/{group}/history:
    get:
      tags:
      - monitoring
      summary: 'Read a group''s history: lag, time lag, offsets and rates.'
      description: |-
        Over the topics that it has now, or one of them.

        Needs the permission `subscription:read`.
      operationId: find_group_history
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      - name: topic
        in: query
        description: Keeps this topic only.
        required: false
        schema:
          type: string
      - name: range
        in: query
        description: How far back, from `15m` to `30d`. One hour by default.
        required: false
        schema:
          type: string
        example: 6h
      responses:
        '200':
          description: The history.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/History'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:read
      - session:
        - subscription:read
  /api/v1/clusters/{cluster}/groups/{group}/lag:
    get:
      tags:
      - groups
      summary: Break a group's lag down by partition.
      description: |-
        From the sample, so it adds up to what the lists show. Sorts by `lag` (slowest first by default) or
        `name`.

        Needs the permission `subscription:read`.
      operationId: list_group_lag
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      - name: topic
        in: query
        description: Keeps this topic only.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of partitions.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PartitionLagPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:read
      - session:
        - subscription:read
  /api/v1/clusters/{cluster}/groups/{group}/member-removals:
    post:
      tags:
      - groups
      summary: Preview removing a member from a group.
      description: Needs the permission `subscription:remove-member`.
      operationId: preview_member_removal
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MemberRemoval'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:remove-member
      - session:
        - subscription:remove-member
  /api/v1/clusters/{cluster}/groups/{group}/offset-deletions:
    post:
      tags:
      - groups
      summary: Preview deleting a group's offsets for a topic.
      description: Needs the permission `subscription:delete`.
      operationId: preview_offset_deletion
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OfTopic'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:delete
      - session:
        - subscription:delete
  /api/v1/clusters/{cluster}/groups/{group}/offset-export:
    get:
      tags:
      - groups
      summary: Download a group's offsets, as `kafka-consumer-groups --export` writes them.
      description: |-
        Read live. Each line is `topic,partition,offset`.

        Needs the permission `subscription:read`.
      operationId: export_offsets
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      - name: topic
        in: query
        description: Keeps this topic only.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The file.
          content:
            text/csv:
              schema:
                type: string
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:read
      - session:
        - subscription:read
  /api/v1/clusters/{cluster}/groups/{group}/offset-imports:
    post:
      tags:
      - groups
      summary: Preview a reset to the offsets in a file.
      description: |-
        The body is the file, in the CSV of kafka-consumer-groups or as a spreadsheet saved that.

        Needs the permission `subscription:seek`.
      operationId: preview_offset_import
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      - name: topic
        in: query
        description: Takes only this topic's rows.
        required: false
        schema:
          type: string
      - name: create
        in: query
        description: True creates the group, which must not exist yet.
        required: false
        schema:
          type: boolean
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:seek
      - session:
        - subscription:seek
  /api/v1/clusters/{cluster}/groups/{group}/offset-resets:
    post:
      tags:
      - groups
      summary: Preview a reset of a group's offsets.
      description: |-
        An offset outside its log is a blocker, and is never clamped.

        Needs the permission `subscription:seek`.
      operationId: preview_offset_reset
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OffsetReset'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:seek
      - session:
        - subscription:seek
  /api/v1/clusters/{cluster}/groups/{group}/purges:
    post:
      tags:
      - groups
      summary: Preview purging what a group has not read of a topic.
      description: |-
        The group goes to the end. The records stay, for other groups.

        Needs the permission `subscription:purge`.
      operationId: preview_purge
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OfTopic'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:purge
      - session:
        - subscription:purge
  /api/v1/clusters/{cluster}/groups/{group}/record-skips:
    post:
      tags:
      - groups
      summary: Preview skipping one record, and whatever lies between the commit and it.
      description: Needs the permission `subscription:seek`.
      operationId: preview_record_skip
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TopicOffset'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:seek
      - session:
        - subscription:seek
  /api/v1/clusters/{cluster}/groups/{group}/status:
    get:
      tags:
      - monitoring
      summary: Read a group's status, with its evidence.
      description: |-
        From the sample, and from what Weir has seen of the group over the last minutes.

        Needs the permission `subscription:read`.
      operationId: find_group_status
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      responses:
        '200':
          description: The status.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/GroupReport'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:read
      - session:
        - subscription:read
  /api/v1/clusters/{cluster}/groups/{group}/timeline:
    get:
      tags:
      - monitoring
      summary: List a group's timeline.
      description: |-
        Its members, offsets, ACLs, quotas and alerts, and what concerns its topics and their brokers.

        Needs the permission `subscription:read`.
      operationId: list_group_events
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: group
        in: path
        description: The group's name. One that matches `^~*\.{0,2}$` gains a leading `~`.
        required: true
        schema:
          type: string
        example: billing
      - name: kind
        in: query
        description: Keeps events of this kind.
        required: false
        schema:
          type: string
          description: |-
            What happened. `change` is a change made in Weir that no other kind describes, and `gap` is a time when Weir
            was not watching.
          enum:
          - topic_created
          - topic_deleted
          - partitions_added
          - settings_changed
          - acls_changed
          - quota_changed
          - broker_left
          - broker_joined
          - leaders_changed
          - replicas_moved
          - isr_shrank
          - isr_expanded
          - members_changed
          - offsets_moved
          - schema_appeared
          - connector_changed
          - alert_fired
          - alert_ended
          - change
          - gap
      - name: since
        in: query
        description: Keeps those at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps those before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of events, newest first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TimelineEventPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:read
      - session:
        - subscription:read
  /api/v1/clusters/{cluster}/hanging-transaction-aborts:
    post:
      tags:
      - transactions
      summary: Preview aborting a hanging transaction.
      description: |-
        It is blocked unless Weir can prove that no coordinator has the transaction.

        Needs the permission `transaction:abort`.
      operationId: preview_hanging_transaction_abort
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/HangingTransactionAbort'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - transaction:abort
      - session:
        - transaction:abort
  /api/v1/clusters/{cluster}/hanging-transactions:
    get:
      tags:
      - transactions
      summary: Search for hanging transactions.
      description: |-
        Asks the leader of every partition, so it is for use on request and not for polling. It lists only what it
        can prove. If anything is in doubt, `total` is null and the notice `search_incomplete` says why. Sorts by
        `name`, `first_offset` or `producer_id`.

        Needs the permission `transaction:read`.
      operationId: list_hanging_transactions
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: query
        description: Keeps this topic only.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of hanging transactions.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/HangingTransactionPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The brokers are older than Kafka 3.0.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - transaction:read
      - session:
        - transaction:read
  /api/v1/clusters/{cluster}/history:
    get:
      tags:
      - monitoring
      summary: 'Read a cluster''s history: health, size, traffic and the worst time lags.'
      description: Needs the permission `cluster:read`.
      operationId: find_cluster_history
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: range
        in: query
        description: How far back, from `15m` to `30d`. One hour by default.
        required: false
        schema:
          type: string
        example: 6h
      responses:
        '200':
          description: The history.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/History'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/leader-elections:
    post:
      tags:
      - brokers
      summary: Preview electing preferred leaders.
      description: Needs the permission `partition:manage`.
      operationId: preview_leader_election
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LeaderElection'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - partition:manage
      - session:
        - partition:manage
  /api/v1/clusters/{cluster}/mask-trials:
    post:
      tags:
      - records
      summary: Try a mask on recent records, without storing it.
      description: Needs the permission `weir:administer`.
      operationId: try_mask
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/MaskRule'
        required: true
      responses:
        '200':
          description: A record as it would be shown.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/MaskTrial'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many reads of records are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/clusters/{cluster}/policy:
    patch:
      tags:
      - connections
      summary: Make a cluster read-only, require approvals, or accept its new id.
      description: Needs the permission `weir:administer`.
      operationId: update_policy
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PolicyUpdate'
        required: true
      responses:
        '200':
          description: The policy in force.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Policy'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It would loosen what weir.yaml sets. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/clusters/{cluster}/principals:
    get:
      tags:
      - principals
      summary: List everyone whom a SCRAM credential, a quota or an ACL names.
      description: |-
        Read live. Sorts by `name` (the default), `acl_count` or `quota_count`.

        Needs the permission `principal:read`.
      operationId: list_principals
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of principals.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrincipalPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - principal:read
      - session:
        - principal:read
  /api/v1/clusters/{cluster}/principals/{principal}:
    get:
      tags:
      - principals
      summary: Read a principal's credentials, quotas and ACLs.
      description: Needs the permission `principal:read`.
      operationId: find_principal
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: principal
        in: path
        description: With its type.
        required: true
        schema:
          type: string
        example: User:billing
      responses:
        '200':
          description: What the cluster has on it, which may be nothing.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PrincipalDetail'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - principal:read
      - session:
        - principal:read
  /api/v1/clusters/{cluster}/promises:
    get:
      tags:
      - monitoring
      summary: List the promises that no longer hold.
      description: |-
        From the sample. Sorts by `severity` (worst first by default), `code` or `name`.

        Needs the permission `destination:read`.
      operationId: list_broken_promises
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: query
        description: Keeps this topic only, and the disks that hold it.
        required: false
        schema:
          type: string
      - name: code
        in: query
        description: Keeps those with this code.
        required: false
        schema:
          type: string
      - name: severity
        in: query
        description: Keeps those of this severity.
        required: false
        schema:
          type: string
          description: How much it matters.
          enum:
          - info
          - warning
          - critical
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of broken promises.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BrokenPromisePage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/quorum:
    get:
      tags:
      - brokers
      summary: Read the KRaft quorum.
      description: |-
        From the sample. In ZooKeeper mode its status is `unknown`.

        Needs the permission `cluster:read`.
      operationId: find_quorum
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      responses:
        '200':
          description: The quorum.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Quorum'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/quota-changes:
    post:
      tags:
      - principals
      summary: Preview a change to a quota.
      description: Needs the permission `quota:write`.
      operationId: preview_quota_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/QuotaChange'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - quota:write
      - session:
        - quota:write
  /api/v1/clusters/{cluster}/quota-check:
    get:
      tags:
      - principals
      summary: Say which quotas hold for a client.
      description: Needs the permission `principal:read`.
      operationId: check_quota
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: user
        in: query
        description: With or without `User:`. A client that does not sign in is `ANONYMOUS`.
        required: false
        schema:
          type: string
      - name: client_id
        in: query
        description: What it calls itself.
        required: false
        schema:
          type: string
      - name: ip
        in: query
        description: Where it connects from.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: Each limit, and where it comes from.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/QuotaCheck'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - principal:read
      - session:
        - principal:read
  /api/v1/clusters/{cluster}/quotas:
    get:
      tags:
      - principals
      summary: List quotas.
      description: Needs the permission `principal:read`.
      operationId: list_quotas
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of quotas.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/QuotaPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - principal:read
      - session:
        - principal:read
  /api/v1/clusters/{cluster}/reassignment-changes:
    post:
      tags:
      - brokers
      summary: Preview another throttle for Weir's running reassignment, or cancelling it.
      description: Needs the permission `partition:manage`.
      operationId: preview_reassignment_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReassignmentChange'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - partition:manage
      - session:
        - partition:manage
  /api/v1/clusters/{cluster}/reassignments:
    get:
      tags:
      - brokers
      summary: Read what is being reassigned, by Weir or by anyone.
      description: Needs the permission `destination:read`.
      operationId: find_reassignments
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      responses:
        '200':
          description: The partitions on their way.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Reassignments'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
    post:
      tags:
      - brokers
      summary: Preview moving partitions.
      description: |-
        Once applied, the change stays `applying` for as long as they move.

        Needs the permission `partition:manage`.
      operationId: preview_reassignment
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Reassignment'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - partition:manage
      - session:
        - partition:manage
  /api/v1/clusters/{cluster}/record-search:
    get:
      tags:
      - records
      summary: Search several topics, for one timeline.
      description: |-
        Matches are oldest first, each with its `topic`. Every topic keeps its own rights, masks and format. After 10 s it
        answers with what it has and a cursor, and `topics` names those that are not searched whole.

        With more matches than fit on a page, a record that is stamped far earlier than its neighbours may come on a later one.

        Needs the permission `record:read`.
      operationId: search_topics
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topics
        in: query
        description: |-
          Names or patterns with commas between them, in which `*` stands for any text. Kafka's own topics match only
          a pattern that starts with `__`.
        required: true
        schema:
          type: string
        example: orders*,payments
      - name: since
        in: query
        description: Keeps records stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps records stamped before this time, wherever they are in the log.
        required: false
        schema:
          type: string
          format: date-time
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'Records on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`, with the same topics and criteria.
        required: false
        schema:
          type: string
      - name: contains
        in: query
        description: Keeps records that have this very text in their key, value or headers, or in what a schema decodes.
        required: false
        schema:
          type: string
        example: '4711'
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps records with exactly this key, written as it is shown.
        required: false
        schema:
          type: string
      - name: key_partition
        in: query
        description: 'With `key`: reads only the partition to which the topic''s producers send it.'
        required: false
        schema:
          type: boolean
      - name: filter
        in: query
        description: |-
          Keeps records for which this CEL expression is true. It has `key`, `value`, `headers`, `partition`,
          `offset` and `timestamp`.
        required: false
        schema:
          type: string
        example: value.payment.reference == "R-4711"
      - name: origin
        in: query
        description: Keeps dead letters that came from this topic.
        required: false
        schema:
          type: string
      - name: cause
        in: query
        description: Keeps dead letters with this root cause, as their counts give it.
        required: false
        schema:
          type: string
      - name: max_seconds
        in: query
        description: How long it may take before it answers with what it has.
        required: false
        schema:
          type: integer
          format: int64
          maximum: 600
          minimum: 1
      responses:
        '200':
          description: A page of records.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RecordPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many searches are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/record-search-export:
    get:
      tags:
      - records
      summary: Download the matches of a search of several topics.
      description: |-
        All of them, unless `limit` is given, each with its topic. It fails if a topic that the caller can see, and that
        matches the patterns, can't be searched whole. It sorts up to 50,000 records or 8 MiB at a time.

        Needs the permission `record:export`.
      operationId: export_timeline
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: format
        in: query
        description: '`jsonl` by default.'
        required: false
        schema:
          type: string
          description: CSV has a row for each step, and JSON Lines a line for each entry.
          enum:
          - csv
          - jsonl
      - name: topics
        in: query
        description: |-
          Names or patterns with commas between them, in which `*` stands for any text. Kafka's own topics match only
          a pattern that starts with `__`.
        required: true
        schema:
          type: string
        example: orders*,payments
      - name: since
        in: query
        description: Keeps records stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps records stamped before this time, wherever they are in the log.
        required: false
        schema:
          type: string
          format: date-time
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'Records on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`, with the same topics and criteria.
        required: false
        schema:
          type: string
      - name: contains
        in: query
        description: Keeps records that have this very text in their key, value or headers, or in what a schema decodes.
        required: false
        schema:
          type: string
        example: '4711'
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps records with exactly this key, written as it is shown.
        required: false
        schema:
          type: string
      - name: key_partition
        in: query
        description: 'With `key`: reads only the partition to which the topic''s producers send it.'
        required: false
        schema:
          type: boolean
      - name: filter
        in: query
        description: |-
          Keeps records for which this CEL expression is true. It has `key`, `value`, `headers`, `partition`,
          `offset` and `timestamp`.
        required: false
        schema:
          type: string
        example: value.payment.reference == "R-4711"
      - name: origin
        in: query
        description: Keeps dead letters that came from this topic.
        required: false
        schema:
          type: string
      - name: cause
        in: query
        description: Keeps dead letters with this root cause, as their counts give it.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The file.
          content:
            application/x-ndjson:
              schema:
                type: string
                format: binary
            text/csv:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many searches are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:export
      - session:
        - record:export
  /api/v1/clusters/{cluster}/record-search-stream:
    get:
      tags:
      - records
      summary: Search several topics, with progress as it goes.
      description: |-
        JSON Lines. The matches come in one line before `end`, since a topic that is read last may have the earliest. Until
        then, `provisional` has those found so far.

        Needs the permission `record:read`.
      operationId: stream_timeline
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topics
        in: query
        description: |-
          Names or patterns with commas between them, in which `*` stands for any text. Kafka's own topics match only
          a pattern that starts with `__`.
        required: true
        schema:
          type: string
        example: orders*,payments
      - name: since
        in: query
        description: Keeps records stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps records stamped before this time, wherever they are in the log.
        required: false
        schema:
          type: string
          format: date-time
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'Records on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`, with the same topics and criteria.
        required: false
        schema:
          type: string
      - name: contains
        in: query
        description: Keeps records that have this very text in their key, value or headers, or in what a schema decodes.
        required: false
        schema:
          type: string
        example: '4711'
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps records with exactly this key, written as it is shown.
        required: false
        schema:
          type: string
      - name: key_partition
        in: query
        description: 'With `key`: reads only the partition to which the topic''s producers send it.'
        required: false
        schema:
          type: boolean
      - name: filter
        in: query
        description: |-
          Keeps records for which this CEL expression is true. It has `key`, `value`, `headers`, `partition`,
          `offset` and `timestamp`.
        required: false
        schema:
          type: string
        example: value.payment.reference == "R-4711"
      - name: origin
        in: query
        description: Keeps dead letters that came from this topic.
        required: false
        schema:
          type: string
      - name: cause
        in: query
        description: Keeps dead letters with this root cause, as their counts give it.
        required: false
        schema:
          type: string
      - name: max_seconds
        in: query
        description: How long it may take before it answers with what it has.
        required: false
        schema:
          type: integer
          format: int64
          maximum: 600
          minimum: 1
      - name: whole
        in: query
        description: True gives keys, values and headers up to 16 MiB each, and not cut as in a list.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: Each line is a `StreamEvent`.
          content:
            application/x-ndjson:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many searches are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/record-settings:
    get:
      tags:
      - records
      summary: Read a cluster's default formats, masks, uploaded schemas and limit on scans.
      description: |-
        What weir.yaml sets is not among them, and holds too.

        Needs the permission `weir:administer`.
      operationId: find_record_settings
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      responses:
        '200':
          description: The settings.
          headers:
            ETag:
              schema:
                type: string
              description: Their version, for `If-Match`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RecordSettings'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
    put:
      tags:
      - records
      summary: Replace a cluster's default formats, masks, uploaded schemas and limit on scans.
      description: Needs the permission `weir:administer`.
      operationId: put_record_settings
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RecordSettings'
        required: true
      responses:
        '200':
          description: The settings.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RecordSettings'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/clusters/{cluster}/retentions:
    get:
      tags:
      - retention
      summary: List what each topic keeps.
      description: |-
        From the sample. Sorts by `name`, `limit`, `replayable_ms`, `allowed_ms`, `replay_window_ms`,
        `bytes_per_minute`, `size` or `projected_size`.

        Needs the permission `destination:read`.
      operationId: list_retentions
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: internal
        in: query
        description: True also lists Kafka's internal topics.
        required: false
        schema:
          type: boolean
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of topics.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RetentionPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/sampling-passes:
    get:
      tags:
      - clusters
      summary: List this instance's last 120 sampling passes.
      description: |-
        Sorts by `started_at` (newest first by default), `duration_ms` or `requests`.

        Needs the permission `cluster:read`.
      operationId: list_sampling_passes
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of passes.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SamplingPassPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/schema-registry:
    get:
      tags:
      - schemas
      summary: Read the registry's global compatibility level.
      description: Needs the permission `schema:read`.
      operationId: find_registry
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      responses:
        '200':
          description: The registry's settings.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RegistryState'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster has no schema registry.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - schema:read
      - session:
        - schema:read
  /api/v1/clusters/{cluster}/schema-registry/compatibility-changes:
    post:
      tags:
      - schemas
      summary: Preview setting the registry's global compatibility level.
      description: |-
        It needs its permission on every topic.

        Needs the permission `schema:write`.
      operationId: preview_global_compatibility_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompatibilityChange'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster has no schema registry.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - schema:write
      - session:
        - schema:write
  /api/v1/clusters/{cluster}/silence-matches:
    get:
      tags:
      - alerts
      summary: See what a silence would match now.
      description: Needs the permission `alert:read`.
      operationId: find_silence_matches
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: rule
        in: query
        description: A rule's name, or a pattern in which `*` stands for any text.
        required: false
        schema:
          type: string
      - name: group
        in: query
        description: Likewise for a group.
        required: false
        schema:
          type: string
        example: billing*
      - name: topic
        in: query
        description: Likewise for a topic.
        required: false
        schema:
          type: string
      - name: connector
        in: query
        description: Likewise for a connector, in any of the cluster's Connect clusters.
        required: false
        schema:
          type: string
      - name: broker
        in: query
        description: A broker's id.
        required: false
        schema:
          type: integer
          format: int32
      responses:
        '200':
          description: The alerts and names that it matches.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SilenceMatches'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - alert:read
      - session:
        - alert:read
  /api/v1/clusters/{cluster}/silences:
    get:
      tags:
      - alerts
      summary: List the silences that have not ended.
      description: |-
        Sorts by `ends_at` (the default) or `name`.

        Needs the permission `alert:read`.
      operationId: list_silences
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of silences.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SilencePage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - alert:read
      - session:
        - alert:read
    post:
      tags:
      - alerts
      summary: Silence alerts for a while.
      description: |-
        Without a group, it needs the permission on every group.

        Needs the permission `alert:silence`.
      operationId: create_silence
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SilenceInput'
        required: true
      responses:
        '201':
          description: The silence.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Silence'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: The cluster has too many.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - alert:silence
      - session:
        - alert:silence
  /api/v1/clusters/{cluster}/silences/{id}:
    delete:
      tags:
      - alerts
      summary: End a silence now.
      description: Needs the permission `alert:silence`.
      operationId: end_silence
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: id
        in: path
        description: The silence's id.
        required: true
        schema:
          type: string
        example: 019b5424-4b7a-7c02-9d13-8e2f6a0c5b77
      responses:
        '204':
          description: It has ended.
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - alert:silence
      - session:
        - alert:silence
  /api/v1/clusters/{cluster}/sources:
    get:
      tags:
      - sources
      summary: List a cluster's sources.
      description: |-
        Sorts by `name`, `rows`, `storage_bytes`, `kafka_lag` or `last_arrival_ms`.

        Needs the permission `source:read`.
      operationId: list_sources
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of sources.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SourcePage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:read
      - session:
        - source:read
    post:
      tags:
      - sources
      summary: Define a source. It starts landing at once.
      description: Needs the permission `source:manage`.
      operationId: create_source
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SourceInput'
        required: true
      responses:
        '201':
          description: The source.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Source'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: The name is taken, or there are too many.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:manage
      - session:
        - source:manage
  /api/v1/clusters/{cluster}/sources/{name}:
    get:
      tags:
      - sources
      summary: Read a source, with its health on each partition.
      description: Needs the permission `source:read`.
      operationId: find_source
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      responses:
        '200':
          description: The source.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Source'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:read
      - session:
        - source:read
    delete:
      tags:
      - sources
      summary: Delete a source that has no rows, with its consumer group.
      description: |-
        For one that has rows, preview its deletion.

        Needs the permission `source:manage`.
      operationId: delete_source
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone. Its table follows as soon as its store answers.
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It comes from weir.yaml, or has rows. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:manage
      - session:
        - source:manage
    patch:
      tags:
      - sources
      summary: Pause or resume a source, choose its columns, or let it keep more.
      description: Needs the permission `source:manage`.
      operationId: update_source
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SourceUpdate'
        required: true
      responses:
        '200':
          description: The source.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Source'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'weir.yaml sets that, or it would delete rows and so needs a preview. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:manage
      - session:
        - source:manage
  /api/v1/clusters/{cluster}/sources/{name}/deletions:
    post:
      tags:
      - sources
      summary: Preview deleting a source, with its rows and its consumer group.
      description: Needs the permission `source:manage`.
      operationId: preview_source_deletion
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoFields'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:manage
      - session:
        - source:manage
  /api/v1/clusters/{cluster}/sources/{name}/facets:
    get:
      tags:
      - sources
      summary: Count a source's matching rows, by time and by the values of some fields.
      description: |-
        It also needs `record:read` on the topic.

        Needs the permission `source:read`.
      operationId: find_facets
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      - name: fields
        in: query
        description: Up to 12 paths to count values of, with commas between them.
        required: false
        schema:
          type: string
        example: value.status,headers.source
      - name: partition
        in: query
        description: Keeps this partition only.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: contains
        in: query
        description: Keeps rows that have this very text in their key, value or headers, or in what was decoded.
        required: false
        schema:
          type: string
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps rows with exactly this key.
        required: false
        schema:
          type: string
      - name: filter
        in: query
        description: Comparisons of a field with a constant, in CEL, joined by `&&`, `||` and `!`.
        required: false
        schema:
          type: string
        example: value.status == "paid"
      - name: min_offset
        in: query
        description: The lowest offset.
        required: false
        schema:
          type: integer
          format: int64
      - name: max_offset
        in: query
        description: The highest offset.
        required: false
        schema:
          type: integer
          format: int64
      - name: since
        in: query
        description: Keeps rows stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps rows stamped before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: landed_since
        in: query
        description: Keeps rows that landed at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: landed_until
        in: query
        description: Keeps rows that landed before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: generation
        in: query
        description: Tells a re-created topic's records from the old ones. A list has all by default, and an offset means the latest.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      responses:
        '200':
          description: The counts.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Facets'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is embedded in another instance.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many reads of records are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:read
      - session:
        - source:read
  /api/v1/clusters/{cluster}/sources/{name}/limit-changes:
    post:
      tags:
      - sources
      summary: Preview changing how much a source keeps.
      description: Needs the permission `source:manage`.
      operationId: preview_source_limit_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SourceLimits'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:manage
      - session:
        - source:manage
  /api/v1/clusters/{cluster}/sources/{name}/partitions/{partition}/records/{offset}:
    get:
      tags:
      - sources
      summary: Read one row of a source, with up to 16 MiB of each part.
      description: |-
        It also needs `record:read` on the topic.

        Needs the permission `source:read`.
      operationId: find_row
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      - name: partition
        in: path
        description: The record's partition.
        required: true
        schema:
          type: integer
          format: int32
          minimum: 0
        example: 0
      - name: offset
        in: path
        description: The record's offset.
        required: true
        schema:
          type: integer
          format: int64
          minimum: 0
        example: 4711
      - name: generation
        in: query
        description: Tells a re-created topic's records from the old ones. A list has all by default, and an offset means the latest.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: The record.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Record'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is embedded in another instance.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many reads of records are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:read
      - session:
        - source:read
  /api/v1/clusters/{cluster}/sources/{name}/partitions/{partition}/records/{offset}/{part}:
    get:
      tags:
      - sources
      summary: Download the very bytes of a row's key or value.
      description: |-
        It also needs `record:read` on the topic.

        Needs the permission `source:read`.
      operationId: download_row
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      - name: partition
        in: path
        description: The record's partition.
        required: true
        schema:
          type: integer
          format: int32
          minimum: 0
        example: 0
      - name: offset
        in: path
        description: The record's offset.
        required: true
        schema:
          type: integer
          format: int64
          minimum: 0
        example: 4711
      - name: part
        in: path
        description: Which part of the record.
        required: true
        schema:
          type: string
          description: The part of a record to download.
          enum:
          - key
          - value
      - name: generation
        in: query
        description: Tells a re-created topic's records from the old ones. A list has all by default, and an offset means the latest.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      responses:
        '200':
          description: The bytes.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is embedded in another instance.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many reads of records are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:read
      - session:
        - source:read
  /api/v1/clusters/{cluster}/sources/{name}/profile:
    get:
      tags:
      - sources
      summary: Describe a sample of a source's latest rows.
      description: |-
        It also needs `record:read` on the topic.

        Needs the permission `source:read`.
      operationId: find_source_profile
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      - name: generation
        in: query
        description: Tells a re-created topic's records from the old ones. A list has all by default, and an offset means the latest.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: The profile.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RecordProfile'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is embedded in another instance.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many profiles are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:read
      - session:
        - source:read
  /api/v1/clusters/{cluster}/sources/{name}/record-count-export:
    get:
      tags:
      - sources
      summary: Download every group of a count of a source, as CSV.
      description: |-
        It also needs `record:read` and `record:export` on the topic.

        Needs the permission `source:read`.
      operationId: export_row_counts
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      - name: by
        in: query
        description: |-
          Up to three things to group by, with commas between them: a path from `key`, `value` or `headers`,
          `partition`, or `timestamp`. Without any, all matches are one group.
        required: false
        schema:
          type: string
        example: value.status,headers.source
      - name: measures
        in: query
        description: |-
          Up to eight figures for each group, with commas between them: `sum`, `min`, `max`, `mean`, `distinct` or a
          percentile such as `p99.9`, each with a path in brackets.
        required: false
        schema:
          type: string
        example: sum(value.total),p95(value.total)
      - name: bucket
        in: query
        description: 'With `by=timestamp`: the length of each span. By default there are up to about 90 spans.'
        required: false
        schema:
          type: string
        example: 5m
      - name: sort
        in: query
        description: |-
          `count`, or an entry of `by` or `measures`, with `-` before it for descending order. It is `-count` by
          default.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'Groups on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
      - name: cursor
        in: query
        description: The previous page's `next_cursor`, with the same question.
        required: false
        schema:
          type: string
      - name: partition
        in: query
        description: Keeps this partition only.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: contains
        in: query
        description: Keeps rows that have this very text in their key, value or headers, or in what was decoded.
        required: false
        schema:
          type: string
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps rows with exactly this key.
        required: false
        schema:
          type: string
      - name: filter
        in: query
        description: Comparisons of a field with a constant, in CEL, joined by `&&`, `||` and `!`.
        required: false
        schema:
          type: string
        example: value.status == "paid"
      - name: min_offset
        in: query
        description: The lowest offset.
        required: false
        schema:
          type: integer
          format: int64
      - name: max_offset
        in: query
        description: The highest offset.
        required: false
        schema:
          type: integer
          format: int64
      - name: since
        in: query
        description: Keeps rows stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps rows stamped before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: landed_since
        in: query
        description: Keeps rows that landed at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: landed_until
        in: query
        description: Keeps rows that landed before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: generation
        in: query
        description: Tells a re-created topic's records from the old ones. A list has all by default, and an offset means the latest.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      - name: max_seconds
        in: query
        description: How long it may take before it answers with what it has.
        required: false
        schema:
          type: integer
          format: int64
          maximum: 600
          minimum: 1
      responses:
        '200':
          description: The file.
          content:
            text/csv:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is embedded in another instance.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many counts are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:read
      - session:
        - source:read
  /api/v1/clusters/{cluster}/sources/{name}/record-count-stream:
    get:
      tags:
      - sources
      summary: Count a source's matching rows, with the counts so far as it goes.
      description: |-
        It answers as for a topic, and also needs `record:read` on the topic.

        Needs the permission `source:read`.
      operationId: stream_row_counts
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      - name: by
        in: query
        description: |-
          Up to three things to group by, with commas between them: a path from `key`, `value` or `headers`,
          `partition`, or `timestamp`. Without any, all matches are one group.
        required: false
        schema:
          type: string
        example: value.status,headers.source
      - name: measures
        in: query
        description: |-
          Up to eight figures for each group, with commas between them: `sum`, `min`, `max`, `mean`, `distinct` or a
          percentile such as `p99.9`, each with a path in brackets.
        required: false
        schema:
          type: string
        example: sum(value.total),p95(value.total)
      - name: bucket
        in: query
        description: 'With `by=timestamp`: the length of each span. By default there are up to about 90 spans.'
        required: false
        schema:
          type: string
        example: 5m
      - name: sort
        in: query
        description: |-
          `count`, or an entry of `by` or `measures`, with `-` before it for descending order. It is `-count` by
          default.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'Groups on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
      - name: cursor
        in: query
        description: The previous page's `next_cursor`, with the same question.
        required: false
        schema:
          type: string
      - name: partition
        in: query
        description: Keeps this partition only.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: contains
        in: query
        description: Keeps rows that have this very text in their key, value or headers, or in what was decoded.
        required: false
        schema:
          type: string
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps rows with exactly this key.
        required: false
        schema:
          type: string
      - name: filter
        in: query
        description: Comparisons of a field with a constant, in CEL, joined by `&&`, `||` and `!`.
        required: false
        schema:
          type: string
        example: value.status == "paid"
      - name: min_offset
        in: query
        description: The lowest offset.
        required: false
        schema:
          type: integer
          format: int64
      - name: max_offset
        in: query
        description: The highest offset.
        required: false
        schema:
          type: integer
          format: int64
      - name: since
        in: query
        description: Keeps rows stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps rows stamped before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: landed_since
        in: query
        description: Keeps rows that landed at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: landed_until
        in: query
        description: Keeps rows that landed before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: generation
        in: query
        description: Tells a re-created topic's records from the old ones. A list has all by default, and an offset means the latest.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      - name: max_seconds
        in: query
        description: How long it may take before it answers with what it has.
        required: false
        schema:
          type: integer
          format: int64
          maximum: 600
          minimum: 1
      responses:
        '200':
          description: Each line is a `CountEvent`.
          content:
            application/x-ndjson:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is embedded in another instance.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many counts are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:read
      - session:
        - source:read
  /api/v1/clusters/{cluster}/sources/{name}/record-counts:
    get:
      tags:
      - sources
      summary: Count a source's matching rows, in groups.
      description: |-
        It answers as for a topic, and also needs `record:read` on the topic.

        Needs the permission `source:read`.
      operationId: count_rows
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      - name: by
        in: query
        description: |-
          Up to three things to group by, with commas between them: a path from `key`, `value` or `headers`,
          `partition`, or `timestamp`. Without any, all matches are one group.
        required: false
        schema:
          type: string
        example: value.status,headers.source
      - name: measures
        in: query
        description: |-
          Up to eight figures for each group, with commas between them: `sum`, `min`, `max`, `mean`, `distinct` or a
          percentile such as `p99.9`, each with a path in brackets.
        required: false
        schema:
          type: string
        example: sum(value.total),p95(value.total)
      - name: bucket
        in: query
        description: 'With `by=timestamp`: the length of each span. By default there are up to about 90 spans.'
        required: false
        schema:
          type: string
        example: 5m
      - name: sort
        in: query
        description: |-
          `count`, or an entry of `by` or `measures`, with `-` before it for descending order. It is `-count` by
          default.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'Groups on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
      - name: cursor
        in: query
        description: The previous page's `next_cursor`, with the same question.
        required: false
        schema:
          type: string
      - name: partition
        in: query
        description: Keeps this partition only.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: contains
        in: query
        description: Keeps rows that have this very text in their key, value or headers, or in what was decoded.
        required: false
        schema:
          type: string
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps rows with exactly this key.
        required: false
        schema:
          type: string
      - name: filter
        in: query
        description: Comparisons of a field with a constant, in CEL, joined by `&&`, `||` and `!`.
        required: false
        schema:
          type: string
        example: value.status == "paid"
      - name: min_offset
        in: query
        description: The lowest offset.
        required: false
        schema:
          type: integer
          format: int64
      - name: max_offset
        in: query
        description: The highest offset.
        required: false
        schema:
          type: integer
          format: int64
      - name: since
        in: query
        description: Keeps rows stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps rows stamped before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: landed_since
        in: query
        description: Keeps rows that landed at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: landed_until
        in: query
        description: Keeps rows that landed before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: generation
        in: query
        description: Tells a re-created topic's records from the old ones. A list has all by default, and an offset means the latest.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      - name: max_seconds
        in: query
        description: How long it may take before it answers with what it has.
        required: false
        schema:
          type: integer
          format: int64
          maximum: 600
          minimum: 1
      responses:
        '200':
          description: A page of groups.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CountPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is embedded in another instance.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many counts are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:read
      - session:
        - source:read
  /api/v1/clusters/{cluster}/sources/{name}/records:
    get:
      tags:
      - sources
      summary: Browse or search a source's rows.
      description: |-
        By offset from an offset or within one partition, and otherwise by timestamp. The first page fixes which rows
        the list has. It also needs `record:read` on the topic.

        Needs the permission `source:read`.
      operationId: list_rows
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      - name: from
        in: query
        description: By default `offset` or `time` if that is given, else `earliest`.
        required: false
        schema:
          type: string
          description: Where a browse begins. `latest` reads newest first; the others read oldest first.
          enum:
          - earliest
          - latest
          - offset
          - time
      - name: offset
        in: query
        description: 'With `from=offset`: the first offset.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: time
        in: query
        description: 'With `from=time`: the first timestamp.'
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: 'Rows on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
      - name: cursor
        in: query
        description: The previous page's `next_cursor`, with the same filter.
        required: false
        schema:
          type: string
      - name: partition
        in: query
        description: Keeps this partition only.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: contains
        in: query
        description: Keeps rows that have this very text in their key, value or headers, or in what was decoded.
        required: false
        schema:
          type: string
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps rows with exactly this key.
        required: false
        schema:
          type: string
      - name: filter
        in: query
        description: Comparisons of a field with a constant, in CEL, joined by `&&`, `||` and `!`.
        required: false
        schema:
          type: string
        example: value.status == "paid"
      - name: min_offset
        in: query
        description: The lowest offset.
        required: false
        schema:
          type: integer
          format: int64
      - name: max_offset
        in: query
        description: The highest offset.
        required: false
        schema:
          type: integer
          format: int64
      - name: since
        in: query
        description: Keeps rows stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps rows stamped before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: landed_since
        in: query
        description: Keeps rows that landed at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: landed_until
        in: query
        description: Keeps rows that landed before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: generation
        in: query
        description: Tells a re-created topic's records from the old ones. A list has all by default, and an offset means the latest.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: A page of records.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RecordPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is embedded in another instance.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many reads of records are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:read
      - session:
        - source:read
  /api/v1/clusters/{cluster}/sources/{name}/republications:
    post:
      tags:
      - sources
      summary: Preview publishing a source's rows to a topic.
      description: |-
        The topic may be the one that they came from. It also needs `record:read` on that, and `record:produce` on the target.

        Needs the permission `source:read`.
      operationId: preview_replay
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      - name: generation
        in: query
        description: Tells a re-created topic's records from the old ones. A list has all by default, and an offset means the latest.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Republication'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is embedded in another instance.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:read
      - session:
        - source:read
  /api/v1/clusters/{cluster}/sources/{name}/takeovers:
    post:
      tags:
      - sources
      summary: Take over a source whose rows are out of reach for good.
      description: |-
        That is one embedded in an instance that no longer runs, or one whose table ClickHouse has lost. It lands again
        whatever Kafka still has, unless its file has been put into this instance's data directory. Nothing is deleted.

        Needs the permission `source:manage`.
      operationId: take_over_source
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: name
        in: path
        description: The source's name.
        required: true
        schema:
          type: string
        example: orders
      responses:
        '200':
          description: The source.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Source'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: Its rows are within reach, or the instance that has them is running.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:manage
      - session:
        - source:manage
  /api/v1/clusters/{cluster}/state:
    get:
      tags:
      - pipelines
      summary: Read what a cluster is set up with, as `weir export` and `weir plan` do.
      description: Needs the permission `destination:read`.
      operationId: find_state
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topics
        in: query
        description: Keeps the topics that match one of these patterns, with commas between them.
        required: false
        schema:
          type: string
        example: orders*
      responses:
        '200':
          description: The state.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/State'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/subject-states:
    get:
      tags:
      - schemas
      summary: List each subject's latest version and its own level.
      description: |-
        It is read from the registry for this request. If any subject can't be read, the request fails.

        Needs the permission `schema:read`.
      operationId: list_subject_states
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      - name: subjects
        in: query
        description: Keeps the subjects that match one of these patterns, with commas between them.
        required: false
        schema:
          type: string
        example: orders*
      responses:
        '200':
          description: A page of subjects.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SubjectStatePage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster has no schema registry.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many checks and comparisons are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - schema:read
      - session:
        - schema:read
  /api/v1/clusters/{cluster}/subjects:
    get:
      tags:
      - records
      summary: List the registry's subjects, and the uploaded schemas.
      description: |-
        A registry of more than 1,000 subjects is listed from what Weir last read of it, and `sampled_at` says when that was.

        Needs the permission `schema:read`.
      operationId: list_subjects
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      - name: deleted
        in: query
        description: True lists the subjects that are deleted softly, in place of the others.
        required: false
        schema:
          type: boolean
      - name: topic
        in: query
        description: Keeps the subjects that are named after this topic.
        required: false
        schema:
          type: string
      - name: details
        in: query
        description: |-
          True waits a few seconds for each subject's type, versions and level, and false leaves them out. By
          default, those that Weir has not read of a large registry are null, and a notice says so.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: A page of subjects.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SubjectPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - schema:read
      - session:
        - schema:read
  /api/v1/clusters/{cluster}/subjects/{subject}:
    get:
      tags:
      - records
      summary: Read one version of a subject.
      description: Needs the permission `schema:read`.
      operationId: find_schema
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: subject
        in: path
        description: The subject's name.
        required: true
        schema:
          type: string
        example: orders-value
      - name: version
        in: query
        description: The latest by default. It may be one that is deleted softly.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      - name: uploaded
        in: query
        description: True reads the uploaded schema of that name.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: The schema.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SchemaVersion'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - schema:read
      - session:
        - schema:read
  /api/v1/clusters/{cluster}/subjects/{subject}/checks:
    post:
      tags:
      - schemas
      summary: Check a schema against a subject and its topic's records, without registering it.
      description: |-
        The schema may have 1 MiB. Records are tried only for a caller who has `record:read` on the topic, and
        `record:unmask` if it has masks.

        Needs the permission `schema:read`.
      operationId: check_schema
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: subject
        in: path
        description: The subject's name.
        required: true
        schema:
          type: string
        example: orders-value
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SchemaRegistration'
        required: true
      responses:
        '200':
          description: The verdict, whichever it is.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SchemaCheck'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster has no schema registry.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many checks and comparisons are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - schema:read
      - session:
        - schema:read
  /api/v1/clusters/{cluster}/subjects/{subject}/compatibility-changes:
    post:
      tags:
      - schemas
      summary: Preview setting or removing a subject's own compatibility level.
      description: Needs the permission `schema:write`.
      operationId: preview_compatibility_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: subject
        in: path
        description: The subject's name.
        required: true
        schema:
          type: string
        example: orders-value
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompatibilityChange'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster has no schema registry.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - schema:write
      - session:
        - schema:write
  /api/v1/clusters/{cluster}/subjects/{subject}/deletions:
    post:
      tags:
      - schemas
      summary: Preview deleting a version or a subject, softly or for good.
      description: |-
        It is blocked if another schema refers to it. A permanent deletion is also blocked if retained records of the
        subject's topic are found to use it.

        Needs the permission `schema:delete`.
      operationId: preview_schema_deletion
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: subject
        in: path
        description: The subject's name.
        required: true
        schema:
          type: string
        example: orders-value
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SchemaDeletion'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster has no schema registry.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - schema:delete
      - session:
        - schema:delete
  /api/v1/clusters/{cluster}/subjects/{subject}/differences:
    get:
      tags:
      - schemas
      summary: Compare two versions of a subject, field by field.
      description: Needs the permission `schema:read`.
      operationId: compare_schemas
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: subject
        in: path
        description: The subject's name.
        required: true
        schema:
          type: string
        example: orders-value
      - name: from
        in: query
        description: By default, the version before `to`.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      - name: to
        in: query
        description: The latest by default.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 1
      responses:
        '200':
          description: The differences.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SchemaComparison'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many checks and comparisons are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - schema:read
      - session:
        - schema:read
  /api/v1/clusters/{cluster}/subjects/{subject}/registrations:
    post:
      tags:
      - schemas
      summary: Preview registering a new version of a subject.
      description: |-
        It is blocked if the schema is invalid, does not meet the subject's level, or is already registered.

        Needs the permission `schema:write`.
      operationId: preview_schema_registration
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: subject
        in: path
        description: The subject's name.
        required: true
        schema:
          type: string
        example: orders-value
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SchemaRegistration'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster has no schema registry.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - schema:write
      - session:
        - schema:write
  /api/v1/clusters/{cluster}/subscriptions:
    get:
      tags:
      - groups
      summary: List each group on each of its topics.
      description: |-
        From the sample. Searches both names. Sorts by `name` (group, then topic), `topic`, `type`, `state`,
        `member_count`, `partition_count`, `lag`, `status` or `time_lag_ms`.

        Needs the permission `subscription:read`.
      operationId: list_subscriptions
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: type
        in: query
        description: Keeps groups of this type.
        required: false
        schema:
          type: string
          description: The protocol by which a group's members share their work.
          enum:
          - classic
          - consumer
          - share
          - streams
          - unknown
      - name: state
        in: query
        description: Keeps groups in this state. `rebalancing` covers the passing states of every protocol.
        required: false
        schema:
          type: string
        example: rebalancing
      - name: status
        in: query
        description: Keeps those with this status.
        required: false
        schema:
          type: string
          description: |-
            In order of concern. A group has the worst status of its topics. `unknown` when its lag can't be read,
            or Weir has not watched it for long enough.
          enum:
          - caught_up
          - keeping_up
          - unknown
          - falling_behind
          - stopped
          - rewound
          - rebalancing
          - stalled
          - held_by_transaction
      - name: topic
        in: query
        description: Keeps this topic only.
        required: false
        schema:
          type: string
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of subscriptions.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SubscriptionPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:read
      - session:
        - subscription:read
  /api/v1/clusters/{cluster}/timeline:
    get:
      tags:
      - monitoring
      summary: List a cluster's timeline.
      description: |-
        All that the caller may see of the last 30 days. `search` looks in the messages, here and in the other timelines.

        Needs the permission `cluster:read`.
      operationId: list_cluster_events
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: kind
        in: query
        description: Keeps events of this kind.
        required: false
        schema:
          type: string
          description: |-
            What happened. `change` is a change made in Weir that no other kind describes, and `gap` is a time when Weir
            was not watching.
          enum:
          - topic_created
          - topic_deleted
          - partitions_added
          - settings_changed
          - acls_changed
          - quota_changed
          - broker_left
          - broker_joined
          - leaders_changed
          - replicas_moved
          - isr_shrank
          - isr_expanded
          - members_changed
          - offsets_moved
          - schema_appeared
          - connector_changed
          - alert_fired
          - alert_ended
          - change
          - gap
      - name: since
        in: query
        description: Keeps those at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps those before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of events, newest first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TimelineEventPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/clusters/{cluster}/topic-creations:
    post:
      tags:
      - topics
      summary: Preview creating a topic.
      description: Needs the permission `destination:create`.
      operationId: preview_topic_creation
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TopicCreation'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:create
      - session:
        - destination:create
  /api/v1/clusters/{cluster}/topics:
    get:
      tags:
      - topics
      summary: List topics.
      description: |-
        From the sample. Sorts by `name`, `partition_count`, `replication_factor`, `cleanup_policy`, `size`,
        `offset_span`, `group_count`, `produced_per_minute`, `under_replicated_partitions` or `last_write`.

        Needs the permission `destination:read`.
      operationId: list_topics
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: internal
        in: query
        description: True also lists Kafka's internal topics.
        required: false
        schema:
          type: boolean
      - name: has_source
        in: query
        description: True keeps the topics that have a source.
        required: false
        schema:
          type: boolean
      - name: unused_for
        in: query
        description: |-
          Keeps those that Weir knows to have been unused for this long: a topic that has been neither written nor
          read by a group, or a group that has had no member and no new commit.
        required: false
        schema:
          type: string
        example: 7d
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of topics.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TopicPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/topics/{topic}:
    get:
      tags:
      - topics
      summary: Read one topic's partitions and offsets.
      description: |-
        Read live, apart from sizes and the number of groups.

        Needs the permission `destination:read`.
      operationId: find_topic
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      responses:
        '200':
          description: The topic.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TopicDetail'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/topics/{topic}/config:
    get:
      tags:
      - topics
      summary: List a topic's settings.
      description: |-
        Read live. Sorts by `name` or `source`.

        Needs the permission `destination:read`.
      operationId: list_topic_settings
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: changed
        in: query
        description: True keeps only settings whose source is not `default`.
        required: false
        schema:
          type: boolean
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of settings.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SettingPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/topics/{topic}/config-changes:
    post:
      tags:
      - topics
      summary: Preview a change to a topic's settings.
      description: Needs the permission `destination:update`.
      operationId: preview_config_change
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ConfigChange'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:update
      - session:
        - destination:update
  /api/v1/clusters/{cluster}/topics/{topic}/consumers:
    get:
      tags:
      - topics
      summary: List where each group stands on each partition of a topic.
      description: |-
        The sample, of the age in `sampled_at`, says which groups read it. Their figures are read live.
        Sorts by `name` (group, then
        partition), `partition`, `committed` or `lag`.

        Needs the permission `subscription:read`.
      operationId: list_consumers
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of consumers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConsumerPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - subscription:read
      - session:
        - subscription:read
  /api/v1/clusters/{cluster}/topics/{topic}/dead-letters:
    get:
      tags:
      - records
      summary: Count a topic's dead letters by origin and root cause.
      description: |-
        It knows the headers of Kafka Connect, Spring Kafka and Kafka Streams. A group's `origin` and `cause` select its
        records in a search or a republication.

        Needs the permission `record:read`.
      operationId: count_dead_letters
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: counts
        in: query
        description: False only says whether the topic has dead letters, and reads no more than its latest records.
        required: false
        schema:
          type: boolean
      - name: max_seconds
        in: query
        description: How long it may count before it answers with what it has. 20 by default.
        required: false
        schema:
          type: integer
          format: int64
          maximum: 600
          minimum: 1
      responses:
        '200':
          description: The counts.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DeadLetters'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many counts are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/topics/{topic}/deletions:
    post:
      tags:
      - topics
      summary: Preview deleting a topic.
      description: Needs the permission `destination:delete`.
      operationId: preview_topic_deletion
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NoFields'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:delete
      - session:
        - destination:delete
  /api/v1/clusters/{cluster}/topics/{topic}/flow:
    get:
      tags:
      - topics
      summary: Read what writes to a topic and what reads it.
      description: |-
        Connectors, transactional producers, groups, sources, and the principals that ACLs allow, each with how it is known.

        Needs the permission `destination:read`.
      operationId: find_topic_flow
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      responses:
        '200':
          description: Its writers and readers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TopicFlow'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/topics/{topic}/history:
    get:
      tags:
      - monitoring
      summary: 'Read a topic''s history: size and rates.'
      description: Needs the permission `destination:read`.
      operationId: find_topic_history
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: range
        in: query
        description: How far back, from `15m` to `30d`. One hour by default.
        required: false
        schema:
          type: string
        example: 6h
      responses:
        '200':
          description: The history.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/History'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/topics/{topic}/partition-additions:
    post:
      tags:
      - topics
      summary: Preview adding partitions to a topic.
      description: Needs the permission `destination:update`.
      operationId: preview_partition_addition
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PartitionAddition'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:update
      - session:
        - destination:update
  /api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}:
    get:
      tags:
      - records
      summary: Read one record, with its key and value whole up to 16 MiB.
      description: Needs the permission `record:read`.
      operationId: find_record
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: partition
        in: path
        description: The record's partition.
        required: true
        schema:
          type: integer
          format: int32
          minimum: 0
        example: 0
      - name: offset
        in: path
        description: The record's offset.
        required: true
        schema:
          type: integer
          format: int64
          minimum: 0
        example: 4711
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: The record.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Record'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Its batch is corrupt, too large, or in a format from before Kafka 0.11.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many reads of records are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
    delete:
      tags:
      - records
      summary: Refuse to delete a record.
      description: Needs the permission `record:read`.
      operationId: delete_record
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: partition
        in: path
        description: The record's partition.
        required: true
        schema:
          type: integer
          format: int32
          minimum: 0
        example: 0
      - name: offset
        in: path
        description: The record's offset.
        required: true
        schema:
          type: integer
          format: int64
          minimum: 0
        example: 4711
      responses:
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: 'Always: Kafka can''t do it. The detail is the capability''s reason.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}/copy:
    post:
      tags:
      - records
      summary: Refuse to copy a record.
      description: Needs the permission `record:read`.
      operationId: copy_record
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: partition
        in: path
        description: The record's partition.
        required: true
        schema:
          type: integer
          format: int32
          minimum: 0
        example: 0
      - name: offset
        in: path
        description: The record's offset.
        required: true
        schema:
          type: integer
          format: int64
          minimum: 0
        example: 4711
      responses:
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: 'Always: Kafka can''t do it. The detail is the capability''s reason.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}/move:
    post:
      tags:
      - records
      summary: Refuse to move a record.
      description: Needs the permission `record:read`.
      operationId: move_record
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: partition
        in: path
        description: The record's partition.
        required: true
        schema:
          type: integer
          format: int32
          minimum: 0
        example: 0
      - name: offset
        in: path
        description: The record's offset.
        required: true
        schema:
          type: integer
          format: int64
          minimum: 0
        example: 4711
      responses:
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: 'Always: Kafka can''t do it. The detail is the capability''s reason.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}/retry:
    post:
      tags:
      - records
      summary: Refuse to retry a record.
      description: Needs the permission `record:read`.
      operationId: retry_record
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: partition
        in: path
        description: The record's partition.
        required: true
        schema:
          type: integer
          format: int32
          minimum: 0
        example: 0
      - name: offset
        in: path
        description: The record's offset.
        required: true
        schema:
          type: integer
          format: int64
          minimum: 0
        example: 4711
      responses:
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: 'Always: Kafka can''t do it. The detail is the capability''s reason.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/records/{offset}/{part}:
    get:
      tags:
      - records
      summary: Download a record's key or value, byte for byte.
      description: Needs the permission `record:read`.
      operationId: download_record
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: partition
        in: path
        description: The record's partition.
        required: true
        schema:
          type: integer
          format: int32
          minimum: 0
        example: 0
      - name: offset
        in: path
        description: The record's offset.
        required: true
        schema:
          type: integer
          format: int64
          minimum: 0
        example: 4711
      - name: part
        in: path
        description: Which part of the record.
        required: true
        schema:
          type: string
          description: The part of a record to download.
          enum:
          - key
          - value
      responses:
        '200':
          description: The bytes.
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Its batch is corrupt, too large, or in a format from before Kafka 0.11.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many reads of records are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/topics/{topic}/partitions/{partition}/suspects/{offset}:
    get:
      tags:
      - records
      summary: Look for the record that a group is stalled on.
      description: |-
        Give the group's commit as the offset. Up to 500 records from there on are compared with the 100 before it, as
        the caller sees them.

        Needs the permission `record:read`.
      operationId: find_suspects
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: partition
        in: path
        description: The record's partition.
        required: true
        schema:
          type: integer
          format: int32
          minimum: 0
        example: 0
      - name: offset
        in: path
        description: The record's offset.
        required: true
        schema:
          type: integer
          format: int64
          minimum: 0
        example: 4711
      responses:
        '200':
          description: The records that differ from their neighbours.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suspects'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many reads of records are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/topics/{topic}/profile:
    get:
      tags:
      - records
      summary: Describe a sample of a topic's latest records.
      description: |-
        It gives their fields, formats, sizes and hot keys, as the caller sees them.

        Needs the permission `record:read`.
      operationId: find_topic_profile
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: The profile.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RecordProfile'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many profiles are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/topics/{topic}/record-count-export:
    get:
      tags:
      - records
      summary: Download every group of a count of a topic, as CSV.
      description: |-
        It fails, or breaks off, if the count would not be complete.

        Needs the permission `record:export`.
      operationId: export_record_counts
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: by
        in: query
        description: |-
          Up to three things to group by, with commas between them: a path from `key`, `value` or `headers`,
          `partition`, or `timestamp`. Without any, all matches are one group.
        required: false
        schema:
          type: string
        example: value.status,headers.source
      - name: measures
        in: query
        description: |-
          Up to eight figures for each group, with commas between them: `sum`, `min`, `max`, `mean`, `distinct` or a
          percentile such as `p99.9`, each with a path in brackets.
        required: false
        schema:
          type: string
        example: sum(value.total),p95(value.total)
      - name: bucket
        in: query
        description: 'With `by=timestamp`: the length of each span. By default there are up to about 90 spans.'
        required: false
        schema:
          type: string
        example: 5m
      - name: sort
        in: query
        description: |-
          `count`, or an entry of `by` or `measures`, with `-` before it for descending order. It is `-count` by
          default.
        required: false
        schema:
          type: string
      - name: partition
        in: query
        description: All partitions when left out.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: from
        in: query
        description: By default `offset` or `time` if that is given, else `earliest`.
        required: false
        schema:
          type: string
          description: Where a browse begins. `latest` reads newest first; the others read oldest first.
          enum:
          - earliest
          - latest
          - offset
          - time
      - name: offset
        in: query
        description: 'With `from=offset`: the first offset to read.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: time
        in: query
        description: 'With `from=time`: reading starts at the first record stamped at or after it.'
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: 'Records on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`. It holds the partitions, the direction and the end offsets.
        required: false
        schema:
          type: string
      - name: selector
        in: query
        description: 'Always refused: Kafka has no broker-side selector.'
        required: false
        schema:
          type: string
      - name: contains
        in: query
        description: Keeps records that have this very text in their key, value or headers, or in what a schema decodes.
        required: false
        schema:
          type: string
        example: '4711'
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps records with exactly this key, written as it is shown.
        required: false
        schema:
          type: string
      - name: key_partition
        in: query
        description: 'With `key`: reads only the partition to which the topic''s producers send it.'
        required: false
        schema:
          type: boolean
      - name: filter
        in: query
        description: |-
          Keeps records for which this CEL expression is true. It has `key`, `value`, `headers`, `partition`,
          `offset` and `timestamp`.
        required: false
        schema:
          type: string
        example: value.payment.reference == "R-4711"
      - name: origin
        in: query
        description: Keeps dead letters that came from this topic.
        required: false
        schema:
          type: string
      - name: cause
        in: query
        description: Keeps dead letters with this root cause, as their counts give it.
        required: false
        schema:
          type: string
      - name: min_offset
        in: query
        description: The lowest offset to read.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: max_offset
        in: query
        description: The highest offset to read.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: since
        in: query
        description: Keeps records stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps records stamped before this time, wherever they are in the log.
        required: false
        schema:
          type: string
          format: date-time
      - name: current
        in: query
        description: 'With `key`: gives only its newest record on each partition, which may be a tombstone.'
        required: false
        schema:
          type: boolean
      - name: max_seconds
        in: query
        description: 'How long a search may take before it answers with a cursor: 10 for a page, and 300 for a stream.'
        required: false
        schema:
          type: integer
          format: int64
          maximum: 600
          minimum: 1
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: The file.
          content:
            text/csv:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A selector was given, and Kafka has none.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many counts are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:export
      - session:
        - record:export
  /api/v1/clusters/{cluster}/topics/{topic}/record-count-stream:
    get:
      tags:
      - records
      summary: Count a topic's matching records, with the counts so far as it goes.
      description: |-
        JSON Lines. Closing the connection stops the count. The cursor of its last line goes on at `record-counts`.

        Needs the permission `record:read`.
      operationId: stream_record_counts
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: by
        in: query
        description: |-
          Up to three things to group by, with commas between them: a path from `key`, `value` or `headers`,
          `partition`, or `timestamp`. Without any, all matches are one group.
        required: false
        schema:
          type: string
        example: value.status,headers.source
      - name: measures
        in: query
        description: |-
          Up to eight figures for each group, with commas between them: `sum`, `min`, `max`, `mean`, `distinct` or a
          percentile such as `p99.9`, each with a path in brackets.
        required: false
        schema:
          type: string
        example: sum(value.total),p95(value.total)
      - name: bucket
        in: query
        description: 'With `by=timestamp`: the length of each span. By default there are up to about 90 spans.'
        required: false
        schema:
          type: string
        example: 5m
      - name: sort
        in: query
        description: |-
          `count`, or an entry of `by` or `measures`, with `-` before it for descending order. It is `-count` by
          default.
        required: false
        schema:
          type: string
      - name: partition
        in: query
        description: All partitions when left out.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: from
        in: query
        description: By default `offset` or `time` if that is given, else `earliest`.
        required: false
        schema:
          type: string
          description: Where a browse begins. `latest` reads newest first; the others read oldest first.
          enum:
          - earliest
          - latest
          - offset
          - time
      - name: offset
        in: query
        description: 'With `from=offset`: the first offset to read.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: time
        in: query
        description: 'With `from=time`: reading starts at the first record stamped at or after it.'
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: 'Records on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`. It holds the partitions, the direction and the end offsets.
        required: false
        schema:
          type: string
      - name: selector
        in: query
        description: 'Always refused: Kafka has no broker-side selector.'
        required: false
        schema:
          type: string
      - name: contains
        in: query
        description: Keeps records that have this very text in their key, value or headers, or in what a schema decodes.
        required: false
        schema:
          type: string
        example: '4711'
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps records with exactly this key, written as it is shown.
        required: false
        schema:
          type: string
      - name: key_partition
        in: query
        description: 'With `key`: reads only the partition to which the topic''s producers send it.'
        required: false
        schema:
          type: boolean
      - name: filter
        in: query
        description: |-
          Keeps records for which this CEL expression is true. It has `key`, `value`, `headers`, `partition`,
          `offset` and `timestamp`.
        required: false
        schema:
          type: string
        example: value.payment.reference == "R-4711"
      - name: origin
        in: query
        description: Keeps dead letters that came from this topic.
        required: false
        schema:
          type: string
      - name: cause
        in: query
        description: Keeps dead letters with this root cause, as their counts give it.
        required: false
        schema:
          type: string
      - name: min_offset
        in: query
        description: The lowest offset to read.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: max_offset
        in: query
        description: The highest offset to read.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: since
        in: query
        description: Keeps records stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps records stamped before this time, wherever they are in the log.
        required: false
        schema:
          type: string
          format: date-time
      - name: current
        in: query
        description: 'With `key`: gives only its newest record on each partition, which may be a tombstone.'
        required: false
        schema:
          type: boolean
      - name: max_seconds
        in: query
        description: 'How long a search may take before it answers with a cursor: 10 for a page, and 300 for a stream.'
        required: false
        schema:
          type: integer
          format: int64
          maximum: 600
          minimum: 1
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: Each line is a `CountEvent`.
          content:
            application/x-ndjson:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A selector was given, and Kafka has none.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many counts are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/topics/{topic}/record-counts:
    get:
      tags:
      - records
      summary: Count a topic's matching records, in groups.
      description: |-
        The largest group is first. Up to 100,000 groups, in up to 64 MiB, are exact, and past that only the heaviest are given. After 30 s it
        answers with what it has, which is then not `complete`.

        Needs the permission `record:read`.
      operationId: count_records
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: by
        in: query
        description: |-
          Up to three things to group by, with commas between them: a path from `key`, `value` or `headers`,
          `partition`, or `timestamp`. Without any, all matches are one group.
        required: false
        schema:
          type: string
        example: value.status,headers.source
      - name: measures
        in: query
        description: |-
          Up to eight figures for each group, with commas between them: `sum`, `min`, `max`, `mean`, `distinct` or a
          percentile such as `p99.9`, each with a path in brackets.
        required: false
        schema:
          type: string
        example: sum(value.total),p95(value.total)
      - name: bucket
        in: query
        description: 'With `by=timestamp`: the length of each span. By default there are up to about 90 spans.'
        required: false
        schema:
          type: string
        example: 5m
      - name: sort
        in: query
        description: |-
          `count`, or an entry of `by` or `measures`, with `-` before it for descending order. It is `-count` by
          default.
        required: false
        schema:
          type: string
      - name: partition
        in: query
        description: All partitions when left out.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: from
        in: query
        description: By default `offset` or `time` if that is given, else `earliest`.
        required: false
        schema:
          type: string
          description: Where a browse begins. `latest` reads newest first; the others read oldest first.
          enum:
          - earliest
          - latest
          - offset
          - time
      - name: offset
        in: query
        description: 'With `from=offset`: the first offset to read.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: time
        in: query
        description: 'With `from=time`: reading starts at the first record stamped at or after it.'
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: 'Records on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`. It holds the partitions, the direction and the end offsets.
        required: false
        schema:
          type: string
      - name: selector
        in: query
        description: 'Always refused: Kafka has no broker-side selector.'
        required: false
        schema:
          type: string
      - name: contains
        in: query
        description: Keeps records that have this very text in their key, value or headers, or in what a schema decodes.
        required: false
        schema:
          type: string
        example: '4711'
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps records with exactly this key, written as it is shown.
        required: false
        schema:
          type: string
      - name: key_partition
        in: query
        description: 'With `key`: reads only the partition to which the topic''s producers send it.'
        required: false
        schema:
          type: boolean
      - name: filter
        in: query
        description: |-
          Keeps records for which this CEL expression is true. It has `key`, `value`, `headers`, `partition`,
          `offset` and `timestamp`.
        required: false
        schema:
          type: string
        example: value.payment.reference == "R-4711"
      - name: origin
        in: query
        description: Keeps dead letters that came from this topic.
        required: false
        schema:
          type: string
      - name: cause
        in: query
        description: Keeps dead letters with this root cause, as their counts give it.
        required: false
        schema:
          type: string
      - name: min_offset
        in: query
        description: The lowest offset to read.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: max_offset
        in: query
        description: The highest offset to read.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: since
        in: query
        description: Keeps records stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps records stamped before this time, wherever they are in the log.
        required: false
        schema:
          type: string
          format: date-time
      - name: current
        in: query
        description: 'With `key`: gives only its newest record on each partition, which may be a tombstone.'
        required: false
        schema:
          type: boolean
      - name: max_seconds
        in: query
        description: 'How long a search may take before it answers with a cursor: 10 for a page, and 300 for a stream.'
        required: false
        schema:
          type: integer
          format: int64
          maximum: 600
          minimum: 1
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: A page of groups.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/CountPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A selector was given, and Kafka has none.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many counts are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/topics/{topic}/record-export:
    get:
      tags:
      - records
      summary: Download the records of a browse or a search.
      description: |-
        All of them, unless `limit` is given. JSON Lines is exact, and each line can be produced again. CSV is decoded,
        and safe to open in a spreadsheet. A file that would not be whole breaks off.

        Needs the permission `record:export`.
      operationId: export_records
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: format
        in: query
        description: '`jsonl` by default.'
        required: false
        schema:
          type: string
          description: CSV has a row for each step, and JSON Lines a line for each entry.
          enum:
          - csv
          - jsonl
      - name: partition
        in: query
        description: All partitions when left out.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: from
        in: query
        description: By default `offset` or `time` if that is given, else `earliest`.
        required: false
        schema:
          type: string
          description: Where a browse begins. `latest` reads newest first; the others read oldest first.
          enum:
          - earliest
          - latest
          - offset
          - time
      - name: offset
        in: query
        description: 'With `from=offset`: the first offset to read.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: time
        in: query
        description: 'With `from=time`: reading starts at the first record stamped at or after it.'
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: 'Records on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`. It holds the partitions, the direction and the end offsets.
        required: false
        schema:
          type: string
      - name: selector
        in: query
        description: 'Always refused: Kafka has no broker-side selector.'
        required: false
        schema:
          type: string
      - name: contains
        in: query
        description: Keeps records that have this very text in their key, value or headers, or in what a schema decodes.
        required: false
        schema:
          type: string
        example: '4711'
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps records with exactly this key, written as it is shown.
        required: false
        schema:
          type: string
      - name: key_partition
        in: query
        description: 'With `key`: reads only the partition to which the topic''s producers send it.'
        required: false
        schema:
          type: boolean
      - name: filter
        in: query
        description: |-
          Keeps records for which this CEL expression is true. It has `key`, `value`, `headers`, `partition`,
          `offset` and `timestamp`.
        required: false
        schema:
          type: string
        example: value.payment.reference == "R-4711"
      - name: origin
        in: query
        description: Keeps dead letters that came from this topic.
        required: false
        schema:
          type: string
      - name: cause
        in: query
        description: Keeps dead letters with this root cause, as their counts give it.
        required: false
        schema:
          type: string
      - name: min_offset
        in: query
        description: The lowest offset to read.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: max_offset
        in: query
        description: The highest offset to read.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: since
        in: query
        description: Keeps records stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps records stamped before this time, wherever they are in the log.
        required: false
        schema:
          type: string
          format: date-time
      - name: current
        in: query
        description: 'With `key`: gives only its newest record on each partition, which may be a tombstone.'
        required: false
        schema:
          type: boolean
      - name: max_seconds
        in: query
        description: 'How long a search may take before it answers with a cursor: 10 for a page, and 300 for a stream.'
        required: false
        schema:
          type: integer
          format: int64
          maximum: 600
          minimum: 1
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: The file.
          content:
            application/x-ndjson:
              schema:
                type: string
                format: binary
            text/csv:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many searches are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:export
      - session:
        - record:export
  /api/v1/clusters/{cluster}/topics/{topic}/record-files:
    post:
      tags:
      - records
      summary: Write the records of a JSON Lines or CSV file.
      description: |-
        It takes up to 50,000 records and 24 MiB. If a line is bad, the problem names it, and nothing is written.

        Needs the permission `record:produce`.
      operationId: produce_file
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: format
        in: query
        description: '`jsonl` by default.'
        required: false
        schema:
          type: string
          description: |-
            What a file of records holds. In `jsonl` each line is a record as in an export, and in `lines` it is a value.
            `csv` has a row of column names, of which only `value` is needed.
          enum:
          - jsonl
          - lines
          - csv
      - name: subject
        in: query
        description: 'With `lines` and `csv`: each value is JSON, to be encoded by this subject of the registry.'
        required: false
        schema:
          type: string
      - name: schema
        in: query
        description: Likewise, by this uploaded schema.
        required: false
        schema:
          type: string
      - name: message
        in: query
        description: 'For Protobuf: the message''s full name.'
        required: false
        schema:
          type: string
      - name: reason
        in: query
        description: For the audit, which holds no payload.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: What became of each record. Some may have an error.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Produced'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: The cluster is read-only, or the topic is Kafka's own.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Kafka refused them all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many requests to produce are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:produce
      - session:
        - record:produce
  /api/v1/clusters/{cluster}/topics/{topic}/record-stream:
    get:
      tags:
      - records
      summary: Search a topic, with matches and progress as they come.
      description: |-
        JSON Lines. Closing the connection stops the search. A stream without a last line of `end` is not whole.

        Needs the permission `record:read`.
      operationId: stream_records
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: partition
        in: query
        description: All partitions when left out.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: from
        in: query
        description: By default `offset` or `time` if that is given, else `earliest`.
        required: false
        schema:
          type: string
          description: Where a browse begins. `latest` reads newest first; the others read oldest first.
          enum:
          - earliest
          - latest
          - offset
          - time
      - name: offset
        in: query
        description: 'With `from=offset`: the first offset to read.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: time
        in: query
        description: 'With `from=time`: reading starts at the first record stamped at or after it.'
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: 'Records on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`. It holds the partitions, the direction and the end offsets.
        required: false
        schema:
          type: string
      - name: selector
        in: query
        description: 'Always refused: Kafka has no broker-side selector.'
        required: false
        schema:
          type: string
      - name: contains
        in: query
        description: Keeps records that have this very text in their key, value or headers, or in what a schema decodes.
        required: false
        schema:
          type: string
        example: '4711'
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps records with exactly this key, written as it is shown.
        required: false
        schema:
          type: string
      - name: key_partition
        in: query
        description: 'With `key`: reads only the partition to which the topic''s producers send it.'
        required: false
        schema:
          type: boolean
      - name: filter
        in: query
        description: |-
          Keeps records for which this CEL expression is true. It has `key`, `value`, `headers`, `partition`,
          `offset` and `timestamp`.
        required: false
        schema:
          type: string
        example: value.payment.reference == "R-4711"
      - name: origin
        in: query
        description: Keeps dead letters that came from this topic.
        required: false
        schema:
          type: string
      - name: cause
        in: query
        description: Keeps dead letters with this root cause, as their counts give it.
        required: false
        schema:
          type: string
      - name: min_offset
        in: query
        description: The lowest offset to read.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: max_offset
        in: query
        description: The highest offset to read.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: since
        in: query
        description: Keeps records stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps records stamped before this time, wherever they are in the log.
        required: false
        schema:
          type: string
          format: date-time
      - name: current
        in: query
        description: 'With `key`: gives only its newest record on each partition, which may be a tombstone.'
        required: false
        schema:
          type: boolean
      - name: max_seconds
        in: query
        description: 'How long a search may take before it answers with a cursor: 10 for a page, and 300 for a stream.'
        required: false
        schema:
          type: integer
          format: int64
          maximum: 600
          minimum: 1
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      - name: whole
        in: query
        description: True gives keys, values and headers up to 16 MiB each, and not cut as in a list.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: Each line is a `StreamEvent`.
          content:
            application/x-ndjson:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many searches are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/topics/{topic}/record-tail:
    get:
      tags:
      - records
      summary: Follow a topic from its end.
      description: |-
        JSON Lines, without end. What the reader is too slow for is skipped, and named in a notice.

        Needs the permission `record:read`.
      operationId: tail_records
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: partition
        in: query
        description: All partitions when left out.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: contains
        in: query
        description: Keeps records that have this very text in their key, value or headers, or in what a schema decodes.
        required: false
        schema:
          type: string
        example: '4711'
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps records with exactly this key, written as it is shown.
        required: false
        schema:
          type: string
      - name: key_partition
        in: query
        description: 'With `key`: reads only the partition to which the topic''s producers send it.'
        required: false
        schema:
          type: boolean
      - name: filter
        in: query
        description: |-
          Keeps records for which this CEL expression is true. It has `key`, `value`, `headers`, `partition`,
          `offset` and `timestamp`.
        required: false
        schema:
          type: string
        example: value.payment.reference == "R-4711"
      - name: origin
        in: query
        description: Keeps dead letters that came from this topic.
        required: false
        schema:
          type: string
      - name: cause
        in: query
        description: Keeps dead letters with this root cause, as their counts give it.
        required: false
        schema:
          type: string
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      - name: whole
        in: query
        description: True gives keys, values and headers up to 16 MiB each, and not cut as in a list.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: Each line is a `StreamEvent`.
          content:
            application/x-ndjson:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many tails are open.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/topics/{topic}/record-template:
    get:
      tags:
      - records
      summary: Find the topic's schema, with JSON that fits it.
      description: Needs the permission `record:produce`.
      operationId: find_record_template
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: part
        in: query
        description: '`value` by default.'
        required: false
        schema:
          type: string
          description: The part of a record to download.
          enum:
          - key
          - value
      - name: subject
        in: query
        description: A subject of the registry. Without this and `schema`, it is the topic's own schema.
        required: false
        schema:
          type: string
      - name: schema
        in: query
        description: The name of an uploaded schema.
        required: false
        schema:
          type: string
      - name: message
        in: query
        description: 'For Protobuf: the message''s full name.'
        required: false
        schema:
          type: string
      responses:
        '200':
          description: The template. It is empty if the topic has no schema.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RecordTemplate'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:produce
      - session:
        - record:produce
  /api/v1/clusters/{cluster}/topics/{topic}/records:
    get:
      tags:
      - records
      summary: Browse or search a topic's records.
      description: |-
        In order within a partition, and by timestamp across partitions. The first page fixes the end offsets, so
        paging gives every record once and ends. Keys and values are cut to 4 KiB, and marked when they are.

        A search gives matches as they are found, in order only within a partition. At its limit of time it answers
        with what it has, and a cursor.

        Needs the permission `record:read`.
      operationId: list_records
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: partition
        in: query
        description: All partitions when left out.
        required: false
        schema:
          type: integer
          format: int32
          minimum: 0
      - name: from
        in: query
        description: By default `offset` or `time` if that is given, else `earliest`.
        required: false
        schema:
          type: string
          description: Where a browse begins. `latest` reads newest first; the others read oldest first.
          enum:
          - earliest
          - latest
          - offset
          - time
      - name: offset
        in: query
        description: 'With `from=offset`: the first offset to read.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: time
        in: query
        description: 'With `from=time`: reading starts at the first record stamped at or after it.'
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: 'Records on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`. It holds the partitions, the direction and the end offsets.
        required: false
        schema:
          type: string
      - name: selector
        in: query
        description: 'Always refused: Kafka has no broker-side selector.'
        required: false
        schema:
          type: string
      - name: contains
        in: query
        description: Keeps records that have this very text in their key, value or headers, or in what a schema decodes.
        required: false
        schema:
          type: string
        example: '4711'
      - name: within
        in: query
        description: 'With `contains`: looks only there.'
        required: false
        schema:
          type: string
          description: The part of a record in which to look for text.
          enum:
          - key
          - value
          - headers
      - name: key
        in: query
        description: Keeps records with exactly this key, written as it is shown.
        required: false
        schema:
          type: string
      - name: key_partition
        in: query
        description: 'With `key`: reads only the partition to which the topic''s producers send it.'
        required: false
        schema:
          type: boolean
      - name: filter
        in: query
        description: |-
          Keeps records for which this CEL expression is true. It has `key`, `value`, `headers`, `partition`,
          `offset` and `timestamp`.
        required: false
        schema:
          type: string
        example: value.payment.reference == "R-4711"
      - name: origin
        in: query
        description: Keeps dead letters that came from this topic.
        required: false
        schema:
          type: string
      - name: cause
        in: query
        description: Keeps dead letters with this root cause, as their counts give it.
        required: false
        schema:
          type: string
      - name: min_offset
        in: query
        description: The lowest offset to read.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: max_offset
        in: query
        description: The highest offset to read.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      - name: since
        in: query
        description: Keeps records stamped at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps records stamped before this time, wherever they are in the log.
        required: false
        schema:
          type: string
          format: date-time
      - name: current
        in: query
        description: 'With `key`: gives only its newest record on each partition, which may be a tombstone.'
        required: false
        schema:
          type: boolean
      - name: max_seconds
        in: query
        description: 'How long a search may take before it answers with a cursor: 10 for a page, and 300 for a stream.'
        required: false
        schema:
          type: integer
          format: int64
          maximum: 600
          minimum: 1
      - name: key_format
        in: query
        description: By default as an administrator has set for the topic, else `auto`.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: value_format
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
          description: |-
            `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
            bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
            header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
            Streams, and `consumer_offsets` is what Kafka's own topic of that name holds.
          enum:
          - auto
          - text
          - base64
          - json
          - integer
          - uuid
          - registry
          - uploaded
          - float
          - double
          - msgpack
          - windowed
          - session_windowed
          - consumer_offsets
      - name: key_schema
        in: query
        description: The name of an uploaded schema, for the format `uploaded`.
        required: false
        schema:
          type: string
      - name: value_schema
        in: query
        description: Likewise.
        required: false
        schema:
          type: string
      - name: fields
        in: query
        description: Up to 12 paths, with commas between, to give under each record's `fields`.
        required: false
        schema:
          type: string
        example: value.status,value.total
      - name: uncommitted
        in: query
        description: True also gives the records of aborted and open transactions, each with its `visibility`.
        required: false
        schema:
          type: boolean
      responses:
        '200':
          description: A page of records.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RecordPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: A selector was given, and Kafka has none.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many reads of records are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
    post:
      tags:
      - records
      summary: Write records.
      description: |-
        Those of one partition are written in order, in batches that the topic takes, and none after one that fails. The
        audit has their count and offsets, and no payload. A line of an export can be sent as it is.

        Needs the permission `record:produce`.
      operationId: produce_records
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Production'
        required: true
      responses:
        '200':
          description: What became of each. Some may have an error.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Produced'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: The cluster is read-only, or the topic is Kafka's own.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Kafka refused them all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many requests to produce are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:produce
      - session:
        - record:produce
  /api/v1/clusters/{cluster}/topics/{topic}/replay-window:
    put:
      tags:
      - retention
      summary: Declare how far back a topic must be replayable, or withdraw that.
      description: Needs the permission `destination:update`.
      operationId: put_replay_window
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ReplayWindow'
        required: true
      responses:
        '200':
          description: The window.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ReplayWindow'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: '`stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:update
      - session:
        - destination:update
  /api/v1/clusters/{cluster}/topics/{topic}/republications:
    post:
      tags:
      - records
      summary: Preview publishing records of this topic again, to another.
      description: |-
        It needs `record:read` here and `record:produce` there. Those that an earlier change has published there
        are left out. With `to_cluster`, the change belongs to that cluster, and is applied there.

        Needs the permission `record:read`.
      operationId: preview_republication
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Republication'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:read
      - session:
        - record:read
  /api/v1/clusters/{cluster}/topics/{topic}/restorations:
    post:
      tags:
      - records
      summary: Start to restore a file, or go on with it.
      description: |-
        It writes nothing. The answer says after how many records the next part starts.

        Needs the permission `record:produce`.
      operationId: start_restoration
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RestorationRequest'
        required: true
      responses:
        '200':
          description: How far it has come, and how records are placed.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Restoration'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: The cluster is read-only, or the topic is Kafka's own.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:produce
      - session:
        - record:produce
  /api/v1/clusters/{cluster}/topics/{topic}/restorations/{id}/parts:
    post:
      tags:
      - records
      summary: Write the next part of a file that is being restored.
      description: |-
        It takes up to 24 MiB of whole lines. After any failure, send the same part again: no record is written twice.
        A part may be sent while the one before it is being written, and then waits for that.

        Needs the permission `record:produce`.
      operationId: restore_part
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: id
        in: path
        description: The id that its start has given.
        required: true
        schema:
          type: string
      - name: after
        in: query
        description: How many of the file's records come before this part.
        required: false
        schema:
          type: integer
          format: int64
          minimum: 0
      requestBody:
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
        required: true
      responses:
        '200':
          description: The whole part is written.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Restoration'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: It is not the next part, or the cluster is read-only.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: Kafka refused a record.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many restores are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - record:produce
      - session:
        - record:produce
  /api/v1/clusters/{cluster}/topics/{topic}/retention:
    get:
      tags:
      - retention
      summary: Read what a topic keeps, or would keep with other limits, and what that does to its disks.
      description: Needs the permission `destination:read`.
      operationId: find_retention
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: retention_ms
        in: query
        description: Supposes this retention.ms. -1 is no limit.
        required: false
        schema:
          type: integer
          format: int64
          minimum: -1
      - name: retention_bytes
        in: query
        description: Supposes this retention.bytes. -1 is no limit.
        required: false
        schema:
          type: integer
          format: int64
          minimum: -1
      responses:
        '200':
          description: The forecast.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Forecast'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/topics/{topic}/timeline:
    get:
      tags:
      - monitoring
      summary: List a topic's timeline.
      description: |-
        Its settings, partitions, schemas, ACLs, connectors and alerts, and the brokers that hold it.

        Needs the permission `destination:read`.
      operationId: list_topic_events
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      - name: kind
        in: query
        description: Keeps events of this kind.
        required: false
        schema:
          type: string
          description: |-
            What happened. `change` is a change made in Weir that no other kind describes, and `gap` is a time when Weir
            was not watching.
          enum:
          - topic_created
          - topic_deleted
          - partitions_added
          - settings_changed
          - acls_changed
          - quota_changed
          - broker_left
          - broker_joined
          - leaders_changed
          - replicas_moved
          - isr_shrank
          - isr_expanded
          - members_changed
          - offsets_moved
          - schema_appeared
          - connector_changed
          - alert_fired
          - alert_ended
          - change
          - gap
      - name: since
        in: query
        description: Keeps those at or after this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: until
        in: query
        description: Keeps those before this time.
        required: false
        schema:
          type: string
          format: date-time
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of events, newest first.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TimelineEventPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:read
      - session:
        - destination:read
  /api/v1/clusters/{cluster}/topics/{topic}/truncations:
    post:
      tags:
      - topics
      summary: Preview deleting the start of a topic's log.
      description: Needs the permission `destination:truncate`.
      operationId: preview_truncation
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: topic
        in: path
        description: The topic's name.
        required: true
        schema:
          type: string
        example: orders
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Truncation'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - destination:truncate
      - session:
        - destination:truncate
  /api/v1/clusters/{cluster}/transaction-aborts:
    post:
      tags:
      - transactions
      summary: Preview aborting a transaction that its coordinator knows.
      description: Needs the permission `transaction:abort`.
      operationId: preview_transaction_abort
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TransactionAbort'
        required: true
      responses:
        '201':
          description: The change, previewed. It may have blockers.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Change'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: This cluster can't do it at all.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many previews are under way.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - transaction:abort
      - session:
        - transaction:abort
  /api/v1/clusters/{cluster}/transactions:
    get:
      tags:
      - transactions
      summary: List the transactional producers that the coordinators know.
      description: |-
        Read live. Sorts by `urgency` (by default: overdue ones, then other open ones), `name`, `state`, `age`,
        `timeout` or `producer_id`.

        Needs the permission `transaction:read`.
      operationId: list_transactions
      parameters:
      - name: cluster
        in: path
        description: The cluster's name.
        required: true
        schema:
          type: string
        example: default
      - name: state
        in: query
        description: Keeps those in this state.
        required: false
        schema:
          type: string
          description: The coordinator's state of a transactional id.
          enum:
          - ongoing
          - prepare_commit
          - prepare_abort
          - prepare_epoch_fence
          - complete_commit
          - complete_abort
          - empty
          - unknown
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of transactions.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TransactionPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The brokers are older than Kafka 3.0.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - transaction:read
      - session:
        - transaction:read
  /api/v1/connection-tests:
    post:
      tags:
      - connections
      summary: Test a connection, step by step.
      description: |-
        It stores nothing, and changes nothing in Kafka.

        Needs the permission `weir:administer`.
      operationId: test_connection
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClusterRegistration'
        required: true
      responses:
        '200':
          description: How far Weir got.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ConnectionTest'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: There is no connection, and no cluster of that name.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: The stored secrets can't be decrypted.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/openapi.json:
    get:
      tags:
      - operations
      summary: Read this document.
      operationId: read_openapi
      responses:
        '200':
          description: OpenAPI 3.1.
          content:
            application/json:
              schema:
                type: object
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /api/v1/permissions:
    get:
      tags:
      - access
      summary: List permissions, with what each means.
      description: |-
        Sorts by `subject` (the default) or `name`.

        Needs the permission `account:manage`.
      operationId: list_permissions
      parameters:
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of permissions.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PermissionInfoPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - account:manage
      - session:
        - account:manage
  /api/v1/roles:
    get:
      tags:
      - access
      summary: List roles, the built-in ones too.
      description: Needs the permission `account:manage`.
      operationId: list_roles
      parameters:
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of roles.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/RolePage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - account:manage
      - session:
        - account:manage
  /api/v1/roles/{name}:
    put:
      tags:
      - access
      summary: Define a role, or replace it.
      description: Needs the permission `weir:administer`.
      operationId: put_role
      parameters:
      - name: name
        in: path
        description: Its name.
        required: true
        schema:
          type: string
        example: payments
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RoleDefinition'
        required: true
      responses:
        '200':
          description: The role.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Role'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It is built in. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
    delete:
      tags:
      - access
      summary: Delete a role.
      description: Needs the permission `weir:administer`.
      operationId: delete_role
      parameters:
      - name: name
        in: path
        description: Its name.
        required: true
        schema:
          type: string
        example: payments
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone.
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It is built in, or a team holds it. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/search:
    get:
      tags:
      - clusters
      summary: Find groups and topics by name, in every cluster.
      description: |-
        Sorts by `match` (the default: the very name, then names that begin with it) or `name`.

        Needs the permission `cluster:read`.
      operationId: search_names
      parameters:
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of names.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SearchHitPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/signals:
    get:
      tags:
      - clusters
      summary: Listen for what to read again.
      description: |-
        Server-sent events: `signal` after each sampling pass, `definitions` after an edit of what Weir stores, and
        `heartbeat` every ten seconds. The caller's rights are checked again for each. Signals missed while disconnected are not replayed.

        Needs the permission `cluster:read`.
      operationId: stream_signals
      responses:
        '200':
          description: An endless stream. The data of a `signal` event is a `Signal`.
          content:
            text/event-stream:
              schema:
                type: string
                format: binary
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many streams of signals are open.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - cluster:read
      - session:
        - cluster:read
  /api/v1/sources:
    get:
      tags:
      - sources
      summary: List the sources of every cluster.
      description: |-
        Sorts by `name`, `rows`, `storage_bytes`, `kafka_lag` or `last_arrival_ms`.

        Needs the permission `source:read`.
      operationId: list_all_sources
      parameters:
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of sources.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SourcePage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - source:read
      - session:
        - source:read
  /api/v1/teams:
    get:
      tags:
      - access
      summary: List teams.
      description: Needs the permission `weir:administer`.
      operationId: list_teams
      parameters:
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of teams.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TeamPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/teams/{name}:
    get:
      tags:
      - access
      summary: Read one team.
      description: Needs the permission `weir:administer`.
      operationId: find_team
      parameters:
      - name: name
        in: path
        description: Its name.
        required: true
        schema:
          type: string
        example: payments
      responses:
        '200':
          description: The team.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Team'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
    put:
      tags:
      - access
      summary: Define a team, or replace it.
      description: |-
        It holds from the next request on, for sessions and tokens alike.

        Needs the permission `weir:administer`.
      operationId: put_team
      parameters:
      - name: name
        in: path
        description: Its name.
        required: true
        schema:
          type: string
        example: payments
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TeamDefinition'
        required: true
      responses:
        '200':
          description: The team.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Team'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It would leave no administrator. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
    delete:
      tags:
      - access
      summary: Delete a team.
      description: Needs the permission `weir:administer`.
      operationId: delete_team
      parameters:
      - name: name
        in: path
        description: Its name.
        required: true
        schema:
          type: string
        example: payments
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: It is gone.
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It would leave no administrator. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/tokens:
    get:
      tags:
      - access
      summary: List the caller's API tokens, or for an administrator everyone's.
      description: |-
        Sorts by `name`, `owner` or `expires_at`.

        Needs the permission `account:manage`.
      operationId: list_tokens
      parameters:
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of tokens, without their secrets.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/TokenPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - account:manage
      - session:
        - account:manage
    post:
      tags:
      - access
      summary: Create an API token.
      description: Needs the permission `account:manage`.
      operationId: create_token
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TokenInput'
        required: true
      responses:
        '201':
          description: The token. Its secret is never shown again.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Token'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: The owner has too many.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - account:manage
      - session:
        - account:manage
  /api/v1/tokens/{id}:
    delete:
      tags:
      - access
      summary: Revoke an API token.
      description: |-
        It stops working at once, on every instance.

        Needs the permission `account:manage`.
      operationId: revoke_token
      parameters:
      - name: id
        in: path
        description: Its id.
        required: true
        schema:
          type: string
        example: 019b5423-02d4-7e91-8a55-6f0b1c7d4e22
      responses:
        '204':
          description: It is gone.
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - account:manage
      - session:
        - account:manage
  /api/v1/users:
    get:
      tags:
      - access
      summary: List users.
      description: Needs the permission `weir:administer`.
      operationId: list_users
      parameters:
      - name: limit
        in: query
        description: 'Items on a page: 50 by default, and cut to 500.'
        required: false
        schema:
          type: integer
          format: int64
          minimum: 1
        example: 50
      - name: cursor
        in: query
        description: The previous page's `next_cursor`.
        required: false
        schema:
          type: string
      - name: search
        in: query
        description: Keeps items whose name contains this, in any letter case.
        required: false
        schema:
          type: string
      - name: sort
        in: query
        description: |-
          A field that the operation names, with `-` before it for descending order. Unknown values come
          last.
        required: false
        schema:
          type: string
      responses:
        '200':
          description: A page of users.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/UserPage'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
    post:
      tags:
      - access
      summary: Create a local user.
      description: Needs the permission `weir:administer`.
      operationId: create_user
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UserInput'
        required: true
      responses:
        '201':
          description: The user.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/User'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: The name is taken.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many passwords are being hashed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /api/v1/users/{name}:
    delete:
      tags:
      - access
      summary: Delete a user, with their sessions and tokens.
      description: |-
        One who signs in through the identity provider comes back at their next sign-in. Disable them instead.

        Needs the permission `weir:administer`.
      operationId: delete_user
      parameters:
      - name: name
        in: path
        description: Its name.
        required: true
        schema:
          type: string
        example: payments
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      responses:
        '204':
          description: They are gone.
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'They are the first or the last administrator. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
    patch:
      tags:
      - access
      summary: Set a user's password, or disable or enable them.
      description: Needs the permission `weir:administer`.
      operationId: update_user
      parameters:
      - name: name
        in: path
        description: Its name.
        required: true
        schema:
          type: string
        example: payments
      - name: If-Match
        in: header
        description: The version that was read. If it has changed since, nothing is saved.
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/UserUpdate'
        required: true
      responses:
        '200':
          description: The user.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/User'
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '404':
          description: It does not exist, or is hidden from the caller.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '409':
          description: 'It would leave no administrator. `stale`: it has changed since the version in `If-Match`.'
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '415':
          description: The body is not `application/json`.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '429':
          description: Too many passwords are being hashed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - weir:administer
      - session:
        - weir:administer
  /healthz:
    get:
      tags:
      - operations
      summary: Check that Weir runs.
      operationId: check_health
      responses:
        '200':
          description: It does.
          content:
            text/plain:
              schema:
                type: string
              example: ok
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
  /metrics:
    get:
      tags:
      - operations
      summary: 'Read metrics: Kafka''s under kafka_exporter''s names, from the sample, and Weir''s own.'
      description: Needs the permission `metrics:read`.
      operationId: read_metrics
      responses:
        '200':
          description: Prometheus' text format.
          content:
            text/plain:
              schema:
                type: string
              example: weir_sampling_passes_total{cluster="default",outcome="completed"} 42
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '401':
          description: The credentials are missing or wrong.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: The caller lacks the permission, or Kafka's ACLs deny it to Weir.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: Kafka or the database does not answer, or the cluster has not been sampled yet.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - bearer:
        - metrics:read
      - session:
        - metrics:read
  /readyz:
    get:
      tags:
      - operations
      summary: Check that Weir can serve.
      description: That depends on its database, and not on Kafka.
      operationId: check_ready
      responses:
        '200':
          description: It can.
          content:
            text/plain:
              schema:
                type: string
              example: ok
        '400':
          description: The input is invalid. The detail names the field.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '503':
          description: The database does not answer.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - {}
components:
  schemas:
    AccessChange:
      type: object
      description: What a principal may do to a resource from a host.
      required:
      - principal
      - host
      - resource_type
      - resource_name
      - pattern
      - before
      - after
      properties:
        principal:
          type: string
          examples:
          - User:billing
        host:
          type: string
        resource_type:
          $ref: '#/components/schemas/AclResourceType'
        resource_name:
          type: string
        pattern:
          $ref: '#/components/schemas/AclPattern'
        before:
          type: array
          items:
            $ref: '#/components/schemas/AclOperation'
        after:
          type: array
          items:
            $ref: '#/components/schemas/AclOperation'
    AccessDecision:
      type: object
      description: What the entries say. Super users pass whatever they say, and Kafka does not tell who those are.
      required:
      - verdict
      - explanation
      - notices
      properties:
        verdict:
          $ref: '#/components/schemas/AccessVerdict'
        entry:
          oneOf:
          - $ref: '#/components/schemas/Acl'
            description: The entry that decides, for `allowed` and `denied`.
          - type: 'null'
        explanation:
          type: string
          examples:
          - 'Yes: ALLOW User:billing READ on topic orders.'
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    AccessVerdict:
      type: string
      description: |-
        Why access is given or not. With `no_acls`, no entry of anyone's covers the resource, so the brokers'
        `allow.everyone.if.no.acl.found` decides. Known values: `allowed`, `denied`, `not_allowed`, `no_acls`.
      examples:
      - allowed
      x-extensible-enum:
      - allowed
      - denied
      - not_allowed
      - no_acls
    Acl:
      type: object
      description: One entry.
      required:
      - principal
      - host
      - permission
      - operation
      - resource_type
      - resource_name
      - pattern
      properties:
        principal:
          type: string
          examples:
          - User:billing
        host:
          type: string
          description: An IP address, or `*`.
          examples:
          - '*'
        permission:
          $ref: '#/components/schemas/AclPermission'
        operation:
          $ref: '#/components/schemas/AclOperation'
        resource_type:
          $ref: '#/components/schemas/AclResourceType'
        resource_name:
          type: string
          examples:
          - orders
        pattern:
          $ref: '#/components/schemas/AclPattern'
      additionalProperties: false
    AclChange:
      type: object
      description: Entries to add and to remove. A removal deletes exactly that entry.
      properties:
        add:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Acl'
        remove:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Acl'
      additionalProperties: false
    AclOperation:
      type: string
      description: 'What an entry is about. `unknown` is one newer than Weir. Known values: `all`, `read`, `write`, `create`, `delete`, `alter`, `describe`, `cluster_action`, `describe_configs`, `alter_configs`, `idempotent_write`, `create_tokens`, `describe_tokens`, `two_phase_commit`, `unknown`.'
      examples:
      - all
      x-extensible-enum:
      - all
      - read
      - write
      - create
      - delete
      - alter
      - describe
      - cluster_action
      - describe_configs
      - alter_configs
      - idempotent_write
      - create_tokens
      - describe_tokens
      - two_phase_commit
      - unknown
    AclPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Acl'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    AclPattern:
      type: string
      description: 'How an entry''s name matches. The literal `*` matches every name. Known values: `literal`, `prefixed`.'
      examples:
      - literal
      x-extensible-enum:
      - literal
      - prefixed
    AclPermission:
      type: string
      description: 'Whether an entry gives or withholds. Known values: `allow`, `deny`.'
      examples:
      - allow
      x-extensible-enum:
      - allow
      - deny
    AclPreview:
      type: object
      description: What a change of entries does to access, according to the entries alone.
      required:
      - add
      - remove
      - losses
      - gains
      - access
      properties:
        add:
          type: array
          items:
            $ref: '#/components/schemas/Acl'
        remove:
          type: array
          items:
            $ref: '#/components/schemas/Acl'
        losses:
          type: array
          items:
            type: string
          description: Such as "User:app loses READ on topic orders".
        gains:
          type: array
          items:
            type: string
        access:
          type: array
          items:
            $ref: '#/components/schemas/AccessChange'
          description: Each affected principal's access, what changes first.
    AclResourceType:
      type: string
      description: 'What an entry guards. `unknown` is a type newer than Weir. Known values: `topic`, `group`, `cluster`, `transactional_id`, `delegation_token`, `user`, `unknown`.'
      examples:
      - topic
      x-extensible-enum:
      - topic
      - group
      - cluster
      - transactional_id
      - delegation_token
      - user
      - unknown
    Alert:
      type: object
      description: One rule on one group, topic, connector, broker or cluster, from when it began until it ends.
      required:
      - id
      - cluster
      - rule
      - measure
      - state
      - title
      - detail
      - value
      - link
      - started_at
      properties:
        id:
          type: string
        cluster:
          type: string
          examples:
          - production
        rule:
          type: string
          examples:
          - group-stuck
        measure:
          $ref: '#/components/schemas/Measure'
        state:
          $ref: '#/components/schemas/AlertState'
        severity:
          oneOf:
          - $ref: '#/components/schemas/Severity'
            description: Null until it fires.
          - type: 'null'
        group:
          type:
          - string
          - 'null'
        topic:
          type:
          - string
          - 'null'
        broker:
          type:
          - integer
          - 'null'
          format: int32
        connect:
          type:
          - string
          - 'null'
          description: The Connect cluster that it is about, or the one that its connector runs in.
        connector:
          type:
          - string
          - 'null'
        title:
          type: string
          examples:
          - billing is stalled
        detail:
          type: string
        fired_as:
          type:
          - string
          - 'null'
          description: Once it is resolved, `title`, `detail` and `value` are the present ones, and this is the title that it had.
        value:
          type: integer
          format: int64
          description: In the measure's unit. For a time left, 315,619,200 (ten years) means that no end is in sight.
        team:
          type:
          - string
          - 'null'
        runbook:
          type:
          - string
          - 'null'
        link:
          type: string
          description: The app's page for it, without the base path.
        started_at:
          type: string
          format: date-time
        fired_at:
          type:
          - string
          - 'null'
          format: date-time
        ended_at:
          type:
          - string
          - 'null'
          format: date-time
        silenced_until:
          type:
          - string
          - 'null'
          format: date-time
    AlertPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Alert'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    AlertRule:
      type: object
      description: A rule that is in force, or switched off.
      required:
      - name
      - origin
      - definition
      - version
      properties:
        name:
          type: string
          examples:
          - billing-late
        origin:
          $ref: '#/components/schemas/Origin'
        definition:
          $ref: '#/components/schemas/AlertRuleDefinition'
        version:
          type: string
          description: For `If-Match`.
    AlertRuleDefinition:
      type: object
      description: |-
        It fires once its measure has been at or past a threshold for the duration. In a pattern, `*` stands for any
        text, and a list that is left out matches every name.
      required:
      - measure
      properties:
        measure:
          $ref: '#/components/schemas/Measure'
        warning:
          type:
          - integer
          - 'null'
          format: int64
        critical:
          type:
          - integer
          - 'null'
          format: int64
        duration_seconds:
          type:
          - integer
          - 'null'
          format: int64
          description: 0 by default, and a day at most.
        statuses:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/GroupStatus'
          description: For the measure `status`.
        clusters:
          type:
          - array
          - 'null'
          items:
            type: string
        groups:
          type:
          - array
          - 'null'
          items:
            type: string
        topics:
          type:
          - array
          - 'null'
          items:
            type: string
        connectors:
          type:
          - array
          - 'null'
          items:
            type: string
          description: For the measure `connector_failures`.
        except:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Groups, topics and connectors to leave out.
        team:
          type:
          - string
          - 'null'
          description: By default, the team whose grant names the group, topic or connector most closely.
        runbook:
          type:
          - string
          - 'null'
          description: An http or https address.
        channels:
          type:
          - array
          - 'null'
          items:
            type: string
          description: All of them by default.
        enabled:
          type:
          - boolean
          - 'null'
          description: True by default.
      additionalProperties: false
      examples:
      - critical: 1800
        duration_seconds: 120
        groups:
        - billing*
        measure: time_lag
        warning: 300
    AlertRulePage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/AlertRule'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    AlertState:
      type: string
      description: |-
        `pending` has not lasted for its rule's duration. `no_data` has fired, and can't be measured now.
        `closed` ended without recovering: its subject or its rule is gone. Known values: `pending`, `firing`, `no_data`, `resolved`, `closed`.
      examples:
      - pending
      x-extensible-enum:
      - pending
      - firing
      - no_data
      - resolved
      - closed
    Allowance:
      type: string
      description: 'On how many of the topics or groups that it can see Weir''s account may do something. Known values: `all`, `some`, `none`, `unknown`.'
      examples:
      - all
      x-extensible-enum:
      - all
      - some
      - none
      - unknown
    AppliedLimit:
      type: object
      description: The limit that holds for a client.
      required:
      - key
      - value
      - entity
      properties:
        key:
          type: string
          examples:
          - producer_byte_rate
        value:
          type: number
          format: double
        entity:
          $ref: '#/components/schemas/QuotaEntity'
          description: The quota that it comes from.
    Apply:
      type: object
      description: How to apply a change.
      properties:
        when:
          oneOf:
          - type: string
            description: 'When to apply: at once, or as soon as the group has no members.'
            enum:
            - now
            - empty
          - type: 'null'
          description: '`now` by default.'
        wait_seconds:
          type:
          - integer
          - 'null'
          format: int64
          description: 'With `when: empty`: how long to wait for that. 900 by default.'
          maximum: 86400
          minimum: 1
        reason:
          type:
          - string
          - 'null'
          description: For the audit.
          maxLength: 1000
      additionalProperties: false
    ApprovalNotification:
      type: object
      description: The body of a webhook that carries approvals, when a change is held.
      required:
      - type
      - url
      - cluster
      - change_id
      - change_kind
      - summary
      - requested_by
      - expires_at
      properties:
        type:
          type: string
          description: Always `approval_requested`.
        url:
          type: string
          description: The whole address of the change's page.
        cluster:
          type: string
        change_id:
          type: string
        change_kind:
          $ref: '#/components/schemas/ChangeKind'
        summary:
          type: string
        requested_by:
          type: string
        reason:
          type:
          - string
          - 'null'
        expires_at:
          type: string
          format: date-time
          description: When it stops waiting.
    Assignment:
      type: object
      description: The partitions of one topic that a member holds.
      required:
      - topic
      - partitions
      properties:
        topic:
          type: string
          examples:
          - orders
        partitions:
          type: array
          items:
            type: integer
            format: int32
    Assignments:
      type: object
      description: The file of kafka-reassign-partitions.
      required:
      - version
      - partitions
      properties:
        version:
          type: integer
          format: int32
        partitions:
          type: array
          items:
            $ref: '#/components/schemas/ReplicaAssignment'
    Attention:
      type: object
      description: 'What `/attention` lists, in sum: groups in trouble, alerts and broken promises as well as health.'
      required:
      - critical_count
      - warning_count
      properties:
        severity:
          oneOf:
          - $ref: '#/components/schemas/Severity'
            description: Of the worst. Null if nothing is a warning or worse.
          - type: 'null'
        title:
          type:
          - string
          - 'null'
          examples:
          - billing has lost unread records
        critical_count:
          type: integer
          format: int64
        warning_count:
          type: integer
          format: int64
    AuditEntry:
      type: object
      description: One attempt to change something.
      required:
      - id
      - at
      - actor
      - action
      - summary
      - outcome
      - topics
      - steps
      - step_count
      properties:
        id:
          type: string
        at:
          type: string
          format: date-time
        actor:
          type: string
          examples:
          - admin
        token:
          type:
          - string
          - 'null'
          description: The name of the API token that the actor used.
        approved_by:
          type:
          - string
          - 'null'
        cluster:
          type:
          - string
          - 'null'
          description: Null for what concerns Weir itself.
        action:
          type: string
          description: |-
            For a change, its kind. Otherwise `sign_in`, `user_change`, `team_change`, `role_change`,
            `token_change`, `cluster_change`, `monitoring_change`, `source_change`, `record_production`,
            `record_export` or `record_unmasking`.
          examples:
          - offset_reset
        summary:
          type: string
          examples:
          - Reset billing to the earliest offsets
        outcome:
          $ref: '#/components/schemas/AuditOutcome'
        detail:
          type:
          - string
          - 'null'
          description: Why it was refused, or how it ended.
        reason:
          type:
          - string
          - 'null'
          description: What the actor gave as the reason.
        change_id:
          type:
          - string
          - 'null'
        group:
          type:
          - string
          - 'null'
        topics:
          type: array
          items:
            type: string
        steps:
          type: array
          items:
            $ref: '#/components/schemas/Step'
          description: With the values before and after. A list gives the first 100.
        step_count:
          type: integer
          format: int64
    AuditEntryPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/AuditEntry'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    AuditOutcome:
      type: string
      description: 'How an attempt ended. `blocked`, `stale` and `forbidden` are refusals, which changed nothing. Known values: `applying`, `applied`, `partial`, `failed`, `unknown`, `held`, `approved`, `rejected`, `scheduled`, `cancelled`, `expired`, `blocked`, `stale`, `forbidden`.'
      examples:
      - applying
      x-extensible-enum:
      - applying
      - applied
      - partial
      - failed
      - unknown
      - held
      - approved
      - rejected
      - scheduled
      - cancelled
      - expired
      - blocked
      - stale
      - forbidden
    AwsSettings:
      type: object
      description: Who Weir is to Amazon MSK. By default, the credentials come from AWS's standard chain on Weir's server.
      properties:
        region:
          type:
          - string
          - 'null'
          description: By default it is in the broker's host name, or else in AWS's own configuration.
        profile:
          type:
          - string
          - 'null'
          description: A profile in AWS's configuration files, in place of the chain.
        role_arn:
          type:
          - string
          - 'null'
          description: A role to assume with those credentials.
        role_session_name:
          type:
          - string
          - 'null'
          description: '`weir` by default.'
        external_id:
          type:
          - string
          - 'null'
        sts_region:
          type:
          - string
          - 'null'
          description: Where the role is assumed, if not in `region`.
      additionalProperties: false
    Backend:
      type: string
      description: 'Where a source''s rows are. Known values: `sqlite`, `clickhouse`.'
      examples:
      - sqlite
      x-extensible-enum:
      - sqlite
      - clickhouse
    Boundary:
      type: object
      description: A record at one end of what can be replayed.
      required:
      - generation
      - partition
      - offset
      properties:
        generation:
          type: integer
          format: int32
        partition:
          type: integer
          format: int32
        offset:
          type: integer
          format: int64
        timestamp:
          type:
          - string
          - 'null'
          format: date-time
    BrokenPromise:
      type: object
      description: Something that a topic's users count on, and that no longer holds.
      required:
      - code
      - severity
      - finding
      - consequence
      - link
      properties:
        code:
          type: string
          description: Stable, for programs.
          examples:
          - min_in_sync_protects_nothing
        severity:
          $ref: '#/components/schemas/Severity'
        topic:
          type:
          - string
          - 'null'
          description: Null for a disk that is filling, which concerns every topic on it.
        broker:
          type:
          - integer
          - 'null'
          format: int32
        finding:
          type: string
          examples:
          - min.insync.replicas is 1, with 3 replicas.
        consequence:
          type: string
          description: Why it matters.
        mend:
          oneOf:
          - $ref: '#/components/schemas/Mend'
          - type: 'null'
        link:
          type: string
          description: The app's page to look at next, without the base path.
    BrokenPromisePage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/BrokenPromise'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Broker:
      type: object
      description: A broker, live or down.
      required:
      - id
      - reachable
      - partitions_led
      - replicas
      - under_replicated_partitions
      - offline_partitions
      - disk_used
      - log_dirs
      properties:
        id:
          type: integer
          format: int32
          examples:
          - 1
        host:
          type:
          - string
          - 'null'
          description: Null for a broker known only from the replicas assigned to it.
          examples:
          - kafka-1
        port:
          type:
          - integer
          - 'null'
          format: int32
        rack:
          type:
          - string
          - 'null'
        reachable:
          type: boolean
          description: Whether it answered Weir in the latest sampling pass.
        reason:
          type:
          - string
          - 'null'
          description: Why it did not.
        partitions_led:
          $ref: '#/components/schemas/Figure'
        replicas:
          $ref: '#/components/schemas/Figure'
        under_replicated_partitions:
          $ref: '#/components/schemas/Figure'
          description: Of the partitions with a replica here, those with a replica out of sync.
        offline_partitions:
          $ref: '#/components/schemas/Figure'
          description: Of the partitions with a replica here, those with no leader.
        disk_used:
          $ref: '#/components/schemas/Figure'
          description: Bytes of Kafka's logs.
        log_dirs:
          type: array
          items:
            $ref: '#/components/schemas/LogDir'
    BrokerDetail:
      allOf:
      - $ref: '#/components/schemas/Broker'
      - type: object
        required:
        - sampled_at
        - notices
        properties:
          sampled_at:
            type: string
            format: date-time
          notices:
            type: array
            items:
              $ref: '#/components/schemas/Notice'
      description: One broker, with the age of what is said about it.
    BrokerMetrics:
      type: object
      description: One broker's load. Rates and shares are over the last one or two minutes.
      required:
      - round_trip_us
      - is_configured
      - bytes_in_per_minute
      - bytes_out_per_minute
      - handler_idle_per_mille
      - network_idle_per_mille
      - gc_per_mille
      - isr_shrinks_per_minute
      - isr_expands_per_minute
      - requests
      - topics
      - notices
      properties:
        round_trip_us:
          $ref: '#/components/schemas/Figure'
          description: How long the broker took to answer Weir's ApiVersions request in the latest sampling pass.
        is_configured:
          type: boolean
          description: Whether the cluster has `broker_metrics` in weir.yaml. Without it, all that follows is unavailable.
        scraped_at:
          type:
          - string
          - 'null'
          format: date-time
        bytes_in_per_minute:
          $ref: '#/components/schemas/Figure'
          description: From and to clients, without replication.
        bytes_out_per_minute:
          $ref: '#/components/schemas/Figure'
        handler_idle_per_mille:
          $ref: '#/components/schemas/Figure'
        network_idle_per_mille:
          $ref: '#/components/schemas/Figure'
        gc_per_mille:
          $ref: '#/components/schemas/Figure'
          description: The share of the time that went to garbage collection.
        isr_shrinks_per_minute:
          $ref: '#/components/schemas/Figure'
        isr_expands_per_minute:
          $ref: '#/components/schemas/Figure'
        requests:
          type: array
          items:
            $ref: '#/components/schemas/RequestLatency'
          description: The types of request that it has lately had.
        topics:
          type: array
          items:
            $ref: '#/components/schemas/TopicTraffic'
          description: The 10 topics with the most traffic on it, of those that the caller may see.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    BrokerPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Broker'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    BrokerShare:
      type: object
      description: What a broker holds, before and after. Leaders are the preferred ones.
      required:
      - broker
      - replicas_before
      - replicas_after
      - leaders_before
      - leaders_after
      - bytes_before
      - bytes_after
      properties:
        broker:
          type: integer
          format: int32
        rack:
          type:
          - string
          - 'null'
        replicas_before:
          type: integer
          format: int64
        replicas_after:
          type: integer
          format: int64
        leaders_before:
          type: integer
          format: int64
        leaders_after:
          type: integer
          format: int64
        bytes_before:
          type: integer
          format: int64
        bytes_after:
          type: integer
          format: int64
    Capability:
      type: object
      description: One thing that a user may expect, and whether this cluster has it.
      required:
      - name
      - title
      properties:
        name:
          $ref: '#/components/schemas/CapabilityName'
        title:
          type: string
          examples:
          - Delete one record
        available:
          type:
          - boolean
          - 'null'
          description: Null when no broker could be asked.
        reason:
          type:
          - string
          - 'null'
          description: Why not. A route that refuses it gives the same words.
    CapabilityName:
      type: string
      description: |-
        The first five are things that queue brokers do and Kafka does not. The rest depend on the
        brokers' version, and on what a managed service offers. Known values: `move_record`, `copy_record`, `retry_record`, `delete_record`, `broker_selector`, `quorum`, `consumer_protocol_groups`, `share_groups`, `share_group_lag`, `share_group_offsets`, `transactions`, `streams_groups`, `disk_capacity`, `fenced_brokers`, `sizes`, `settings`, `setting_changes`, `topic_changes`, `truncation`, `producing`, `group_changes`, `acls`, `quotas`, `scram_credentials`, `reassignments`, `hanging_transactions`.
      examples:
      - move_record
      x-extensible-enum:
      - move_record
      - copy_record
      - retry_record
      - delete_record
      - broker_selector
      - quorum
      - consumer_protocol_groups
      - share_groups
      - share_group_lag
      - share_group_offsets
      - transactions
      - streams_groups
      - disk_capacity
      - fenced_brokers
      - sizes
      - settings
      - setting_changes
      - topic_changes
      - truncation
      - producing
      - group_changes
      - acls
      - quotas
      - scram_credentials
      - reassignments
      - hanging_transactions
    CapabilityPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Capability'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Change:
      type: object
      description: A change to a cluster, from its preview to its outcome.
      required:
      - id
      - cluster
      - kind
      - state
      - summary
      - topics
      - blockers
      - notices
      - effects
      - preview
      - steps
      - can_schedule
      - needs_approval
      - waits
      - created_by
      - created_at
      properties:
        id:
          type: string
          examples:
          - 019b5422-7c1e-7a30-b1f4-3c5d9e2a6f10
        cluster:
          type: string
          examples:
          - production
        kind:
          $ref: '#/components/schemas/ChangeKind'
        state:
          $ref: '#/components/schemas/ChangeState'
        summary:
          type: string
          examples:
          - Reset billing to the earliest offsets
        group:
          type:
          - string
          - 'null'
        topics:
          type: array
          items:
            type: string
        blockers:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          description: Why it can't be applied now.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          description: What else to know before applying it.
        effects:
          type: array
          items:
            $ref: '#/components/schemas/Effect'
          description: What it does, for the cluster's policy.
        preview:
          $ref: '#/components/schemas/Preview'
          description: The figures that are, or were, confirmed. Empty in lists.
        as_applied:
          oneOf:
          - $ref: '#/components/schemas/Preview'
            description: The figures when it was sent, if they had moved since the preview.
          - type: 'null'
        steps:
          type: array
          items:
            $ref: '#/components/schemas/Step'
          description: Empty in lists.
        confirmation:
          type:
          - string
          - 'null'
          description: What a person confirms by holding a button. Null for a change that destroys nothing.
          examples:
          - Reset 6 partitions
        can_schedule:
          type: boolean
          description: 'Whether `{"when": "empty"}` would be accepted.'
        needs_approval:
          type: boolean
          description: Whether an apply is held until another person approves it.
        apply_refusal:
          type:
          - string
          - 'null'
          description: Why the caller may not apply or cancel it. Null if they may.
        approval_refusal:
          type:
          - string
          - 'null'
          description: Why the caller may not approve or reject it. Null if they may.
        waits:
          type: boolean
          description: Whether the apply that was asked for waits for the group to be empty.
        approved_by:
          type:
          - string
          - 'null'
        status:
          type:
          - string
          - 'null'
          description: 'In words: what it waits for, or how it ended.'
        progress:
          oneOf:
          - $ref: '#/components/schemas/JobProgress'
            description: How far it has come, for a change that copies records.
          - type: 'null'
        undoes:
          type:
          - string
          - 'null'
          description: The change that this one undoes.
        undone_by:
          type:
          - string
          - 'null'
          description: The last change that undid this one, wholly or in part.
        request:
          oneOf:
          - $ref: '#/components/schemas/ChangeRequest'
            description: What previews it anew. Null in lists, and for an undo, a file, a password or a search's criteria.
          - type: 'null'
        created_by:
          type: string
        created_at:
          type: string
          format: date-time
        expires_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When the preview runs out, or a held or scheduled change stops waiting.
        applied_by:
          type:
          - string
          - 'null'
        reason:
          type:
          - string
          - 'null'
        ended_at:
          type:
          - string
          - 'null'
          format: date-time
    ChangeKind:
      type: string
      description: 'What a change does. Known values: `offset_reset`, `record_skip`, `purge`, `member_removal`, `offset_deletion`, `group_deletion`, `config_change`, `truncation`, `topic_creation`, `partition_addition`, `topic_deletion`, `republication`, `acl_change`, `transaction_abort`, `hanging_transaction_abort`, `reassignment`, `reassignment_change`, `leader_election`, `broker_removal`, `broker_config_change`, `group_config_change`, `credential_change`, `quota_change`, `source_deletion`, `source_limit_change`, `connector_creation`, `connector_config_change`, `connector_state_change`, `connector_restart`, `connector_offset_change`, `connector_deletion`, `schema_registration`, `compatibility_change`, `schema_deletion`.'
      examples:
      - offset_reset
      x-extensible-enum:
      - offset_reset
      - record_skip
      - purge
      - member_removal
      - offset_deletion
      - group_deletion
      - config_change
      - truncation
      - topic_creation
      - partition_addition
      - topic_deletion
      - republication
      - acl_change
      - transaction_abort
      - hanging_transaction_abort
      - reassignment
      - reassignment_change
      - leader_election
      - broker_removal
      - broker_config_change
      - group_config_change
      - credential_change
      - quota_change
      - source_deletion
      - source_limit_change
      - connector_creation
      - connector_config_change
      - connector_state_change
      - connector_restart
      - connector_offset_change
      - connector_deletion
      - schema_registration
      - compatibility_change
      - schema_deletion
    ChangePage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Change'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    ChangeRequest:
      type: object
      description: A POST that previews a change.
      required:
      - path
      - body
      properties:
        path:
          type: string
          description: It follows `/api/v1/clusters/{cluster}`.
          examples:
          - /groups/billing/offset-resets
        body:
          type: string
          description: JSON, as text.
    ChangeState:
      type: string
      description: |-
        Where a change stands. `partial` means that some steps were made and some were not; `unknown`, that
        reading Kafka afterwards did not show which. Known values: `previewed`, `held`, `scheduled`, `applying`, `applied`, `partial`, `failed`, `unknown`, `rejected`, `cancelled`, `expired`.
      examples:
      - previewed
      x-extensible-enum:
      - previewed
      - held
      - scheduled
      - applying
      - applied
      - partial
      - failed
      - unknown
      - rejected
      - cancelled
      - expired
    Channel:
      type: object
      description: A channel, without its secrets.
      required:
      - name
      - type
      - origin
      - host
      - has_secret
      - carries
      - waiting
      - version
      properties:
        name:
          type: string
          examples:
          - on-call
        type:
          $ref: '#/components/schemas/ChannelType'
        origin:
          $ref: '#/components/schemas/Origin'
        host:
          type: string
          description: The start of its address.
          examples:
          - https://hooks.example.org
        has_secret:
          type: boolean
        email:
          oneOf:
          - $ref: '#/components/schemas/EmailSettings'
          - type: 'null'
        carries:
          type: array
          items:
            $ref: '#/components/schemas/ChannelContent'
          description: Empty for a heartbeat.
        waiting:
          type: integer
          format: int64
          description: Notifications that it has not taken yet.
        failure:
          type:
          - string
          - 'null'
          description: Why the last attempt failed. Null if it did not.
        attempted_at:
          type:
          - string
          - 'null'
          format: date-time
        version:
          type: string
          description: For `If-Match`.
    ChannelContent:
      type: string
      description: 'What a channel is sent. `approvals` tells of each change that is held for a second person. Known values: `alerts`, `approvals`.'
      examples:
      - alerts
      x-extensible-enum:
      - alerts
      - approvals
    ChannelDefinition:
      type: object
      description: Neither the address nor the secret is ever shown again. Leave both out to keep them.
      required:
      - type
      properties:
        type:
          $ref: '#/components/schemas/ChannelType'
        url:
          type:
          - string
          - 'null'
          format: password
          description: For email, `smtp://HOST` with STARTTLS or `smtps://HOST`. PagerDuty needs one only outside its US region.
        secret:
          type:
          - string
          - 'null'
          format: password
          description: |-
            A webhook is signed with it. Alertmanager and a heartbeat get it as a bearer token. For PagerDuty it is the
            integration key, and for email the password.
        email:
          oneOf:
          - $ref: '#/components/schemas/EmailSettings'
            description: For email. Left out, it stays as it is.
          - type: 'null'
        carries:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ChannelContent'
          description: For a webhook, Slack, Teams or email. Left out, it stays as it is, which at first is `alerts` alone.
      additionalProperties: false
      examples:
      - secret: a-long-random-text
        type: webhook
        url: https://hooks.example.org/weir
    ChannelPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Channel'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    ChannelTest:
      type: object
      description: What became of a test message.
      required:
      - delivered
      - detail
      properties:
        delivered:
          type: boolean
        detail:
          type: string
          examples:
          - It answered 200 OK.
    ChannelType:
      type: string
      description: 'A `heartbeat` gets no alerts. It is called every minute while alerts are being evaluated and delivered. Known values: `webhook`, `slack`, `alertmanager`, `heartbeat`, `pagerduty`, `email`, `teams`.'
      examples:
      - webhook
      x-extensible-enum:
      - webhook
      - slack
      - alertmanager
      - heartbeat
      - pagerduty
      - email
      - teams
    Circumstances:
      type: object
      description: What surrounds a group's trouble. It is evidence, and does not say what the cause is.
      required:
      - began_at
      - observations
      properties:
        began_at:
          type: string
          format: date-time
          description: When the trouble began, as far as Weir saw.
        events:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/TimelineEvent'
          description: Up to five entries of its timeline from the half hour before, newest first. Null if they could not be read.
        observations:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          description: The quotas that apply to its clients, and where its lag sits.
    Cluster:
      type: object
      description: A Kafka cluster that Weir watches.
      required:
      - name
      - bootstrap
      - health
      - attention
      - policy
      - broker_count
      - reachable_broker_count
      - topic_count
      - partition_count
      - group_count
      - size
      - sample_interval_ms
      properties:
        name:
          type: string
          description: Its name in paths.
          examples:
          - production
        bootstrap:
          type: array
          items:
            type: string
            examples:
            - - kafka-1:9092
        kafka_id:
          type:
          - string
          - 'null'
          description: Kafka's own id for the cluster.
        health:
          $ref: '#/components/schemas/Health'
          description: Of its brokers and partitions.
        attention:
          $ref: '#/components/schemas/Attention'
        policy:
          $ref: '#/components/schemas/Policy'
        broker_count:
          $ref: '#/components/schemas/Figure'
        reachable_broker_count:
          $ref: '#/components/schemas/Figure'
        topic_count:
          $ref: '#/components/schemas/Figure'
          description: Internal topics are not counted, here or in `partition_count`.
        partition_count:
          $ref: '#/components/schemas/Figure'
        group_count:
          $ref: '#/components/schemas/Figure'
        size:
          $ref: '#/components/schemas/Figure'
          description: Bytes on all brokers' disks.
        sample_interval_ms:
          type: integer
          format: int64
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null until Kafka has answered once.
    ClusterPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Cluster'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    ClusterRegistration:
      type: object
      description: A cluster to register, or to test.
      required:
      - name
      properties:
        name:
          type: string
          description: Up to 64 letters, digits, dots, hyphens and underscores. A test takes this cluster's stored secrets.
          examples:
          - production
        connection:
          oneOf:
          - $ref: '#/components/schemas/Connection'
            description: For a test, leave it out to try the connection in use.
          - type: 'null'
      additionalProperties: false
    CommonValue:
      type: object
      description: A value, and how many records of the sample have it.
      required:
      - json
      - count
      properties:
        json:
          type: string
          examples:
          - '"paid"'
        count:
          type: integer
          format: int64
    Compatibility:
      type: object
      description: The level that holds for a subject.
      required:
      - level
      - inherited
      properties:
        level:
          $ref: '#/components/schemas/CompatibilityLevel'
        inherited:
          type: boolean
          description: True if it is the registry's global level, and false if it is the subject's own.
    CompatibilityChange:
      type: object
      description: Give `level` or `inherit`.
      properties:
        level:
          oneOf:
          - $ref: '#/components/schemas/CompatibilityLevel'
          - type: 'null'
        inherit:
          type:
          - boolean
          - 'null'
          description: True removes a subject's own level, so that the registry's global one holds.
      additionalProperties: false
      examples:
      - level: full
    CompatibilityLevel:
      type: string
      description: |-
        What a subject requires of a new version. `backward` means that it can read records of the version before, and
        `forward` that the version before can read its records. `full` is both. A transitive level holds against
        every earlier version. Known values: `none`, `backward`, `backward_transitive`, `forward`, `forward_transitive`, `full`, `full_transitive`.
      examples:
      - none
      x-extensible-enum:
      - none
      - backward
      - backward_transitive
      - forward
      - forward_transitive
      - full
      - full_transitive
    CompatibilityPreview:
      type: object
      description: A change to the level of a subject, or of the whole registry.
      required:
      - before
      - after
      - groups
      properties:
        subject:
          type:
          - string
          - 'null'
          description: Null for the registry's global level.
        before:
          $ref: '#/components/schemas/Compatibility'
        after:
          $ref: '#/components/schemas/Compatibility'
        groups:
          type: array
          items:
            type: string
          description: The groups that read the subject's topic, and that the caller may see.
    Concern:
      type: object
      description: One thing that needs attention.
      required:
      - code
      - severity
      - title
      - detail
      - link
      properties:
        code:
          type: string
          description: |-
            A health reason's code, a group's status, a broken promise's code, `records_lost`, `alert`,
            `connector_failed`, `connect_unreachable`, `alerts_not_evaluated` or `channel_failing`.
          examples:
          - stalled
        severity:
          $ref: '#/components/schemas/Severity'
        title:
          type: string
          examples:
          - billing is stalled
        detail:
          type: string
        link:
          type: string
          description: The app's page for it, without the base path.
    ConcernPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Concern'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    ConfigChange:
      type: object
      description: Overrides to set and to remove. All are applied or none, and others stay as they are.
      properties:
        set:
          type:
          - object
          - 'null'
          additionalProperties:
            type: string
          propertyNames:
            type: string
        remove:
          type:
          - array
          - 'null'
          items:
            type: string
      additionalProperties: false
      examples:
      - set:
          retention.ms: '86400000'
    ConfigPreview:
      type: object
      description: What happens to a topic's settings.
      required:
      - settings
      - groups
      properties:
        settings:
          type: array
          items:
            $ref: '#/components/schemas/SettingChange'
        forecast:
          oneOf:
          - $ref: '#/components/schemas/Forecast'
            description: What the topic would keep, and what that does to its disks. Set while a change of retention waits.
          - type: 'null'
        deleted:
          type:
          - integer
          - 'null'
          format: int64
          description: The offsets that are past the new limits already. Null if that does not apply, or is not known.
        groups:
          type: array
          items:
            $ref: '#/components/schemas/GroupLoss'
          description: The groups that can lose records which they have not read.
    ConnectCluster:
      type: object
      description: A Kafka Connect cluster.
      required:
      - name
      - connector_count
      - failed_connector_count
      - notices
      properties:
        name:
          type: string
          examples:
          - pipelines
        reachable:
          type:
          - boolean
          - 'null'
          description: Null until the first poll has ended.
        error:
          type:
          - string
          - 'null'
          description: Why the last poll failed.
        worker_version:
          type:
          - string
          - 'null'
          description: The version of Kafka Connect that its worker runs.
        connector_count:
          $ref: '#/components/schemas/Figure'
          description: The connectors that the caller may see.
        failed_connector_count:
          $ref: '#/components/schemas/Figure'
          description: Those of them that have failed, or have a failed task.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When it last answered.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    ConnectClusterPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/ConnectCluster'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    ConnectSettings:
      type: object
      description: The REST API of a Kafka Connect cluster.
      required:
      - url
      properties:
        url:
          type: string
          examples:
          - https://connect.example.org:8083
        username:
          type:
          - string
          - 'null'
          description: Without it, the password is sent as a bearer token. With `token_url`, it is the OAuth client's id.
        password:
          type:
          - string
          - 'null'
          format: password
          description: Left out, the stored one is kept, unless it would then go somewhere new. Empty, it is dropped.
        token_url:
          type:
          - string
          - 'null'
          description: Where the username and password are exchanged for a bearer token, as OAuth client credentials.
        scope:
          type:
          - string
          - 'null'
          description: The scope that is asked for at `token_url`.
        extensions:
          type:
          - object
          - 'null'
          description: Confluent Cloud's `logicalCluster` and `identityPoolId`, which are sent beside a token.
          additionalProperties:
            type: string
          propertyNames:
            type: string
        truststore:
          oneOf:
          - $ref: '#/components/schemas/KeyFile'
            description: Whom to trust, besides the system's authorities.
          - type: 'null'
        keystore:
          oneOf:
          - $ref: '#/components/schemas/KeyFile'
            description: 'For mutual TLS: Weir''s own certificate, with its key unless `key` has that.'
          - type: 'null'
        key:
          oneOf:
          - $ref: '#/components/schemas/KeyFile'
            description: A PEM key by itself.
          - type: 'null'
        key_password:
          type:
          - string
          - 'null'
          format: password
          description: If it differs from the keystore's.
      additionalProperties: false
    Connection:
      type: object
      description: How to reach a cluster. Fields win over properties. An answer has no secrets, and sending it back keeps them.
      properties:
        bootstrap:
          type:
          - array
          - 'null'
          items:
            type: string
        properties:
          type:
          - string
          - 'null'
          description: The text of a client.properties, in the style of Java or of librdkafka.
        properties_file:
          type:
          - string
          - 'null'
          description: The path of one on Weir's server. Its certificates and its login are read again when it changes.
        tls:
          oneOf:
          - $ref: '#/components/schemas/TlsSettings'
            description: Even an empty object turns TLS on.
          - type: 'null'
        sasl:
          oneOf:
          - $ref: '#/components/schemas/SaslSettings'
          - type: 'null'
        schema_registry:
          oneOf:
          - $ref: '#/components/schemas/RegistrySettings'
          - type: 'null'
      additionalProperties: false
      examples:
      - bootstrap:
        - kafka-1:9092
    ConnectionTest:
      type: object
      description: How far Weir gets with a connection.
      required:
      - passed
      - steps
      - features
      - notices
      properties:
        passed:
          type: boolean
        steps:
          type: array
          items:
            $ref: '#/components/schemas/TestStep'
        kafka_id:
          type:
          - string
          - 'null'
        principal:
          type:
          - string
          - 'null'
          description: Who Kafka takes Weir for, unless the brokers map names.
        features:
          type: array
          items:
            $ref: '#/components/schemas/FeatureAccess'
          description: Empty unless the login passed.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Connector:
      type: object
      description: A connector, as lists show it.
      required:
      - connect
      - name
      - type
      - class
      - state
      - status
      - topics
      - topic_count
      properties:
        connect:
          type: string
          description: The name of its Connect cluster.
          examples:
          - pipelines
        name:
          type: string
          examples:
          - orders-to-warehouse
        type:
          $ref: '#/components/schemas/ConnectorType'
        class:
          type: string
          description: Its `connector.class`.
        state:
          $ref: '#/components/schemas/ConnectorState'
          description: The state of the connector itself. Go by `status`, which also covers its tasks.
        status:
          $ref: '#/components/schemas/ConnectorStatus'
        task_count:
          type:
          - integer
          - 'null'
          format: int32
          description: Null while its Connect cluster does not answer.
        failed_tasks:
          type:
          - integer
          - 'null'
          format: int32
          description: Null while its Connect cluster does not answer.
        cause:
          type:
          - string
          - 'null'
          description: The root cause of its failure, or else of its first failed task's.
        topics:
          type: array
          items:
            type: string
          description: |-
            The topics that it reads or writes, as far as its configuration tells and the caller may see them.
            A list gives the first 20.
        topic_count:
          type: integer
          format: int32
          description: How many such topics there are.
        dead_letter_topic:
          type:
          - string
          - 'null'
          description: Where a sink puts the records that it can't process.
        group:
          type:
          - string
          - 'null'
          description: A sink's consumer group, if the caller may see it.
        lag:
          oneOf:
          - $ref: '#/components/schemas/Figure'
            description: The lag of a sink's group. Null for a source.
          - type: 'null'
        group_status:
          oneOf:
          - $ref: '#/components/schemas/GroupStatus'
          - type: 'null'
    ConnectorConfigChange:
      type: object
      description: |-
        Give either the whole `config`, or `set` and `remove`. A secret that is left as it is shown is kept, unless a
        setting changes that decides where it is sent.
      properties:
        config:
          type:
          - object
          - 'null'
          additionalProperties:
            type: string
          propertyNames:
            type: string
        set:
          type:
          - object
          - 'null'
          additionalProperties:
            type: string
          propertyNames:
            type: string
        remove:
          type:
          - array
          - 'null'
          items:
            type: string
        version:
          type:
          - string
          - 'null'
          description: The `version` of the configuration that was edited. If that has changed since, the request is refused.
      additionalProperties: false
      examples:
      - set:
          tasks.max: '2'
    ConnectorConfiguration:
      type: object
      description: A connector's configuration, for comparing it with a file.
      required:
      - name
      - config
      - state
      properties:
        name:
          type: string
        config:
          type: object
          description: Each secret is replaced by `•••`.
          additionalProperties:
            type: string
          propertyNames:
            type: string
        state:
          $ref: '#/components/schemas/ConnectorState'
    ConnectorConfigurationPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/ConnectorConfiguration'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    ConnectorCreation:
      type: object
      description: A new connector.
      required:
      - name
      - config
      properties:
        name:
          type: string
        config:
          type: object
          additionalProperties:
            type: string
          propertyNames:
            type: string
        state:
          oneOf:
          - $ref: '#/components/schemas/TargetState'
            description: '`running` by default. The others need Connect 3.7.'
          - type: 'null'
      additionalProperties: false
      examples:
      - config:
          connector.class: FileStreamSink
          file: /data/orders.txt
          topics: orders
        name: orders-to-file
    ConnectorDetail:
      allOf:
      - $ref: '#/components/schemas/Connector'
      - type: object
        required:
        - tasks
        - config
        - version
        - notices
        properties:
          worker:
            type:
            - string
            - 'null'
            description: The worker that runs the connector itself.
          trace:
            type:
            - string
            - 'null'
            description: The stack trace, if the connector itself has failed.
          tasks:
            type: array
            items:
              $ref: '#/components/schemas/ConnectorTask'
            description: Failed tasks come first.
          config:
            type: object
            description: Each secret is replaced by `•••`. A value that is sent back as it is here keeps its secret.
            additionalProperties:
              type: string
            propertyNames:
              type: string
          version:
            type: string
            description: Identifies this configuration, for a change's `version`.
          mirror:
            oneOf:
            - $ref: '#/components/schemas/Mirror'
              description: Only for a MirrorSourceConnector.
            - type: 'null'
          notices:
            type: array
            items:
              $ref: '#/components/schemas/Notice'
      description: A connector, as its Connect cluster reports it now.
    ConnectorDraft:
      type: object
      description: A configuration for the worker to check. A plugin may connect to the systems that it names.
      required:
      - name
      - config
      properties:
        name:
          type: string
          description: The connector's name, or empty if it has none yet. If it exists, values with `•••` stand for its present secrets.
        config:
          type: object
          description: It needs at least `connector.class`.
          additionalProperties:
            type: string
          propertyNames:
            type: string
      additionalProperties: false
      examples:
      - config:
          connector.class: FileStreamSink
        name: orders-to-file
    ConnectorOffset:
      type: object
      description: How far a connector has got in one partition. What a source calls a partition is up to its plugin.
      required:
      - partition
      - offset
      properties:
        partition:
          type: string
          description: JSON, as text.
          examples:
          - '{"filename":"orders.txt"}'
        offset:
          type: string
          description: JSON, as text.
          examples:
          - '{"position":14}'
        kafka:
          oneOf:
          - $ref: '#/components/schemas/TopicOffset'
            description: For a sink, the same in Kafka's terms.
          - type: 'null'
    ConnectorOffsetChange:
      type: object
      description: Give one of the fields. The connector must be stopped.
      properties:
        reset:
          type:
          - boolean
          - 'null'
          description: True removes all of its offsets, so that it starts as a new connector would.
        to:
          oneOf:
          - $ref: '#/components/schemas/Target'
            description: For a sink, moves every partition of its topics. The types `group` and `offsets` are not taken.
          - type: 'null'
        offsets:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ConnectorOffsetInput'
          description: Changes these partitions, and leaves the others alone.
      additionalProperties: false
      examples:
      - reset: true
    ConnectorOffsetInput:
      type: object
      description: A partition and its new offset, in the form in which the connector's offsets are listed.
      required:
      - partition
      properties:
        partition:
          type: string
          description: JSON, as text.
          examples:
          - '{"filename":"orders.txt"}'
        offset:
          type:
          - string
          - 'null'
          description: JSON, as text. Null removes the partition's offset.
          examples:
          - '{"position":0}'
      additionalProperties: false
    ConnectorOffsetPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/ConnectorOffset'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    ConnectorPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Connector'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    ConnectorPlugin:
      type: object
      description: A connector class that a Connect cluster has installed.
      required:
      - class
      - type
      properties:
        class:
          type: string
          examples:
          - org.apache.kafka.connect.file.FileStreamSinkConnector
        type:
          $ref: '#/components/schemas/ConnectorType'
        version:
          type:
          - string
          - 'null'
    ConnectorPluginPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/ConnectorPlugin'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    ConnectorPreview:
      type: object
      description: What a change to a connector concerns. The change's steps are its difference, and its notices say what follows.
      required:
      - connect
      - connector
      - type
      - class
      - config
      - errors
      - partitions
      properties:
        connect:
          type: string
        connector:
          type: string
        type:
          $ref: '#/components/schemas/ConnectorType'
        class:
          type: string
        config:
          type: object
          description: |-
            For a creation or an edit, the whole configuration afterwards. For a deletion, the one that is deleted. Each
            secret is replaced by `•••`.
          additionalProperties:
            type: string
          propertyNames:
            type: string
        errors:
          type: object
          description: What is wrong with the configuration, by setting.
          additionalProperties:
            type: array
            items:
              type: string
          propertyNames:
            type: string
        partitions:
          type: array
          items:
            $ref: '#/components/schemas/SinkOffsetMove'
          description: For a change to a sink's offsets, its partitions.
        repeated:
          oneOf:
          - $ref: '#/components/schemas/Figure'
            description: For a change to a sink's offsets, the offsets that it will write again.
          - type: 'null'
        skipped:
          oneOf:
          - $ref: '#/components/schemas/Figure'
            description: For a change to a sink's offsets, the offsets that it will never write.
          - type: 'null'
    ConnectorRestart:
      type: object
      description: 'By default it restarts whatever has failed: the connector itself, and its tasks.'
      properties:
        all:
          type:
          - boolean
          - 'null'
          description: True restarts the connector and all of its tasks, failed or not.
      additionalProperties: false
    ConnectorSetting:
      type: object
      description: One setting of a plugin.
      required:
      - name
      - label
      - type
      - importance
      - required
      - documentation
      - recommended
      - visible
      - secret
      - errors
      properties:
        name:
          type: string
          examples:
          - tasks.max
        label:
          type: string
        type:
          type: string
          description: |-
            Connect's type in lower case: `string`, `int`, `short`, `long`, `double`, `boolean`, `list`, `class` or
            `password`.
        group:
          type:
          - string
          - 'null'
        importance:
          $ref: '#/components/schemas/SettingImportance'
        required:
          type: boolean
        default:
          type:
          - string
          - 'null'
        documentation:
          type: string
        recommended:
          type: array
          items:
            type: string
          description: The values that the plugin suggests.
        visible:
          type: boolean
          description: False if the plugin says that it does not apply with the other values.
        secret:
          type: boolean
          description: Its whole value is a secret.
        errors:
          type: array
          items:
            type: string
    ConnectorState:
      type: string
      description: 'The state of a connector or a task, as Connect reports it. It is `unknown` while Connect does not answer. Known values: `running`, `paused`, `stopped`, `restarting`, `unassigned`, `failed`, `unknown`.'
      examples:
      - running
      x-extensible-enum:
      - running
      - paused
      - stopped
      - restarting
      - unassigned
      - failed
      - unknown
    ConnectorStateChange:
      type: object
      description: Pauses, resumes or stops a connector.
      required:
      - to
      properties:
        to:
          type: string
          description: The state that a connector is asked to be in. A paused connector keeps its tasks, and a stopped one has none.
          enum:
          - running
          - paused
          - stopped
      additionalProperties: false
    ConnectorStatus:
      type: string
      description: |-
        How a connector and its tasks are doing together, from best to worst. Connect calls a connector running
        even if all of its tasks have failed. Here, `running` means that it has tasks and that all of them run.
        `starting` means that it or one of its tasks is unassigned, is restarting or has not resumed yet. Known values: `running`, `paused`, `stopped`, `starting`, `no_tasks`, `unknown`, `tasks_failed`, `failed`.
      examples:
      - running
      x-extensible-enum:
      - running
      - paused
      - stopped
      - starting
      - no_tasks
      - unknown
      - tasks_failed
      - failed
    ConnectorTask:
      type: object
      description: One of a connector's tasks.
      required:
      - id
      - state
      properties:
        id:
          type: integer
          format: int32
        state:
          $ref: '#/components/schemas/ConnectorState'
        worker:
          type:
          - string
          - 'null'
        cause:
          type:
          - string
          - 'null'
          description: For a failed task, the innermost exception of its trace.
          examples:
          - 'JsonParseException: Unrecognized token ''not'''
        trace:
          type:
          - string
          - 'null'
    ConnectorType:
      type: string
      description: 'A source writes to Kafka, and a sink reads from it. Known values: `source`, `sink`, `unknown`.'
      examples:
      - source
      x-extensible-enum:
      - source
      - sink
      - unknown
    ConnectorValidation:
      type: object
      description: The plugin's definition of its settings, with what is wrong with each in a draft.
      required:
      - error_count
      - settings
      - notices
      properties:
        error_count:
          type: integer
          format: int32
          description: How many settings have errors.
        settings:
          type: array
          items:
            $ref: '#/components/schemas/ConnectorSetting'
          description: In the plugin's own order, group by group. The connector's name is not among them.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          description: What is wrong with the draft as a whole.
    Consumer:
      allOf:
      - $ref: '#/components/schemas/PartitionLag'
      - type: object
        required:
        - group
        properties:
          group:
            type: string
            examples:
            - billing
      description: One group on one partition of a topic.
    ConsumerPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Consumer'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    CopyingSkip:
      type: object
      description: A record to skip, once it and all that are skipped with it have been copied.
      required:
      - topic
      - partition
      - offset
      - copy_to
      properties:
        topic:
          type: string
          examples:
          - orders
        partition:
          type: integer
          format: int32
          minimum: 0
        offset:
          type: integer
          format: int64
          examples:
          - 4711
          minimum: 0
        copy_to:
          type: string
          description: The topic for the copies. It must exist.
          examples:
          - orders.skipped
        expose:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Fields that are masked here and not in that topic, whose exposure an administrator accepts.
      additionalProperties: false
    CountChart:
      type: object
      description: The counts of all groups over time. Count `n` is for the span that begins at `start + n × bucket_ms`.
      required:
      - start
      - series
      properties:
        start:
          type: string
          format: date-time
        series:
          type: array
          items:
            $ref: '#/components/schemas/CountSeries'
          description: One for each of the six commonest combinations of the other entries of `by`, and then one for the rest.
    CountEvent:
      type: object
      description: One line of a stream of counts. Each replaces the one before.
      required:
      - type
      properties:
        type:
          $ref: '#/components/schemas/StreamEventType'
          description: '`progress`, and at last `end` or `error`.'
        counts:
          oneOf:
          - $ref: '#/components/schemas/CountPage'
            description: The first page of the counts so far. Only that of `end` can have a cursor.
          - type: 'null'
        error:
          oneOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
    CountPage:
      type: object
      description: One page of groups, under 1 MiB, with what holds for all of them.
      required:
      - items
      - notices
      - by
      - measures
      - matches
      - complete
      - covered
      - scan
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/CountedGroup'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same question, for the next page of the same counts.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many groups there are on all pages.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
        by:
          type: array
          items:
            $ref: '#/components/schemas/FieldPath'
          description: What each of a group's `values` is of.
        measures:
          type: array
          items:
            type: string
          description: What each of a group's `measures` is.
        bucket_ms:
          type:
          - integer
          - 'null'
          format: int64
          description: 'With `by=timestamp`: the length of each span. Spans are counted from 1970 in UTC.'
        matches:
          type: integer
          format: int64
          description: How many records were counted. One with a list can be in several groups.
        complete:
          type: boolean
          description: False while the scan runs, if it ended early, and if it missed a record that may match.
        other:
          oneOf:
          - $ref: '#/components/schemas/OtherGroups'
            description: Set if there were too many groups, so that only the heaviest are given.
          - type: 'null'
        chart:
          oneOf:
          - $ref: '#/components/schemas/CountChart'
            description: With `by=timestamp`, unless there are more than 500 spans.
          - type: 'null'
        covered:
          type: array
          items:
            $ref: '#/components/schemas/CoveredOffsets'
          description: 'Unless it is complete: the offsets of a topic that were counted. It has up to 1,000 ranges.'
        scan:
          $ref: '#/components/schemas/ScanProgress'
          description: For a source, the offsets are its rows.
    CountSeries:
      type: object
      description: Counts over time.
      required:
      - counts
      properties:
        values:
          type:
          - array
          - 'null'
          items:
            type:
            - string
            - 'null'
          description: As in a group, without the time. Null for the rest.
        counts:
          type: array
          items:
            type: integer
            format: int64
    CountedGroup:
      type: object
      description: The records that have the same values.
      required:
      - values
      - count
      - error
      - measures
      properties:
        values:
          type: array
          items:
            type:
            - string
            - 'null'
            examples:
            - - '"paid"'
          description: |-
            JSON text for each entry of `by`, or null where the records lack it. A value of more than 1 KiB is cut, and
            ends in `…`. Bytes that are not text are `{"base64": …}`.
        count:
          type: integer
          format: int64
        error:
          type: integer
          format: int64
          description: The true count is higher by up to this. It is 0 unless there were too many groups.
        measures:
          type: array
          items:
            $ref: '#/components/schemas/Measurement'
    CoveredOffsets:
      type: object
      description: A partition's offsets from `first` to `last`, both included.
      required:
      - partition
      - first
      - last
      properties:
        partition:
          type: integer
          format: int32
        first:
          type: integer
          format: int64
        last:
          type: integer
          format: int64
    CredentialChange:
      type: object
      description: Creates a user, changes a password, or deletes a user.
      required:
      - user
      properties:
        user:
          type: string
          description: Without `User:`.
        mechanism:
          oneOf:
          - type: string
            description: How a password is kept and proved.
            enum:
            - SCRAM-SHA-256
            - SCRAM-SHA-512
          - type: 'null'
          description: By default, those that the user has, and for a new user SCRAM-SHA-512.
        password:
          type:
          - string
          - 'null'
          format: password
          description: Give this or `delete`.
        delete:
          type:
          - boolean
          - 'null'
      additionalProperties: false
    Cut:
      type: object
      description: Each type takes its namesake.
      required:
      - type
      properties:
        type:
          type: string
          description: How a truncation says where to cut.
          enum:
          - time
          - offsets
        time:
          type:
          - string
          - 'null'
          format: date-time
          description: Each partition then starts at its first record stamped at or after it.
        offsets:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/PartitionOffset'
          description: The first offset to keep, for each partition to cut.
      additionalProperties: false
    DeadLetter:
      type: object
      description: Where a dead letter came from, and why. Its headers say so, and anyone may have written those.
      required:
      - writer
      - topic
      properties:
        writer:
          $ref: '#/components/schemas/DeadLetterWriter'
        topic:
          type: string
        partition:
          type:
          - integer
          - 'null'
          format: int32
        offset:
          type:
          - integer
          - 'null'
          format: int64
        consumer:
          type:
          - string
          - 'null'
          description: The connector or the group that failed on it.
        cause:
          type:
          - string
          - 'null'
          description: The first line of the innermost exception.
    DeadLetterGroup:
      type: object
      description: The dead letters that have one origin and one root cause.
      required:
      - origin
      - cause
      - count
      - latest
      properties:
        origin:
          type: string
          examples:
          - orders
        cause:
          type: string
          description: The innermost exception, with `…` for what differs from record to record.
          examples:
          - 'NumberFormatException: For input string: …'
        count:
          type: integer
          format: int64
        first_at:
          type:
          - string
          - 'null'
          format: date-time
        last_at:
          type:
          - string
          - 'null'
          format: date-time
        latest:
          $ref: '#/components/schemas/DeadLetter'
          description: What the latest of them says.
    DeadLetterWriter:
      type: string
      description: 'The library whose headers a dead letter has. Known values: `kafka_connect`, `spring_kafka`, `kafka_streams`.'
      examples:
      - kafka_connect
      x-extensible-enum:
      - kafka_connect
      - spring_kafka
      - kafka_streams
    DeadLetters:
      type: object
      description: A topic's dead letters, counted by where they came from and why.
      required:
      - recognised
      - items
      - others
      - complete
      - notices
      properties:
        recognised:
          type: boolean
          description: Whether any of the topic's latest records is a dead letter. If none is, nothing is counted.
        items:
          type: array
          items:
            $ref: '#/components/schemas/DeadLetterGroup'
          description: The largest first, and up to 500.
        others:
          type: integer
          format: int64
          description: Records that are no dead letters, or are in none of the groups that are given.
        complete:
          type: boolean
          description: False if the count ended early, or missed records. The notices say why.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Decoded:
      type: object
      description: What bytes mean. It is left out where they are plain text or JSON, which `data` already shows.
      required:
      - format
      - truncated
      properties:
        format:
          $ref: '#/components/schemas/RecordFormat'
        json:
          type:
          - string
          - 'null'
          description: With every digit kept. Null if there is an `error`.
          examples:
          - '{"order_id":4711}'
        truncated:
          type: boolean
          description: Whether `json` is only the beginning.
        schema_id:
          type:
          - integer
          - 'null'
          format: int32
        schema_guid:
          type:
          - string
          - 'null'
          description: In place of `schema_id`, where the record names its schema so.
        schema_global_id:
          type:
          - integer
          - 'null'
          format: int64
          description: Likewise, as Apicurio's serializers do.
        schema_type:
          oneOf:
          - $ref: '#/components/schemas/SchemaType'
          - type: 'null'
        error:
          type:
          - string
          - 'null'
          description: Why the bytes could not be decoded.
    DeletedOffset:
      type: object
      description: A commit that is deleted.
      required:
      - topic
      - partition
      - committed
      properties:
        topic:
          type: string
          examples:
          - orders
        partition:
          type: integer
          format: int32
        committed:
          type: integer
          format: int64
    DifferenceKind:
      type: string
      description: 'What has happened to a field, or to another part of a schema. Known values: `added`, `removed`, `changed`.'
      examples:
      - added
      x-extensible-enum:
      - added
      - removed
      - changed
    DiskForecast:
      type: object
      description: Where one of a broker's log directories is heading. Sizes are bytes.
      required:
      - broker
      - used
      - free
      - projected
      - headroom
      properties:
        broker:
          type: integer
          format: int32
          examples:
          - 1
        path:
          type:
          - string
          - 'null'
          description: Null when the broker's directories could not be read.
        used:
          $ref: '#/components/schemas/Figure'
        free:
          $ref: '#/components/schemas/Figure'
        projected:
          $ref: '#/components/schemas/Figure'
          description: What the logs take once they are at their limits. Those without one are given a year.
        headroom:
          $ref: '#/components/schemas/Figure'
          description: What is free then. Negative if they do not fit.
        full_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null unless the disk is expected to fill within a year.
    DiskForecastPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/DiskForecast'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    DumpMark:
      type: object
      description: By these marks a dump that has been cut is told from a whole one.
      properties:
        cluster:
          type:
          - string
          - 'null'
          description: 'On the first line: the cluster that it is from.'
        partition_count:
          type:
          - integer
          - 'null'
          format: int32
          description: 'On the first line: how many partitions its topic had.'
        records:
          type:
          - integer
          - 'null'
          format: int64
          description: 'On the last line: how many records were dumped.'
      additionalProperties: false
    Effect:
      type: string
      description: 'Something that a change does. Every change has `changes_anything`. Known values: `deletes_records`, `moves_offsets`, `writes_records`, `aborts_transactions`, `changes_access`, `moves_replicas`, `changes_settings`, `changes_connectors`, `changes_schemas`, `changes_anything`.'
      examples:
      - deletes_records
      x-extensible-enum:
      - deletes_records
      - moves_offsets
      - writes_records
      - aborts_transactions
      - changes_access
      - moves_replicas
      - changes_settings
      - changes_connectors
      - changes_schemas
      - changes_anything
    EmailSettings:
      type: object
      description: Who an email channel writes as, and to whom.
      required:
      - from
      - to
      properties:
        from:
          type: string
          examples:
          - Weir <weir@example.org>
        to:
          type: array
          items:
            type: string
          description: Up to 100 addresses.
        username:
          type:
          - string
          - 'null'
          description: The login at the mail server, whose password is the channel's secret.
        unencrypted:
          type:
          - boolean
          - 'null'
          description: For a relay that has no TLS and takes no login.
      additionalProperties: false
    Encoding:
      type: string
      description: 'How `data` holds the bytes. `utf8` whenever they are valid UTF-8. Known values: `utf8`, `base64`.'
      examples:
      - utf8
      x-extensible-enum:
      - utf8
      - base64
    Entitlement:
      type: object
      description: Permissions, on the names that match. In a pattern, `*` stands for any text.
      required:
      - permissions
      - clusters
      - topics
      - groups
      - connectors
      properties:
        permissions:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
        clusters:
          type: array
          items:
            type: string
        topics:
          type: array
          items:
            type: string
        groups:
          type: array
          items:
            type: string
        connectors:
          type: array
          items:
            type: string
    EventKind:
      type: string
      description: |-
        What happened. `change` is a change made in Weir that no other kind describes, and `gap` is a time when Weir
        was not watching. Known values: `topic_created`, `topic_deleted`, `partitions_added`, `settings_changed`, `acls_changed`, `quota_changed`, `broker_left`, `broker_joined`, `leaders_changed`, `replicas_moved`, `isr_shrank`, `isr_expanded`, `members_changed`, `offsets_moved`, `schema_appeared`, `connector_changed`, `alert_fired`, `alert_ended`, `change`, `gap`.
      examples:
      - topic_created
      x-extensible-enum:
      - topic_created
      - topic_deleted
      - partitions_added
      - settings_changed
      - acls_changed
      - quota_changed
      - broker_left
      - broker_joined
      - leaders_changed
      - replicas_moved
      - isr_shrank
      - isr_expanded
      - members_changed
      - offsets_moved
      - schema_appeared
      - connector_changed
      - alert_fired
      - alert_ended
      - change
      - gap
    EventOrigin:
      type: string
      description: 'Where it was done. An alert and a gap have no origin. Known values: `weir`, `outside`.'
      examples:
      - weir
      x-extensible-enum:
      - weir
      - outside
    Facet:
      type: object
      description: One field's ten commonest values of up to 200 bytes.
      required:
      - field
      - values
      properties:
        field:
          type: string
          examples:
          - value.status
        values:
          type: array
          items:
            $ref: '#/components/schemas/FacetValue'
    FacetValue:
      type: object
      description: A value, and how many matches have it.
      required:
      - count
      properties:
        json:
          type:
          - string
          - 'null'
          description: As JSON. Null stands for any object or list.
          examples:
          - '"paid"'
        count:
          type: integer
          format: int64
    Facets:
      type: object
      description: What the matching rows add up to. Every count has the quality of `matches`.
      required:
      - matches
      - facets
      - unjudged
      - notices
      properties:
        matches:
          $ref: '#/components/schemas/Figure'
        facets:
          type: array
          items:
            $ref: '#/components/schemas/Facet'
        histogram:
          oneOf:
          - $ref: '#/components/schemas/Histogram'
            description: Null when no row has a time to show.
          - type: 'null'
        unjudged:
          type: integer
          format: int64
          description: The rows in range that await their schema, or are being decoded again. They may be missing from the counts.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    FeatureAccess:
      type: object
      description: Whether Kafka's ACLs let Weir's account use a feature, and the brokers offer it.
      required:
      - feature
      - allowed
      - detail
      properties:
        feature:
          type: string
          examples:
          - Browse records
        allowed:
          $ref: '#/components/schemas/Allowance'
        detail:
          type: string
          examples:
          - 'READ on topics: 3 of 10'
    FieldPath:
      type: object
      description: A path, with where it leads through lists. A filter needs that to select a value.
      required:
      - path
      - steps
      - lists
      properties:
        path:
          type: string
          examples:
          - value.items.sku
        steps:
          type: array
          items:
            type: string
          description: Its names, one by one.
        lists:
          type: array
          items:
            $ref: '#/components/schemas/Listing'
          description: For each step, whether a list was found there.
    FieldType:
      type: string
      description: 'The type of a value, as it is decoded. `bytes` are neither text nor in a known format. Known values: `text`, `integer`, `decimal`, `boolean`, `null`, `object`, `list`, `bytes`.'
      examples:
      - text
      x-extensible-enum:
      - text
      - integer
      - decimal
      - boolean
      - 'null'
      - object
      - list
      - bytes
    Figure:
      type: object
      description: A number, with how good it is. What is unknown is never given as 0.
      required:
      - quality
      properties:
        value:
          type:
          - integer
          - 'null'
          format: int64
          description: Null when unavailable.
        quality:
          $ref: '#/components/schemas/Quality'
        reason:
          type:
          - string
          - 'null'
          description: Why it is an estimate or unavailable.
      examples:
      - quality: exact
        reason: null
        value: 12400
    Forecast:
      allOf:
      - $ref: '#/components/schemas/Retention'
      - type: object
        required:
        - disks
        - sampled_at
        - notices
        properties:
          disks:
            type: array
            items:
              $ref: '#/components/schemas/DiskForecast'
          sampled_at:
            type: string
            format: date-time
          notices:
            type: array
            items:
              $ref: '#/components/schemas/Notice'
      description: What a topic keeps, or would with other limits, and what that does to the disks that hold it.
    FormatInUse:
      type: object
      description: The keys or values that are written in one way.
      required:
      - part
      - format
      - records
      - undecodable
      properties:
        part:
          $ref: '#/components/schemas/RecordPart'
        format:
          $ref: '#/components/schemas/RecordFormat'
        schema_type:
          oneOf:
          - $ref: '#/components/schemas/SchemaType'
          - type: 'null'
        schema:
          type:
          - string
          - 'null'
          description: The schema's id, GUID or global id, in words.
          examples:
          - schema 17
        subject:
          type:
          - string
          - 'null'
          description: Null unless the registry says where the id is registered, and the caller may read that subject.
        version:
          type:
          - integer
          - 'null'
          format: int32
        records:
          type: integer
          format: int64
        undecodable:
          type: integer
          format: int64
          description: How many of those can't be decoded.
    FormatRule:
      type: object
      description: The default formats of some topics.
      required:
      - topics
      properties:
        topics:
          type: string
          description: A pattern, in which `*` stands for any text.
          examples:
          - payments.*
        key_format:
          oneOf:
          - $ref: '#/components/schemas/RecordFormat'
          - type: 'null'
        value_format:
          oneOf:
          - $ref: '#/components/schemas/RecordFormat'
          - type: 'null'
        key_schema:
          type:
          - string
          - 'null'
        value_schema:
          type:
          - string
          - 'null'
      additionalProperties: false
    GatePassed:
      type: object
      description: A gate that has been passed.
      required:
      - waited_ms
      - waived
      - sampled_at
      properties:
        waited_ms:
          type: integer
          format: int64
        waived:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          description: What was not known, and was let through.
        sampled_at:
          type: string
          format: date-time
          description: Of the last sample that it rests on.
    Grant:
      type: object
      description: A role, on the names that match. In a pattern, `*` stands for any text, and an empty list matches nothing.
      required:
      - role
      - clusters
      properties:
        role:
          type: string
          examples:
          - operator
        clusters:
          type: array
          items:
            type: string
            examples:
            - - production
        topics:
          type: array
          items:
            type: string
            examples:
            - - payments.*
        groups:
          type: array
          items:
            type: string
            examples:
            - - payments-*
        connectors:
          type: array
          items:
            type: string
            examples:
            - - payments-*
          description: |-
            Without any, the grant gives no permission on connectors. The administrator role on every cluster, topic
            and group covers every connector, whatever is given here.
      additionalProperties: false
    Group:
      type: object
      description: A group of any type, consumers or not.
      required:
      - name
      - type
      - state
      - lag
      - time_lag_ms
      - lag_trend
      - last_commit
      - flags
      properties:
        name:
          type: string
          examples:
          - billing
        type:
          $ref: '#/components/schemas/GroupType'
        state:
          $ref: '#/components/schemas/GroupState'
        protocol_type:
          type:
          - string
          - 'null'
          description: '`consumer`, `connect` and so on. Null for a group that only commits offsets.'
        member_count:
          type:
          - integer
          - 'null'
          format: int32
          description: Null when the group could not be described.
        topic_count:
          type:
          - integer
          - 'null'
          format: int32
          description: Topics on which it has offsets or assignments.
        coordinator:
          type:
          - integer
          - 'null'
          format: int32
        lag:
          $ref: '#/components/schemas/Figure'
        status:
          oneOf:
          - $ref: '#/components/schemas/GroupStatus'
            description: Null for a group on no topic, and until Weir has looked at it.
          - type: 'null'
        time_lag_ms:
          $ref: '#/components/schemas/Figure'
          description: The age of the oldest unread record, as of the latest sample.
        lag_trend:
          type: array
          items:
            type:
            - integer
            - 'null'
            format: int64
          description: The lag in each of up to 30 minutes, oldest first.
        last_commit:
          $ref: '#/components/schemas/LastUse'
          description: When one of its committed offsets last changed.
        flags:
          type: array
          items:
            $ref: '#/components/schemas/OffsetFlag'
          description: Those of any partition.
    GroupDetail:
      allOf:
      - $ref: '#/components/schemas/Group'
      - type: object
        required:
        - members
        - subscriptions
        - partitions
        - notices
        properties:
          assignor:
            type:
            - string
            - 'null'
          members:
            type: array
            items:
              $ref: '#/components/schemas/Member'
          subscriptions:
            type: array
            items:
              $ref: '#/components/schemas/Subscription'
          partitions:
            type: array
            items:
              $ref: '#/components/schemas/PartitionLag'
          sampled_at:
            type:
            - string
            - 'null'
            format: date-time
            description: Set only when the live read failed and this comes from the sample.
          notices:
            type: array
            items:
              $ref: '#/components/schemas/Notice'
      description: A group with its members and partitions.
    GroupLoss:
      type: object
      description: What one group loses.
      required:
      - group
      - unread
      properties:
        group:
          type: string
          examples:
          - billing
        unread:
          type: integer
          format: int64
          description: Offsets that it has not read. On a partition without a commit, that is all of them.
        member_count:
          type:
          - integer
          - 'null'
          format: int32
    GroupPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Group'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    GroupPreview:
      type: object
      description: The offsets that are deleted.
      required:
      - offsets
      properties:
        offsets:
          type: array
          items:
            $ref: '#/components/schemas/DeletedOffset'
    GroupReport:
      allOf:
      - $ref: '#/components/schemas/Progress'
      - type: object
        required:
        - topics
        - hints
        - sampled_at
        - notices
        properties:
          topics:
            type: array
            items:
              $ref: '#/components/schemas/Progress'
            description: Worst first.
          hints:
            type: array
            items:
              $ref: '#/components/schemas/Notice'
            description: Such as idle members, or a partition count that caps the group.
          circumstances:
            oneOf:
            - $ref: '#/components/schemas/Circumstances'
              description: Null unless it is in trouble.
            - type: 'null'
          sampled_at:
            type: string
            format: date-time
          notices:
            type: array
            items:
              $ref: '#/components/schemas/Notice'
      description: A group's status over all of its topics, and on each.
    GroupState:
      type: string
      description: 'Kafka''s state of a group. `unknown` when its coordinator could not be asked. Known values: `stable`, `empty`, `preparing_rebalance`, `completing_rebalance`, `assigning`, `reconciling`, `not_ready`, `dead`, `unknown`.'
      examples:
      - stable
      x-extensible-enum:
      - stable
      - empty
      - preparing_rebalance
      - completing_rebalance
      - assigning
      - reconciling
      - not_ready
      - dead
      - unknown
    GroupStatus:
      type: string
      description: |-
        In order of concern. A group has the worst status of its topics. `unknown` when its lag can't be read,
        or Weir has not watched it for long enough. Known values: `caught_up`, `keeping_up`, `unknown`, `falling_behind`, `stopped`, `rewound`, `rebalancing`, `stalled`, `held_by_transaction`.
      examples:
      - caught_up
      x-extensible-enum:
      - caught_up
      - keeping_up
      - unknown
      - falling_behind
      - stopped
      - rewound
      - rebalancing
      - stalled
      - held_by_transaction
    GroupType:
      type: string
      description: 'The protocol by which a group''s members share their work. Known values: `classic`, `consumer`, `share`, `streams`, `unknown`.'
      examples:
      - classic
      x-extensible-enum:
      - classic
      - consumer
      - share
      - streams
      - unknown
    HangingTransaction:
      type: object
      description: A transaction that is open on a partition and unknown to its coordinator, so no timeout ends it.
      required:
      - topic
      - partition
      - producer_id
      - producer_epoch
      - first_offset
      - evidence
      properties:
        topic:
          type: string
          examples:
          - ledger
        partition:
          type: integer
          format: int32
        producer_id:
          type: integer
          format: int64
        producer_epoch:
          type: integer
          format: int32
        first_offset:
          type: integer
          format: int64
          description: '`read_committed` consumers see nothing from here on.'
        last_written_at:
          type:
          - string
          - 'null'
          format: date-time
          description: The producer's own stamp on its last record.
        transactional_id:
          type:
          - string
          - 'null'
          description: Null if no coordinator knows the producer.
        evidence:
          type: string
          description: Why it counts as hanging.
    HangingTransactionAbort:
      type: object
      description: Aborts a hanging transaction on one partition.
      required:
      - topic
      - partition
      - producer_id
      properties:
        topic:
          type: string
          examples:
          - ledger
        partition:
          type: integer
          format: int32
          minimum: 0
        producer_id:
          type: integer
          format: int64
          minimum: 0
      additionalProperties: false
    HangingTransactionPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/HangingTransaction'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Header:
      type: object
      description: A record's header.
      required:
      - key
      properties:
        key:
          type: string
          description: Bytes that are not UTF-8 appear as U+FFFD. A key that is cut short ends in `…`.
          examples:
          - trace-id
        value:
          oneOf:
          - $ref: '#/components/schemas/Payload'
          - type: 'null'
    HeaderInput:
      type: object
      description: A header to write.
      required:
      - key
      properties:
        key:
          type: string
          examples:
          - trace-id
        key_encoding:
          oneOf:
          - $ref: '#/components/schemas/Encoding'
            description: '`base64` for a key that is not UTF-8.'
          - type: 'null'
        value:
          oneOf:
          - $ref: '#/components/schemas/PayloadInput'
          - type: 'null'
      additionalProperties: false
    Health:
      type: object
      description: The worst of the reasons, or healthy when there are none.
      required:
      - status
      - reasons
      properties:
        status:
          $ref: '#/components/schemas/HealthStatus'
        reasons:
          type: array
          items:
            $ref: '#/components/schemas/HealthReason'
          description: Worst first.
    HealthReason:
      type: object
      description: One thing that is wrong, or could not be checked.
      required:
      - code
      - status
      - message
      properties:
        code:
          type: string
          description: Stable, for programs.
          examples:
          - under_replicated_partitions
        status:
          $ref: '#/components/schemas/HealthStatus'
        message:
          type: string
          examples:
          - 6 partitions are under-replicated, in orders.
    HealthStatus:
      type: string
      description: |-
        One scale for every cluster. `unknown` means that nothing is known to be wrong, but something
        could not be checked. Known values: `healthy`, `unknown`, `degraded`, `critical`.
      examples:
      - healthy
      x-extensible-enum:
      - healthy
      - unknown
      - degraded
      - critical
    HeldPartition:
      type: object
      description: A partition that an open transaction includes.
      required:
      - topic
      - partition
      properties:
        topic:
          type: string
          examples:
          - ledger
        partition:
          type: integer
          format: int32
    Histogram:
      type: object
      description: Matches by the broker's time. Count `n` is for the step that begins at `start + n × step_ms`.
      required:
      - start
      - step_ms
      - counts
      properties:
        start:
          type: string
          format: date-time
        step_ms:
          type: integer
          format: int64
        counts:
          type: array
          items:
            type: integer
            format: int64
    History:
      type: object
      description: Evenly spaced values. Value `n` of each series is for the step that begins at `start + n × step_ms`.
      required:
      - start
      - step_ms
      - series
      - marks
      - notices
      properties:
        start:
          type: string
          format: date-time
        step_ms:
          type: integer
          format: int64
          examples:
          - 60000
        series:
          type: array
          items:
            $ref: '#/components/schemas/Series'
        marks:
          type: array
          items:
            $ref: '#/components/schemas/Mark'
          description: Oldest first.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    HitType:
      type: string
      description: 'What a search found. Known values: `group`, `topic`.'
      examples:
      - group
      x-extensible-enum:
      - group
      - topic
    Incident:
      type: object
      description: Something that a reader of the rows should know.
      required:
      - at
      - code
      - message
      properties:
        at:
          type: string
          format: date-time
        code:
          type: string
          description: Stable, for programs.
          examples:
          - records_lost
        message:
          type: string
    JobProgress:
      type: object
      description: How far a job has come.
      required:
      - written
      - total
      - bytes
      - failed
      - failures
      - paused
      properties:
        written:
          type: integer
          format: int64
          description: The records that Kafka has acknowledged.
        total:
          $ref: '#/components/schemas/Figure'
          description: How many records the preview expected.
        bytes:
          type: integer
          format: int64
          description: Of the keys, values and headers that are written.
        failed:
          type: integer
          format: int64
          description: How many records could not be written.
        failures:
          type: array
          items:
            $ref: '#/components/schemas/RecordFailure'
          description: The first 1,000 entries about them. Empty in lists.
        paused:
          type: boolean
        records_per_second:
          type:
          - integer
          - 'null'
          format: int64
          description: The throttle, if there is one.
        remaining_ms:
          type:
          - integer
          - 'null'
          format: int64
          description: At its recent speed. Null while it is paused or waits, and once it has ended.
    KerberosSettings:
      type: object
      description: Where Kerberos tickets come from. By default it is the default ticket cache on Weir's server.
      properties:
        keytab:
          oneOf:
          - $ref: '#/components/schemas/KeyFile'
          - type: 'null'
        ticket_cache:
          type:
          - string
          - 'null'
          description: A path on Weir's server, or a name such as `KEYRING:persistent:1000`.
        service_name:
          type:
          - string
          - 'null'
          description: The first part of the brokers' principals. `kafka` by default.
      additionalProperties: false
    KeyFile:
      type: object
      description: PEM, PKCS12 or JKS, told apart by content, or a keytab. Give one of `text`, `base64` and `file`.
      properties:
        text:
          type:
          - string
          - 'null'
        base64:
          type:
          - string
          - 'null'
        file:
          type:
          - string
          - 'null'
          description: A path on Weir's server. It is read again when it changes.
        password:
          type:
          - string
          - 'null'
          format: password
        stored:
          type:
          - string
          - 'null'
          description: In an answer, the subjects of the stored certificates. Sent back alone, it keeps them.
      additionalProperties: false
    LastUse:
      type: object
      description: When something last happened, as far as Weir can know.
      required:
      - quality
      properties:
        at:
          type:
          - string
          - 'null'
          format: date-time
          description: Null if Weir knows of no time at which it happened.
        quality:
          $ref: '#/components/schemas/Quality'
          description: '`exact` means to within one sample.'
        reason:
          type:
          - string
          - 'null'
          description: Why it is an estimate or unavailable.
        none_since:
          type:
          - string
          - 'null'
          format: date-time
          description: 'Without `at`: Weir has not seen it happen since it began to watch, at this time.'
    LeaderElection:
      type: object
      description: With neither field, it is for the whole cluster.
      properties:
        topic:
          type:
          - string
          - 'null'
        broker:
          type:
          - integer
          - 'null'
          format: int32
          description: The partitions that prefer this broker.
      additionalProperties: false
    Listing:
      type: string
      description: 'Whether the records that have a field have a list there. `nested` is a list of lists. Known values: `never`, `sometimes`, `always`, `nested`.'
      examples:
      - never
      x-extensible-enum:
      - never
      - sometimes
      - always
      - nested
    LogDir:
      type: object
      description: A directory in which a broker keeps logs. Sizes are bytes.
      required:
      - path
      - used
      - total
      - free
      properties:
        path:
          type: string
          examples:
          - /var/lib/kafka
        used:
          $ref: '#/components/schemas/Figure'
        total:
          $ref: '#/components/schemas/Figure'
          description: Of the volume, which other files may share.
        free:
          $ref: '#/components/schemas/Figure'
    Mark:
      type: object
      description: Something that happened.
      required:
      - type
      - at
      - summary
      properties:
        type:
          $ref: '#/components/schemas/MarkType'
        at:
          type: string
          format: date-time
        summary:
          type: string
          examples:
          - Reset billing to the earliest offsets
        change_id:
          type:
          - string
          - 'null'
    MarkType:
      type: string
      description: 'What is marked on a chart. An `event` is any other entry of the timeline. Known values: `change`, `rebalance`, `event`.'
      examples:
      - change
      x-extensible-enum:
      - change
      - rebalance
      - event
    MaskRule:
      type: object
      description: What only `record:unmask` shows of some topics.
      required:
      - topics
      - fields
      properties:
        topics:
          type: string
          description: A pattern, in which `*` stands for any text.
          examples:
          - payments.*
        fields:
          type: array
          items:
            type: string
            examples:
            - - value.card.number
              - headers.authorization
          description: Paths from `key`, `value` or `headers`. `*` stands for any field, and lists are looked into.
      additionalProperties: false
    MaskTrial:
      type: object
      description: What a mask would do to recent records.
      required:
      - notices
      properties:
        topic:
          type:
          - string
          - 'null'
          description: The topic of `record`.
        record:
          oneOf:
          - $ref: '#/components/schemas/Record'
            description: A recent record, as someone without `record:unmask` would see it.
          - type: 'null'
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          description: '`matches_nothing` names what the mask would not hide.'
    Measure:
      type: string
      description: 'What a rule watches. Times are in seconds, unless the name ends in `_ms`. Known values: `lag`, `time_lag`, `status`, `retention_risk`, `open_transaction`, `under_replicated_partitions`, `unwritable_partitions`, `disk_used`, `disk_time_left`, `unreachable_brokers`, `cluster_unreachable`, `unreadable_groups`, `source_losses`, `connector_failures`, `connect_unreachable`, `produce_latency_ms`, `throttle_time_ms`, `handler_busy`, `network_busy`, `garbage_collection`, `isr_shrinks`, `bytes_in`, `bytes_out`.'
      examples:
      - lag
      x-extensible-enum:
      - lag
      - time_lag
      - status
      - retention_risk
      - open_transaction
      - under_replicated_partitions
      - unwritable_partitions
      - disk_used
      - disk_time_left
      - unreachable_brokers
      - cluster_unreachable
      - unreadable_groups
      - source_losses
      - connector_failures
      - connect_unreachable
      - produce_latency_ms
      - throttle_time_ms
      - handler_busy
      - network_busy
      - garbage_collection
      - isr_shrinks
      - bytes_in
      - bytes_out
    Measurement:
      type: object
      description: A sum, a percentile or the like, with how good it is.
      required:
      - quality
      properties:
        value:
          type:
          - string
          - 'null'
          description: A decimal number as text, so that no digit is lost. Null if no record of the group has a number there.
          examples:
          - '1299.50'
        quality:
          $ref: '#/components/schemas/Quality'
        reason:
          type:
          - string
          - 'null'
          description: Why it is an estimate or unavailable.
    Member:
      type: object
      description: A member of a group.
      required:
      - id
      - client_id
      - host
      properties:
        id:
          type: string
        client_id:
          type: string
          examples:
          - billing-1
        host:
          type: string
        instance_id:
          type:
          - string
          - 'null'
          description: Set for a static member.
        assignment:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Assignment'
          description: Null when it is not a consumer's, or can't be read.
    MemberPreview:
      type: object
      description: The member that is removed.
      required:
      - member
      - remaining_members
      properties:
        member:
          $ref: '#/components/schemas/Member'
        remaining_members:
          type: integer
          format: int32
          description: Members that stay, and share its partitions.
    MemberRemoval:
      type: object
      description: The member to remove, by one of its two ids.
      properties:
        member_id:
          type:
          - string
          - 'null'
        instance_id:
          type:
          - string
          - 'null'
      additionalProperties: false
      examples:
      - instance_id: billing-0
    Mend:
      type: object
      description: A prepared change. Posting it gives a preview, like any other.
      required:
      - summary
      properties:
        summary:
          type: string
          examples:
          - Set min.insync.replicas to 2
        config_change:
          oneOf:
          - $ref: '#/components/schemas/ConfigChange'
            description: The body for the topic's `config-changes`.
          - type: 'null'
        transactional_id:
          type:
          - string
          - 'null'
          description: The id for `transaction-aborts`.
    Mirror:
      type: object
      description: How far a MirrorMaker 2 copy is behind its source.
      required:
      - lag
      - topics
      properties:
        source_cluster:
          type:
          - string
          - 'null'
          description: The source's name in Weir. Null if Weir does not know that cluster, or the caller may not see it.
        lag:
          $ref: '#/components/schemas/Figure'
          description: The offsets that have not been copied yet.
        topics:
          type: array
          items:
            $ref: '#/components/schemas/MirroredTopic'
          description: The 100 topics that are furthest behind, worst first.
    MirroredTopic:
      type: object
      description: A topic of the source cluster that is copied.
      required:
      - topic
      - lag
      properties:
        topic:
          type: string
        lag:
          $ref: '#/components/schemas/Figure'
    MovingPartition:
      type: object
      description: A partition on its way to other brokers.
      required:
      - topic
      - partition
      - before
      - after
      - by_weir
      properties:
        topic:
          type: string
        partition:
          type: integer
          format: int32
        before:
          type: array
          items:
            type: integer
            format: int32
        after:
          type: array
          items:
            type: integer
            format: int32
        size:
          type:
          - integer
          - 'null'
          format: int64
          description: Of the leader's replica, in the latest sample.
        copied:
          type:
          - integer
          - 'null'
          format: int64
          description: What the smallest of the new replicas has of it.
        by_weir:
          type: boolean
    NoFields:
      type: object
      description: The path says everything.
      additionalProperties: false
    Notice:
      type: object
      description: Something that is missing, hidden or adjusted, and why.
      required:
      - code
      - message
      properties:
        code:
          type: string
          description: Stable, for programs.
          examples:
          - groups_incomplete
        message:
          type: string
          examples:
          - 'Groups may be missing: broker 2 at kafka-2:9092 did not answer in time.'
    Notification:
      type: object
      description: The body of a webhook.
      required:
      - type
      - url
      - alert
      properties:
        type:
          $ref: '#/components/schemas/NotificationType'
        url:
          type: string
          description: The whole address of the alert's page.
        alert:
          $ref: '#/components/schemas/Alert'
    NotificationType:
      type: string
      description: 'Why a notification is sent. `escalated` is a warning that has become critical. Known values: `firing`, `escalated`, `resolved`, `closed`, `test`.'
      examples:
      - firing
      x-extensible-enum:
      - firing
      - escalated
      - resolved
      - closed
      - test
    Oddity:
      type: string
      description: 'How a record differs from its neighbours, from the likeliest cause of a stall to the least. Known values: `undecodable`, `other_format`, `other_schema`, `other_shape`, `far_larger`.'
      examples:
      - undecodable
      x-extensible-enum:
      - undecodable
      - other_format
      - other_schema
      - other_shape
      - far_larger
    OfTopic:
      type: object
      description: One of a group's topics.
      required:
      - topic
      properties:
        topic:
          type: string
          examples:
          - orders
      additionalProperties: false
    OffsetFlag:
      type: string
      description: |-
        Something wrong with a commit: it is past the end of the log, retention has overtaken it, or its
        topic is deleted. Known values: `beyond_end`, `below_start`, `gone`.
      examples:
      - beyond_end
      x-extensible-enum:
      - beyond_end
      - below_start
      - gone
    OffsetMove:
      type: object
      description: What happens on one partition.
      required:
      - topic
      - partition
      properties:
        topic:
          type: string
          examples:
          - orders
        partition:
          type: integer
          format: int32
        now:
          type:
          - integer
          - 'null'
          format: int64
          description: Null if there is no commit.
        then:
          type:
          - integer
          - 'null'
          format: int64
          description: Null if it could not be worked out. A blocker says why.
        start:
          type:
          - integer
          - 'null'
          format: int64
        end:
          type:
          - integer
          - 'null'
          format: int64
        skipped:
          type:
          - integer
          - 'null'
          format: int64
          description: Null without a commit, since the group's `auto.offset.reset` would have decided.
        read_again:
          type:
          - integer
          - 'null'
          format: int64
    OffsetReset:
      type: object
      description: A reset. Without a scope it covers every partition of the topics that the group reads.
      required:
      - to
      properties:
        to:
          $ref: '#/components/schemas/Target'
        topics:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Covers every partition of these.
        partitions:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/PartitionName'
          description: Covers these, besides `topics`.
        host:
          type:
          - string
          - 'null'
          description: Narrows the scope to what the members on this host hold.
        member_id:
          type:
          - string
          - 'null'
          description: Narrows the scope to what this member holds.
        create:
          type:
          - boolean
          - 'null'
          description: True creates the group, which must not exist yet. Without it an unknown group is not found.
      additionalProperties: false
      examples:
      - to:
          type: earliest
        topics:
        - orders
    OffsetsPreview:
      type: object
      description: Where a group's offsets go. The counts are of offsets, so markers and compaction gaps count too.
      required:
      - partitions
      - skipped
      - read_again
      properties:
        partitions:
          type: array
          items:
            $ref: '#/components/schemas/OffsetMove'
        skipped:
          type: integer
          format: int64
        read_again:
          type: integer
          format: int64
        skipped_offsets:
          type:
          - array
          - 'null'
          items:
            type: integer
            format: int64
          description: 'For a skip: the committed records that the group will never read, up to 1,000.'
    OnError:
      type: string
      description: 'What a job does at a record that can''t be written: it stops there, or lists the record and goes on. Known values: `stop`, `continue`.'
      examples:
      - stop
      x-extensible-enum:
      - stop
      - continue
    Origin:
      type: string
      description: 'Where a rule or a channel is defined. A stored rule replaces the built-in one of its name. Known values: `built_in`, `configuration`, `stored`.'
      examples:
      - built_in
      x-extensible-enum:
      - built_in
      - configuration
      - stored
    OtherGroups:
      type: object
      description: What is in none of the groups that are given.
      required:
      - count
      - largest
      properties:
        count:
          type: integer
          format: int64
          description: With the groups' counts, it adds up to the exact total. A record with a list counts once for each of its groups.
        largest:
          type: integer
          format: int64
          description: No group that is left out has more records than this.
    OwnReassignment:
      type: object
      description: The reassignment that Weir is running.
      required:
      - change_id
      - summary
      - throttle_bytes_per_second
      properties:
        change_id:
          type: string
        summary:
          type: string
        status:
          type:
          - string
          - 'null'
          description: How far it is, in words.
        throttle_bytes_per_second:
          type: integer
          format: int64
    Owner:
      type: object
      description: The member that holds a partition.
      required:
      - member_id
      - client_id
      - host
      properties:
        member_id:
          type: string
        client_id:
          type: string
          examples:
          - billing-1
        host:
          type: string
    Participant:
      type: object
      description: One writer or reader.
      required:
      - type
      - name
      - evidence
      - link
      properties:
        type:
          $ref: '#/components/schemas/ParticipantType'
        name:
          type: string
          examples:
          - billing
        evidence:
          type: string
          description: How Weir knows of it.
          examples:
          - It has committed offsets on the topic.
        status:
          oneOf:
          - $ref: '#/components/schemas/GroupStatus'
            description: 'For a group: its status on this topic.'
          - type: 'null'
        link:
          type: string
          description: Its page in the app, without the base path.
    ParticipantType:
      type: string
      description: 'What a writer or a reader is. A `principal` is one that ACLs allow, whether or not it uses that right. Known values: `connector`, `transactional_producer`, `group`, `source`, `principal`.'
      examples:
      - connector
      x-extensible-enum:
      - connector
      - transactional_producer
      - group
      - source
      - principal
    Partition:
      type: object
      description: One partition. An offset that could not be read is null, and `reason` says why.
      required:
      - partition
      - replicas
      - in_sync
      - size
      properties:
        partition:
          type: integer
          format: int32
          examples:
          - 0
        leader:
          type:
          - integer
          - 'null'
          format: int32
        replicas:
          type: array
          items:
            type: integer
            format: int32
        in_sync:
          type: array
          items:
            type: integer
            format: int32
        start:
          type:
          - integer
          - 'null'
          format: int64
        end:
          type:
          - integer
          - 'null'
          format: int64
          description: The high watermark.
        last_stable:
          type:
          - integer
          - 'null'
          format: int64
          description: Below `end` while a transaction is open.
        advancing:
          type:
          - boolean
          - 'null'
          description: Whether the end has moved since the sample before the latest. Null until there are two.
        expired:
          type:
          - boolean
          - 'null'
          description: Whether retention or a truncation has removed records from the start.
        size:
          $ref: '#/components/schemas/Figure'
        reason:
          type:
          - string
          - 'null'
    PartitionAddition:
      type: object
      description: More partitions for a topic.
      required:
      - partition_count
      properties:
        partition_count:
          type: integer
          format: int32
          description: The new total.
          examples:
          - 12
          maximum: 10000
          minimum: 1
      additionalProperties: false
    PartitionAtRisk:
      type: object
      description: A partition that needs the broker.
      required:
      - topic
      - partition
      - risk
      properties:
        topic:
          type: string
        partition:
          type: integer
          format: int32
        risk:
          $ref: '#/components/schemas/StopRisk'
    PartitionCut:
      type: object
      description: Where one partition is cut.
      required:
      - partition
      properties:
        partition:
          type: integer
          format: int32
        start:
          type:
          - integer
          - 'null'
          format: int64
        then:
          type:
          - integer
          - 'null'
          format: int64
          description: The start afterwards.
        end:
          type:
          - integer
          - 'null'
          format: int64
        deleted:
          type:
          - integer
          - 'null'
          format: int64
    PartitionLag:
      type: object
      description: Where a group stands on one partition.
      required:
      - topic
      - partition
      - committed_known
      - lag
      - flags
      - owners
      properties:
        topic:
          type: string
          examples:
          - orders
        partition:
          type: integer
          format: int32
        committed:
          type:
          - integer
          - 'null'
          format: int64
          description: Null if there is none. For a share group, its start offset.
        committed_known:
          type: boolean
          description: False when `committed` is null only because it could not be read.
        start:
          type:
          - integer
          - 'null'
          format: int64
        end:
          type:
          - integer
          - 'null'
          format: int64
          description: The high watermark.
        lag:
          $ref: '#/components/schemas/Figure'
          description: '`end` minus `committed`, never negative. For a share group, the broker''s own count.'
        flags:
          type: array
          items:
            $ref: '#/components/schemas/OffsetFlag'
        lost:
          type:
          - integer
          - 'null'
          format: int64
          description: 'With `below_start`: the part of the lag that retention has removed.'
        readable:
          type:
          - integer
          - 'null'
          format: int64
          description: 'With `below_start`: the part that can still be read.'
        owners:
          type: array
          items:
            $ref: '#/components/schemas/Owner'
          description: Only a share group's partition can have more than one.
    PartitionLagPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/PartitionLag'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    PartitionName:
      type: object
      description: A partition of a topic.
      required:
      - topic
      - partition
      properties:
        topic:
          type: string
          examples:
          - orders
        partition:
          type: integer
          format: int32
          minimum: 0
      additionalProperties: false
    PartitionOffset:
      type: object
      description: An offset on a partition.
      required:
      - partition
      - offset
      properties:
        partition:
          type: integer
          format: int32
          minimum: 0
        offset:
          type: integer
          format: int64
          minimum: 0
      additionalProperties: false
    Partitioning:
      type: string
      description: |-
        How a record's partition in the target is chosen. `same` keeps its number, `java` and `librdkafka` hash its key
        as those clients do, and `origin` takes the one that a dead letter came from. Known values: `same`, `java`, `librdkafka`, `origin`.
      examples:
      - same
      x-extensible-enum:
      - same
      - java
      - librdkafka
      - origin
    PasswordChange:
      type: object
      description: A new password for the caller.
      required:
      - current_password
      - password
      properties:
        current_password:
          type: string
          format: password
        password:
          type: string
          format: password
          maxLength: 1024
          minLength: 12
      additionalProperties: false
    Payload:
      type: object
      description: A key's, value's or header's bytes.
      required:
      - encoding
      - size
      - truncated
      properties:
        encoding:
          $ref: '#/components/schemas/Encoding'
        data:
          type:
          - string
          - 'null'
          description: The bytes as they are in Kafka, never parsed and printed again.
          examples:
          - '{"order_id":4711}'
        size:
          type: integer
          format: int64
          description: Of the whole, in bytes.
        truncated:
          type: boolean
          description: Whether `data` is only the beginning.
        decoded:
          oneOf:
          - $ref: '#/components/schemas/Decoded'
          - type: 'null'
        possible_readings:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/PossibleReading'
          description: Set where nothing says what the bytes are, and they are as long as a number or a UUID.
        masked:
          type:
          - boolean
          - 'null'
          description: True if `data` is withheld. `decoded` then has what may be seen, and `size` is that of it.
    PayloadInput:
      type: object
      description: Bytes, or with a schema the JSON to encode by it.
      required:
      - data
      properties:
        data:
          type: string
          examples:
          - '{"order_id":4711}'
        encoding:
          oneOf:
          - $ref: '#/components/schemas/Encoding'
            description: '`utf8` by default.'
          - type: 'null'
        subject:
          type:
          - string
          - 'null'
          description: The registry's subject.
        version:
          type:
          - integer
          - 'null'
          format: int32
          description: With `subject`. The latest by default.
        schema:
          type:
          - string
          - 'null'
          description: The name of an uploaded schema.
        message:
          type:
          - string
          - 'null'
          description: 'For Protobuf: the message''s full name. The schema''s first by default.'
      additionalProperties: false
    Permission:
      type: string
      description: 'The right to do one thing. A destination is a topic, and a subscription is a group''s reading of one. Known values: `cluster:read`, `destination:read`, `destination:create`, `destination:update`, `destination:truncate`, `destination:delete`, `subscription:read`, `subscription:seek`, `subscription:purge`, `subscription:remove-member`, `subscription:delete`, `subscription:configure`, `record:read`, `record:produce`, `record:export`, `record:unmask`, `schema:read`, `schema:write`, `schema:delete`, `connector:read`, `connector:operate`, `connector:seek`, `connector:write`, `connector:delete`, `source:read`, `source:manage`, `access-rule:read`, `access-rule:write`, `transaction:read`, `transaction:abort`, `partition:manage`, `broker:manage`, `principal:read`, `credential:write`, `quota:write`, `change:read`, `change:approve`, `audit:read`, `alert:read`, `alert:silence`, `metrics:read`, `account:manage`, `weir:administer`.'
      examples:
      - cluster:read
      x-extensible-enum:
      - cluster:read
      - destination:read
      - destination:create
      - destination:update
      - destination:truncate
      - destination:delete
      - subscription:read
      - subscription:seek
      - subscription:purge
      - subscription:remove-member
      - subscription:delete
      - subscription:configure
      - record:read
      - record:produce
      - record:export
      - record:unmask
      - schema:read
      - schema:write
      - schema:delete
      - connector:read
      - connector:operate
      - connector:seek
      - connector:write
      - connector:delete
      - source:read
      - source:manage
      - access-rule:read
      - access-rule:write
      - transaction:read
      - transaction:abort
      - partition:manage
      - broker:manage
      - principal:read
      - credential:write
      - quota:write
      - change:read
      - change:approve
      - audit:read
      - alert:read
      - alert:silence
      - metrics:read
      - account:manage
      - weir:administer
    PermissionInfo:
      type: object
      description: What a permission means.
      required:
      - name
      - description
      - includes
      properties:
        name:
          $ref: '#/components/schemas/Permission'
        description:
          type: string
          examples:
          - Read and download records.
        includes:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
          description: Those that come with it.
    PermissionInfoPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/PermissionInfo'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    PhaseLatency:
      type: object
      description: The broker's own percentiles, which weigh the last five minutes most. Those of the phases do not add up.
      required:
      - phase
      properties:
        phase:
          $ref: '#/components/schemas/RequestPhase'
        median_ms:
          type:
          - integer
          - 'null'
          format: int64
        p99_ms:
          type:
          - integer
          - 'null'
          format: int64
        p999_ms:
          type:
          - integer
          - 'null'
          format: int64
          description: The 99.9th percentile. A throttled client sends few requests, so it may show only here.
    PlacedKey:
      type: object
      description: A key, with the partition that it was on.
      required:
      - partition
      - base64
      properties:
        partition:
          type: integer
          format: int32
        base64:
          type: string
      additionalProperties: false
    Policy:
      type: object
      description: What Weir may change in a cluster.
      required:
      - read_only
      - approval_required_for
      - approval_required
      - version
      properties:
        read_only:
          type: boolean
        approval_required_for:
          type: array
          items:
            $ref: '#/components/schemas/Effect'
        approval_required:
          type: array
          items:
            $ref: '#/components/schemas/ChangeKind'
        kafka_id:
          type:
          - string
          - 'null'
          description: Changes are refused while another cluster answers. Null until one has.
        version:
          type: string
          description: For `If-Match`.
    PolicyUpdate:
      type: object
      description: What is left out stays as it is.
      properties:
        read_only:
          type:
          - boolean
          - 'null'
          description: Refuses every change.
        approval_required_for:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Effect'
          description: Another person must approve every change that has one of these effects.
        approval_required:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ChangeKind'
          description: Likewise for these kinds of change, and for whatever else has their effect.
        kafka_id:
          type:
          - string
          - 'null'
          description: Accepts the cluster that now answers at the address, by naming its id.
      additionalProperties: false
    PossibleReading:
      type: object
      description: What bytes would mean in a format for which there is no evidence.
      required:
      - format
      - json
      properties:
        format:
          $ref: '#/components/schemas/RecordFormat'
        json:
          type: string
          examples:
          - '21.5'
    Preview:
      type: object
      description: What a change will do. Only the field named after its kind is there, and for some kinds the steps say it all.
      properties:
        offset_reset:
          oneOf:
          - $ref: '#/components/schemas/OffsetsPreview'
          - type: 'null'
        record_skip:
          oneOf:
          - $ref: '#/components/schemas/OffsetsPreview'
          - type: 'null'
        purge:
          oneOf:
          - $ref: '#/components/schemas/OffsetsPreview'
          - type: 'null'
        member_removal:
          oneOf:
          - $ref: '#/components/schemas/MemberPreview'
          - type: 'null'
        offset_deletion:
          oneOf:
          - $ref: '#/components/schemas/GroupPreview'
          - type: 'null'
        group_deletion:
          oneOf:
          - $ref: '#/components/schemas/GroupPreview'
          - type: 'null'
        config_change:
          oneOf:
          - $ref: '#/components/schemas/ConfigPreview'
          - type: 'null'
        truncation:
          oneOf:
          - $ref: '#/components/schemas/TruncationPreview'
          - type: 'null'
        topic_creation:
          oneOf:
          - $ref: '#/components/schemas/TopicPreview'
          - type: 'null'
        partition_addition:
          oneOf:
          - $ref: '#/components/schemas/TopicPreview'
          - type: 'null'
        topic_deletion:
          oneOf:
          - $ref: '#/components/schemas/TopicPreview'
          - type: 'null'
        republication:
          oneOf:
          - $ref: '#/components/schemas/RepublicationPreview'
          - type: 'null'
        acl_change:
          oneOf:
          - $ref: '#/components/schemas/AclPreview'
          - type: 'null'
        transaction_abort:
          oneOf:
          - $ref: '#/components/schemas/Transaction'
          - type: 'null'
        hanging_transaction_abort:
          oneOf:
          - $ref: '#/components/schemas/HangingTransaction'
          - type: 'null'
        reassignment:
          oneOf:
          - $ref: '#/components/schemas/ReassignmentPreview'
          - type: 'null'
        broker_config_change:
          oneOf:
          - $ref: '#/components/schemas/ConfigPreview'
          - type: 'null'
        group_config_change:
          oneOf:
          - $ref: '#/components/schemas/ConfigPreview'
          - type: 'null'
        source_deletion:
          oneOf:
          - $ref: '#/components/schemas/SourcePreview'
          - type: 'null'
        source_limit_change:
          oneOf:
          - $ref: '#/components/schemas/SourcePreview'
          - type: 'null'
        connector_creation:
          oneOf:
          - $ref: '#/components/schemas/ConnectorPreview'
          - type: 'null'
        connector_config_change:
          oneOf:
          - $ref: '#/components/schemas/ConnectorPreview'
          - type: 'null'
        connector_state_change:
          oneOf:
          - $ref: '#/components/schemas/ConnectorPreview'
          - type: 'null'
        connector_restart:
          oneOf:
          - $ref: '#/components/schemas/ConnectorPreview'
          - type: 'null'
        connector_offset_change:
          oneOf:
          - $ref: '#/components/schemas/ConnectorPreview'
          - type: 'null'
        connector_deletion:
          oneOf:
          - $ref: '#/components/schemas/ConnectorPreview'
          - type: 'null'
        schema_registration:
          oneOf:
          - $ref: '#/components/schemas/SchemaCheck'
          - type: 'null'
        compatibility_change:
          oneOf:
          - $ref: '#/components/schemas/CompatibilityPreview'
          - type: 'null'
        schema_deletion:
          oneOf:
          - $ref: '#/components/schemas/SchemaDeletionPreview'
          - type: 'null'
    Principal:
      type: object
      description: Someone whom a credential, a quota or an ACL names.
      required:
      - name
      properties:
        name:
          type: string
          examples:
          - User:billing
        credentials:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ScramMechanism'
          description: Null when they can't be read, as for the next two.
        quota_count:
          type:
          - integer
          - 'null'
          format: int64
        acl_count:
          type:
          - integer
          - 'null'
          format: int64
    PrincipalDetail:
      type: object
      description: All that a cluster has on one principal. What can't be read is null, with a notice.
      required:
      - name
      - notices
      properties:
        name:
          type: string
        credentials:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ScramMechanism'
        quotas:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Quota'
          description: Its own, and those of the default user.
        acls:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Acl'
          description: The first 2,000 of its own and those for everyone.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    PrincipalPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Principal'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Problem:
      type: object
      description: An error, as RFC 9457 describes.
      required:
      - type
      - title
      - status
      - code
      - detail
      properties:
        type:
          type: string
        title:
          type: string
        status:
          type: integer
          format: int32
        code:
          type: string
          description: Stable, for programs.
        detail:
          type: string
          description: The cause, and what to do about it.
      examples:
      - code: group_not_found
        detail: There is no group "biling" in this cluster. Check the name against the list of groups.
        status: 404
        title: Not Found
        type: about:blank
    Produced:
      type: object
      description: What became of each record, in the order given.
      required:
      - records
      properties:
        records:
          type: array
          items:
            $ref: '#/components/schemas/ProducedRecord'
    ProducedRecord:
      type: object
      description: Where a record went.
      required:
      - partition
      properties:
        partition:
          type: integer
          format: int32
        offset:
          type:
          - integer
          - 'null'
          format: int64
          description: Null unless Kafka confirmed it.
        error:
          type:
          - string
          - 'null'
          description: Why not, and whether it may have been written all the same.
    Production:
      type: object
      description: Records to append. Those of one partition are written in this order, and none after one that failed.
      required:
      - records
      properties:
        records:
          type: array
          items:
            $ref: '#/components/schemas/RecordInput'
        reason:
          type:
          - string
          - 'null'
          description: For the audit, which holds no payload.
      additionalProperties: false
    ProfiledField:
      allOf:
      - $ref: '#/components/schemas/FieldPath'
      - type: object
        required:
        - types
        - present
        - masked
        - distinct
        - commonest
        properties:
          types:
            type: array
            items:
              $ref: '#/components/schemas/FieldType'
            description: Commonest first. `list` comes before all, and the types of its items follow. Empty if it is masked.
          present:
            type: integer
            format: int64
            description: How many records have it, even as null.
          masked:
            type: boolean
          distinct:
            type: integer
            format: int64
            description: How many different values of up to 200 bytes it has.
          commonest:
            type: array
            items:
              $ref: '#/components/schemas/CommonValue'
            description: The five commonest of those.
      description: A field, a header, or a key or value that has no fields.
    ProfiledPartition:
      type: object
      description: One partition's part of the sample.
      required:
      - partition
      - sampled
      - hot_keys
      properties:
        partition:
          type: integer
          format: int32
        offsets:
          type:
          - integer
          - 'null'
          format: int64
          description: From its start to its end, and not only in the sample. Null for a source.
        sampled:
          type: integer
          format: int64
        hot_keys:
          type: array
          items:
            $ref: '#/components/schemas/CommonValue'
          description: |-
            Its three commonest keys, if each is on at least two records and a hundredth of its sample. Empty if the
            key is masked.
    Progress:
      type: object
      description: How a group is getting on.
      required:
      - status
      - evidence
      - time_lag_ms
      - time_to_catch_up_ms
      - time_to_loss_ms
      - produced_per_minute
      - consumed_per_minute
      properties:
        status:
          $ref: '#/components/schemas/GroupStatus'
        evidence:
          type: string
          examples:
          - Its commit on orders-3 has stood at 4711 for 6 minutes.
        topic:
          type:
          - string
          - 'null'
          description: What the evidence is about.
        partition:
          type:
          - integer
          - 'null'
          format: int32
          description: Where it is stalled or held.
        offset:
          type:
          - integer
          - 'null'
          format: int64
          description: The commit at which it is stalled.
        restarts:
          type:
          - integer
          - 'null'
          format: int64
          description: How often members have restarted while that commit has stood.
        lost:
          type:
          - integer
          - 'null'
          format: int64
          description: Offsets that were deleted before the group read them. Null if there are none.
        transactional_id:
          type:
          - string
          - 'null'
          description: The transaction that holds it. Null if no coordinator owns up to it, or it is hidden from the caller.
        skewed_partition:
          type:
          - integer
          - 'null'
          format: int32
          description: 'On one topic: a partition that gets far more records than the others, and has most of the lag.'
        link:
          type:
          - string
          - 'null'
          description: The app's page to look at next, without the base path.
        time_lag_ms:
          $ref: '#/components/schemas/Figure'
          description: The age of the oldest unread record.
        time_to_catch_up_ms:
          $ref: '#/components/schemas/Figure'
          description: At the present rates.
        time_to_loss_ms:
          $ref: '#/components/schemas/Figure'
          description: Until retention may delete unread records, if the group read nothing more.
        produced_per_minute:
          $ref: '#/components/schemas/Figure'
          description: Offsets a minute.
        consumed_per_minute:
          $ref: '#/components/schemas/Figure'
    Quality:
      type: string
      description: 'How far a figure can be trusted. Known values: `exact`, `estimate`, `unavailable`.'
      examples:
      - exact
      x-extensible-enum:
      - exact
      - estimate
      - unavailable
    Quorum:
      type: object
      description: The controllers that keep the cluster's metadata.
      required:
      - status
      - voters
      - observers
      - sampled_at
      - notices
      properties:
        status:
          $ref: '#/components/schemas/QuorumStatus'
        reason:
          type:
          - string
          - 'null'
          description: Why it is not healthy.
        leader_id:
          type:
          - integer
          - 'null'
          format: int32
          examples:
          - 1
        leader_epoch:
          type:
          - integer
          - 'null'
          format: int32
        high_watermark:
          type:
          - integer
          - 'null'
          format: int64
        majority:
          type:
          - integer
          - 'null'
          format: int32
          description: How many voters must be following for the metadata to change.
        voters:
          type: array
          items:
            $ref: '#/components/schemas/QuorumMember'
        observers:
          type: array
          items:
            $ref: '#/components/schemas/QuorumMember'
        sampled_at:
          type: string
          format: date-time
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    QuorumMember:
      type: object
      description: A voter or an observer.
      required:
      - id
      - lag
      properties:
        id:
          type: integer
          format: int32
          examples:
          - 2
        log_end:
          type:
          - integer
          - 'null'
          format: int64
        lag:
          $ref: '#/components/schemas/Figure'
          description: The leader's log end minus this member's.
        following:
          type:
          - boolean
          - 'null'
          description: Whether it leads, or has fetched from the leader in the last five seconds.
        last_fetch_at:
          type:
          - string
          - 'null'
          format: date-time
    QuorumStatus:
      type: string
      description: '`unknown` in ZooKeeper mode, where a managed service hides the quorum, and when the quorum''s leader does not answer. Known values: `healthy`, `degraded`, `lost`, `unknown`.'
      examples:
      - healthy
      x-extensible-enum:
      - healthy
      - degraded
      - lost
      - unknown
    Quota:
      type: object
      description: Limits for a user, a client id, the two together, or an address. Each holds on each broker.
      required:
      - entity
      - limits
      properties:
        entity:
          $ref: '#/components/schemas/QuotaEntity'
        limits:
          type: object
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
    QuotaChange:
      type: object
      description: Limits to set and to remove.
      required:
      - entity
      properties:
        entity:
          $ref: '#/components/schemas/QuotaEntity'
        set:
          type:
          - object
          - 'null'
          additionalProperties:
            type: number
            format: double
          propertyNames:
            type: string
        remove:
          type:
          - array
          - 'null'
          items:
            type: string
      additionalProperties: false
    QuotaCheck:
      type: object
      description: What limits a client. A key that is not listed has no limit.
      required:
      - limits
      - notices
      properties:
        limits:
          type: array
          items:
            $ref: '#/components/schemas/AppliedLimit'
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          description: With `principals_hidden`, a quota that the caller may not see could hold instead.
    QuotaEntity:
      type: object
      description: Whom a quota is for. A name may be `<default>`.
      properties:
        user:
          type:
          - string
          - 'null'
          description: Without `User:`.
        client_id:
          type:
          - string
          - 'null'
        ip:
          type:
          - string
          - 'null'
          description: It goes with neither of the others.
      additionalProperties: false
    QuotaPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Quota'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Reassignment:
      type: object
      description: |-
        Give one of `drain`, `spread_onto`, `replication_factor` and `partitions`. A file of
        kafka-reassign-partitions is such a request as it stands.
      properties:
        drain:
          type:
          - array
          - 'null'
          items:
            type: integer
            format: int32
          description: Brokers to take every replica from.
        spread_onto:
          type:
          - array
          - 'null'
          items:
            type: integer
            format: int32
          description: Brokers to give their share.
        replication_factor:
          type:
          - integer
          - 'null'
          format: int32
          description: It needs `topics`.
        partitions:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ReplicaAssignment'
        version:
          type:
          - integer
          - 'null'
          format: int32
          description: 'Of the file''s format: 1.'
        topics:
          type:
          - array
          - 'null'
          items:
            type: string
          description: Only these topics are moved.
        throttle_bytes_per_second:
          type:
          - integer
          - 'null'
          format: int64
          description: For each broker, in and out. 50 MiB by default.
          minimum: 1024
        batch_size:
          type:
          - integer
          - 'null'
          format: int32
          description: How many partitions move at once. 10 by default.
          maximum: 200
          minimum: 1
      additionalProperties: false
    ReassignmentChange:
      type: object
      description: Give one of the two.
      properties:
        throttle_bytes_per_second:
          type:
          - integer
          - 'null'
          format: int64
          minimum: 1024
        cancel:
          type:
          - boolean
          - 'null'
          description: 'True: what has moved stays, and the rest goes back.'
      additionalProperties: false
    ReassignmentPreview:
      type: object
      description: What a reassignment moves. Its steps are the partitions.
      required:
      - brokers
      - bytes_to_move
      - throttle_bytes_per_second
      - duration_ms
      - batch_size
      properties:
        brokers:
          type: array
          items:
            $ref: '#/components/schemas/BrokerShare'
        sizes_unknown:
          type: boolean
          description: True if the brokers give no sizes. Every count of bytes, and the duration, then mean nothing.
        bytes_to_move:
          type: integer
          format: int64
        throttle_bytes_per_second:
          type: integer
          format: int64
        duration_ms:
          type: integer
          format: int64
          description: For the busiest broker at that throttle, without what is produced meanwhile.
        batch_size:
          type: integer
          format: int32
    Reassignments:
      type: object
      description: The partitions that are being moved.
      required:
      - partitions
      - partition_count
      properties:
        own:
          oneOf:
          - $ref: '#/components/schemas/OwnReassignment'
            description: Weir runs one at a time on a cluster.
          - type: 'null'
        partitions:
          type: array
          items:
            $ref: '#/components/schemas/MovingPartition'
          description: The first 2,000, whoever moves them.
        partition_count:
          type: integer
          format: int64
    Record:
      type: object
      description: A record. It is committed unless it has a `visibility`.
      required:
      - partition
      - offset
      - headers
      - header_count
      properties:
        topic:
          type:
          - string
          - 'null'
          description: 'From a search of several topics: the one that it is in.'
        since_previous_ms:
          type:
          - integer
          - 'null'
          format: int64
          description: 'From a search of several topics: its timestamp minus that of the record before it.'
        partition:
          type: integer
          format: int32
        offset:
          type: integer
          format: int64
          examples:
          - 4711
        timestamp:
          type:
          - string
          - 'null'
          format: date-time
          description: Null if it has none, or one outside the years 1 to 9999.
        key:
          oneOf:
          - $ref: '#/components/schemas/Payload'
          - type: 'null'
        value:
          oneOf:
          - $ref: '#/components/schemas/Payload'
            description: Null for a tombstone.
          - type: 'null'
        headers:
          type: array
          items:
            $ref: '#/components/schemas/Header'
          description: In the order written, repeats included.
        header_count:
          type: integer
          format: int64
          description: More than are in `headers` when some are left out.
        fields:
          type:
          - object
          - 'null'
          description: The JSON text at each path that was asked for, where the record has it.
          additionalProperties:
            type: string
          propertyNames:
            type: string
        visibility:
          oneOf:
          - $ref: '#/components/schemas/Visibility'
          - type: 'null'
        generation:
          type:
          - integer
          - 'null'
          format: int32
          description: 'From a source: which of the topics that have had this name it is from, counted from 1.'
        landed_at:
          type:
          - string
          - 'null'
          format: date-time
          description: 'From a source: when it landed.'
        dead_letter:
          oneOf:
          - $ref: '#/components/schemas/DeadLetter'
            description: Set if its headers say that it is a dead letter.
          - type: 'null'
    RecordCoverage:
      type: object
      description: How much of a topic was looked at.
      required:
      - topic
      - examined
      - complete
      - description
      properties:
        topic:
          type: string
        examined:
          type: integer
          format: int64
          description: The records that were read.
        retained:
          type:
          - integer
          - 'null'
          format: int64
          description: The offsets that the topic retains. Null if that could not be read.
        complete:
          type: boolean
          description: Whether every retained record was read.
        description:
          type: string
          description: The same in a sentence.
    RecordFailure:
      type: object
      description: Neighbouring records that could not be written for one reason.
      required:
      - partition
      - offset
      - last_offset
      - reason
      properties:
        partition:
          type: integer
          format: int32
        offset:
          type: integer
          format: int64
        last_offset:
          type: integer
          format: int64
          description: The same as `offset`, for a single record.
        reason:
          type: string
    RecordFormat:
      type: string
      description: |-
        `auto` chooses one where the record or its topic gives evidence for it. `integer` is big-endian, of 2, 4 or 8
        bytes, `float` of 4 and `double` of 8, and `uuid` is 16 bytes. `registry` has a schema's id before it or in a
        header. `uploaded` is a bare datum of an uploaded schema. `windowed` and `session_windowed` are keys of Kafka
        Streams, and `consumer_offsets` is what Kafka's own topic of that name holds. Known values: `auto`, `text`, `base64`, `json`, `integer`, `uuid`, `registry`, `uploaded`, `float`, `double`, `msgpack`, `windowed`, `session_windowed`, `consumer_offsets`.
      examples:
      - auto
      x-extensible-enum:
      - auto
      - text
      - base64
      - json
      - integer
      - uuid
      - registry
      - uploaded
      - float
      - double
      - msgpack
      - windowed
      - session_windowed
      - consumer_offsets
    RecordInput:
      type: object
      description: A record to write. A line of an export is one.
      properties:
        topic:
          type:
          - string
          - 'null'
          description: 'In an export of several topics: the one that it is from. It can be written only to that one.'
        partition:
          type:
          - integer
          - 'null'
          format: int32
          description: By default the one that the topic's producers give the key, or without a key any.
          minimum: 0
        offset:
          type:
          - integer
          - 'null'
          format: int64
          description: Kafka gives the offset. It marks the line of an export, whose timestamp is taken as it is.
        timestamp_ms:
          type:
          - integer
          - 'null'
          format: int64
          description: Milliseconds since 1970, or -1 for none. Now by default.
        key:
          oneOf:
          - $ref: '#/components/schemas/PayloadInput'
          - type: 'null'
        value:
          oneOf:
          - $ref: '#/components/schemas/PayloadInput'
            description: Null for a tombstone.
          - type: 'null'
        headers:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/HeaderInput'
        masked:
          type:
          - boolean
          - 'null'
          description: 'In an export: something in this record is masked, so it can''t be written back.'
        dump:
          oneOf:
          - $ref: '#/components/schemas/DumpMark'
            description: On the first and the last line of a dump. It is not written.
          - type: 'null'
      additionalProperties: false
    RecordPage:
      type: object
      description: One page of records, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Record'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor`, with the same criteria, for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: Always null.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Always null.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
        scan:
          oneOf:
          - $ref: '#/components/schemas/ScanProgress'
            description: Set for a search.
          - type: 'null'
        topics:
          oneOf:
          - $ref: '#/components/schemas/SearchedTopics'
            description: Set for a search of several topics.
          - type: 'null'
    RecordPart:
      type: string
      description: 'The part of a record to download. Known values: `key`, `value`.'
      examples:
      - key
      x-extensible-enum:
      - key
      - value
    RecordProfile:
      type: object
      description: Every figure in it is of the sample, and not of the whole.
      required:
      - sampled
      - sample
      - tombstones
      - without_key
      - formats
      - fields
      - partitions
      - notices
      properties:
        sampled:
          type: integer
          format: int64
          description: How many records the sample has.
        sample:
          type: string
          description: How they were chosen, as a sentence.
        earliest:
          type:
          - string
          - 'null'
          format: date-time
        latest:
          type:
          - string
          - 'null'
          format: date-time
        tombstones:
          type: integer
          format: int64
          description: Records whose value is null.
        without_key:
          type: integer
          format: int64
          description: Records whose key is null.
        key_sizes:
          oneOf:
          - $ref: '#/components/schemas/SizeSpread'
            description: Null if no record has a key.
          - type: 'null'
        value_sizes:
          oneOf:
          - $ref: '#/components/schemas/SizeSpread'
            description: Null if no record has a value.
          - type: 'null'
        formats:
          type: array
          items:
            $ref: '#/components/schemas/FormatInUse'
          description: The values' and then the keys', commonest first.
        fields:
          type: array
          items:
            $ref: '#/components/schemas/ProfiledField'
          description: 'Up to 300: the value''s, the key''s, and then the headers.'
        partitions:
          type: array
          items:
            $ref: '#/components/schemas/ProfiledPartition'
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    RecordSettings:
      type: object
      description: How a cluster's records are read.
      properties:
        formats:
          type: array
          items:
            $ref: '#/components/schemas/FormatRule'
          description: The first that matches a topic is its default.
        masks:
          type: array
          items:
            $ref: '#/components/schemas/MaskRule'
          description: All that match a topic hold for it.
        schemas:
          type: array
          items:
            $ref: '#/components/schemas/UploadedSchema'
        max_bytes_per_second:
          type:
          - integer
          - 'null'
          format: int64
          description: For all searches, tails and exports of one instance together. Null for no limit.
          minimum: 65536
      additionalProperties: false
    RecordTemplate:
      type: object
      description: JSON that fits a schema, to start a new record from.
      required:
      - messages
      properties:
        type:
          oneOf:
          - $ref: '#/components/schemas/SchemaType'
            description: Null if the topic has no schema, and then so is all else.
          - type: 'null'
        subject:
          type:
          - string
          - 'null'
        schema:
          type:
          - string
          - 'null'
        message:
          type:
          - string
          - 'null'
          description: 'For Protobuf: the message that the template is for.'
        messages:
          type: array
          items:
            type: string
          description: 'For Protobuf: all messages of the schema.'
        json:
          type:
          - string
          - 'null'
    RegisteredConnect:
      type: object
      description: How Weir reaches a Connect cluster, without its secrets.
      required:
      - name
      - connection
      - from_configuration
      - version
      - notices
      properties:
        name:
          type: string
          examples:
          - pipelines
        connection:
          $ref: '#/components/schemas/ConnectSettings'
        from_configuration:
          type: boolean
          description: It comes from weir.yaml, and can be changed only there.
        version:
          type: string
          description: For `If-Match`.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          description: What is unsafe about it, and after saving it whether it answers.
    RegisteredConnection:
      type: object
      description: A cluster's connection, without its secrets.
      required:
      - connection
      - from_configuration
      - version
      - notices
      properties:
        connection:
          $ref: '#/components/schemas/Connection'
        from_configuration:
          type: boolean
          description: It comes from weir.yaml or a flag, and can be changed only there.
        version:
          type: string
          description: For `If-Match`.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    RegistrySettings:
      type: object
      description: A Confluent-compatible schema registry.
      required:
      - url
      properties:
        url:
          type: string
          examples:
          - https://registry.example.org
        username:
          type:
          - string
          - 'null'
          description: Without it, the password is sent as a bearer token. With `token_url`, it is the OAuth client's id.
        password:
          type:
          - string
          - 'null'
          format: password
          description: Left out, the stored one is kept, unless it would then go somewhere new. Empty, it is dropped.
        token_url:
          type:
          - string
          - 'null'
          description: Where the username and password are exchanged for a bearer token, as OAuth client credentials.
        scope:
          type:
          - string
          - 'null'
          description: The scope that is asked for at `token_url`.
        extensions:
          type:
          - object
          - 'null'
          description: Confluent Cloud's `logicalCluster` and `identityPoolId`, which are sent beside a token.
          additionalProperties:
            type: string
          propertyNames:
            type: string
        truststore:
          oneOf:
          - $ref: '#/components/schemas/KeyFile'
            description: Whom to trust, besides the system's authorities.
          - type: 'null'
        keystore:
          oneOf:
          - $ref: '#/components/schemas/KeyFile'
            description: 'For mutual TLS: Weir''s own certificate, with its key unless `key` has that.'
          - type: 'null'
        key:
          oneOf:
          - $ref: '#/components/schemas/KeyFile'
            description: A PEM key by itself.
          - type: 'null'
        key_password:
          type:
          - string
          - 'null'
          format: password
          description: If it differs from the keystore's.
      additionalProperties: false
    RegistryState:
      type: object
      description: The settings of a schema registry as a whole.
      required:
      - compatibility
      properties:
        compatibility:
          $ref: '#/components/schemas/CompatibilityLevel'
          description: It holds for every subject that has no level of its own.
    ReplayWindow:
      type: object
      description: How far back a topic's owners need to be able to replay it. It changes nothing in Kafka.
      properties:
        replay_window_ms:
          type:
          - integer
          - 'null'
          format: int64
          description: From a minute to ten years. Null withdraws it.
          examples:
          - 604800000
          minimum: 60000
      additionalProperties: false
    Replica:
      type: object
      description: A partition's copy on one broker.
      required:
      - topic
      - partition
      - size
      - leads
      - preferred
      - in_sync
      properties:
        topic:
          type: string
        partition:
          type: integer
          format: int32
        size:
          $ref: '#/components/schemas/Figure'
        leads:
          type: boolean
        preferred:
          type: boolean
          description: Whether it is the first of the partition's replicas, which should lead.
        in_sync:
          type: boolean
    ReplicaAssignment:
      type: object
      description: A partition's replicas, the preferred leader first.
      required:
      - topic
      - partition
      - replicas
      properties:
        topic:
          type: string
        partition:
          type: integer
          format: int32
        replicas:
          type: array
          items:
            type: integer
            format: int32
        log_dirs:
          type:
          - array
          - 'null'
          items:
            type: string
          description: For each replica, `any` or a directory of its broker. A replica is not moved between directories.
      additionalProperties: false
    ReplicaPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Replica'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Republication:
      type: object
      description: |-
        Records to publish again. They are either listed in `records`, or are all that match the criteria of a search.
        With neither, it is all of them.
      properties:
        to:
          type: string
          description: The topic to write to. It must exist.
        to_header:
          type:
          - string
          - 'null'
          description: 'In place of `to`: each record goes to the topic that this header of it names.'
        to_cluster:
          type:
          - string
          - 'null'
          description: The cluster to write to, if it is another. The change then belongs to that cluster.
        records:
          type: array
          items:
            $ref: '#/components/schemas/PartitionOffset'
          description: Up to 1,000.
        contains:
          type:
          - string
          - 'null'
          description: Keeps records that have this very text in their key, value or headers.
        within:
          oneOf:
          - type: string
            description: The part of a record in which to look for text.
            enum:
            - key
            - value
            - headers
          - type: 'null'
          description: 'With `contains`: looks only there.'
        key:
          type:
          - string
          - 'null'
          description: Keeps records with exactly this key.
        filter:
          type:
          - string
          - 'null'
          description: Keeps records for which this CEL expression is true.
        origin:
          type:
          - string
          - 'null'
          description: Keeps dead letters that came from this topic.
        cause:
          type:
          - string
          - 'null'
          description: Keeps dead letters with this root cause, as their counts give it.
        partition:
          type:
          - integer
          - 'null'
          format: int32
          minimum: 0
        min_offset:
          type:
          - integer
          - 'null'
          format: int64
          minimum: 0
        max_offset:
          type:
          - integer
          - 'null'
          format: int64
          minimum: 0
        since:
          type:
          - string
          - 'null'
          format: date-time
          description: Keeps records stamped at or after this time.
        until:
          type:
          - string
          - 'null'
          format: date-time
          description: Keeps records stamped before this time.
        set:
          type:
          - object
          - 'null'
          description: JSON text for each path, such as `value.status` or `headers.attempt`. All else stays exactly as it is.
          additionalProperties:
            type: string
          propertyNames:
            type: string
        remove:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The paths of fields and headers to take out.
        remove_error_headers:
          type:
          - boolean
          - 'null'
          description: True takes out the headers that Kafka Connect, Spring Kafka and Kafka Streams put on dead letters.
        timestamps:
          oneOf:
          - $ref: '#/components/schemas/Timestamps'
            description: '`new` by default.'
          - type: 'null'
        on_error:
          oneOf:
          - $ref: '#/components/schemas/OnError'
            description: '`stop` by default.'
          - type: 'null'
        records_per_second:
          type:
          - integer
          - 'null'
          format: int64
          description: The throttle. There is none by default.
          minimum: 1
        repeat:
          type:
          - boolean
          - 'null'
          description: True also publishes records that an earlier change has already published there.
        expose:
          type:
          - array
          - 'null'
          items:
            type: string
            examples:
            - - value.card.number
          description: Fields that are masked here and not in the target, whose exposure an administrator accepts.
        max_seconds:
          type:
          - integer
          - 'null'
          format: int64
          description: How long the preview may count before it estimates the rest. 45 by default.
          maximum: 600
          minimum: 1
      additionalProperties: false
      examples:
      - filter: value.status == "failed"
        to: orders
    RepublicationPreview:
      type: object
      description: Records that are published again.
      required:
      - from
      - to
      - bytes
      - records
      - targets
      - offsets
      - left_out
      - edits
      - keeps_timestamps
      properties:
        from:
          type: string
        from_cluster:
          type:
          - string
          - 'null'
          description: Set if the records come from another cluster than the change's own.
        source:
          type:
          - string
          - 'null'
          description: Set if the records come from this source, and not from Kafka.
        to:
          type: string
          description: With `to_header`, the first of the `targets`.
        to_header:
          type:
          - string
          - 'null'
        bytes:
          type: integer
          format: int64
        records:
          type: array
          items:
            $ref: '#/components/schemas/RepublishedRecord'
          description: Empty unless the request lists them.
        targets:
          type: array
          items:
            $ref: '#/components/schemas/RepublicationTarget'
          description: The job writes to these, and to no others.
        offsets:
          type: array
          items:
            $ref: '#/components/schemas/CoveredOffsets'
          description: The offsets that it reads. Records that arrive later are not published.
        left_out:
          type: integer
          format: int64
          description: How many of the selected records an earlier change has published.
        edits:
          type: array
          items:
            type: string
          description: What is set or removed, in words and without the values.
        keeps_timestamps:
          type: boolean
    RepublicationSample:
      type: object
      description: A record as it is, and as it will be written.
      required:
      - before
      - to
      - after
      properties:
        before:
          $ref: '#/components/schemas/Record'
        to:
          type: string
        after:
          $ref: '#/components/schemas/Record'
          description: It has the partition in the target, and the offset of the original. A new timestamp is null.
    RepublicationSamples:
      type: object
      description: What a republication selects and does, shown on a few of its records. They are read for this request.
      required:
      - items
      properties:
        request:
          oneOf:
          - $ref: '#/components/schemas/Republication'
            description: Null if the topic has masks for the caller, since criteria can tell what is masked.
          - type: 'null'
        items:
          type: array
          items:
            $ref: '#/components/schemas/RepublicationSample'
    RepublicationTarget:
      type: object
      description: A topic that records are published to.
      required:
      - topic
      - count
      - bytes
      - partitioning
      - groups
      properties:
        topic:
          type: string
        count:
          $ref: '#/components/schemas/Figure'
        bytes:
          $ref: '#/components/schemas/Figure'
          description: Of keys, values and headers, before compression.
        partitioning:
          $ref: '#/components/schemas/Partitioning'
        groups:
          type: array
          items:
            type: string
          description: The groups that read it, as far as the caller may see them.
    RepublishedRecord:
      type: object
      description: A record that the request lists.
      required:
      - partition
      - offset
      - bytes
      - to_partition
      properties:
        partition:
          type: integer
          format: int32
        offset:
          type: integer
          format: int64
        timestamp:
          type:
          - string
          - 'null'
          format: date-time
        bytes:
          type: integer
          format: int64
        to_partition:
          type: integer
          format: int32
    RequestLatency:
      type: object
      description: How long one type of request takes.
      required:
      - request
      - phases
      properties:
        request:
          $ref: '#/components/schemas/RequestType'
        per_minute:
          type:
          - integer
          - 'null'
          format: int64
        phases:
          type: array
          items:
            $ref: '#/components/schemas/PhaseLatency'
    RequestPhase:
      type: string
      description: 'Where a request spends its time. `remote` is the wait for other replicas, or for records to fetch. Known values: `total`, `request_queue`, `local`, `remote`, `throttle`, `response_queue`, `response_send`.'
      examples:
      - total
      x-extensible-enum:
      - total
      - request_queue
      - local
      - remote
      - throttle
      - response_queue
      - response_send
    RequestType:
      type: string
      description: 'The requests whose latency Weir keeps. Known values: `produce`, `fetch_consumer`, `fetch_follower`, `offset_commit`, `metadata`.'
      examples:
      - produce
      x-extensible-enum:
      - produce
      - fetch_consumer
      - fetch_follower
      - offset_commit
      - metadata
    Restoration:
      type: object
      description: How far the restore of a file has come.
      required:
      - id
      - restored
      - records
      - notices
      properties:
        id:
          type: string
        restored:
          type: integer
          format: int64
          description: The records that are in the topic. The next part starts after them.
        records:
          type: integer
          format: int64
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    RestorationRequest:
      type: object
      description: A file that is to be restored, as its reader has found it.
      required:
      - digest
      - records
      properties:
        digest:
          type: string
          description: Any digest of the file's content. A restore with the same one goes on where the last has stopped.
          maxLength: 200
          minLength: 1
        records:
          type: integer
          format: int64
          minimum: 1
        partition_count:
          type:
          - integer
          - 'null'
          format: int32
          description: That of the topic that the file is from, if it is known.
        keys:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/PlacedKey'
          description: Up to 1,000 of its keys, by which Weir tells the partitioner that they follow.
        oldest_timestamp_ms:
          type:
          - integer
          - 'null'
          format: int64
        largest_record_bytes:
          type:
          - integer
          - 'null'
          format: int64
          description: The most bytes that one record has in its key, value and headers.
        has_records_without_key:
          type:
          - boolean
          - 'null'
        timestamps:
          oneOf:
          - $ref: '#/components/schemas/Timestamps'
            description: '`keep` by default.'
          - type: 'null'
        repeat:
          type:
          - boolean
          - 'null'
          description: True starts from the first record if the whole file has been restored before.
        dry_run:
          type:
          - boolean
          - 'null'
          description: True only says what would happen.
        reason:
          type:
          - string
          - 'null'
          description: For the audit, which holds no payload.
      additionalProperties: false
    Retention:
      type: object
      description: What a topic keeps.
      required:
      - topic
      - limit
      - replayable_ms
      - allowed_ms
      - replay_window_version
      - bytes_per_minute
      - size
      - projected_size
      properties:
        topic:
          type: string
          examples:
          - orders
        limit:
          $ref: '#/components/schemas/RetentionLimit'
        retention_ms:
          type:
          - integer
          - 'null'
          format: int64
          description: Null when there is no such limit, or it could not be read.
        retention_bytes:
          type:
          - integer
          - 'null'
          format: int64
          description: For each partition.
        replayable_ms:
          $ref: '#/components/schemas/Figure'
          description: How far back every partition has its records now.
        allowed_ms:
          $ref: '#/components/schemas/Figure'
          description: How far back the limits let it go, at the measured throughput.
        replay_window_ms:
          type:
          - integer
          - 'null'
          format: int64
          description: What its owners have declared that they need.
        replay_window_version:
          type: string
          description: For `If-Match`, when declaring another.
        keeps_window:
          type:
          - boolean
          - 'null'
          description: Whether the limits allow that. Null when none is declared, or it can't be told.
        bytes_per_minute:
          $ref: '#/components/schemas/Figure'
          description: One replica's bytes, as the mean of up to a day.
        size:
          $ref: '#/components/schemas/Figure'
          description: Of all replicas.
        projected_size:
          $ref: '#/components/schemas/Figure'
          description: What the limits let that become.
    RetentionLimit:
      type: string
      description: 'Which limit decides how far back a topic''s records go. `none` keeps them for ever. Known values: `time`, `size`, `compaction`, `none`, `unknown`.'
      examples:
      - time
      x-extensible-enum:
      - time
      - size
      - compaction
      - none
      - unknown
    RetentionPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Retention'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Review:
      type: object
      description: An approval or a rejection.
      properties:
        reason:
          type:
          - string
          - 'null'
          description: For the audit, and for whoever asked. A rejection needs one.
          maxLength: 1000
      additionalProperties: false
    Role:
      type: object
      description: A named set of permissions.
      required:
      - name
      - permissions
      - built_in
      - version
      properties:
        name:
          type: string
          examples:
          - operator
        description:
          type:
          - string
          - 'null'
        permissions:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
        built_in:
          type: boolean
          description: It can't be changed or deleted.
        from_configuration:
          type: boolean
          description: It comes from weir.yaml, and can be changed only there.
        version:
          type: string
          description: For `If-Match`.
    RoleDefinition:
      type: object
      description: A role, whole. It gains whatever its permissions include.
      required:
      - permissions
      properties:
        description:
          type:
          - string
          - 'null'
        permissions:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
      additionalProperties: false
    RolePage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Role'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    SamplingPass:
      type: object
      description: One reading of a whole cluster.
      required:
      - started_at
      - duration_ms
      - requests
      - overran
      properties:
        started_at:
          type: string
          format: date-time
        duration_ms:
          type: integer
          format: int64
          examples:
          - 84
        lag_ms:
          type:
          - integer
          - 'null'
          format: int64
          description: How much of that it took to read every group's lag. Sizes and settings are read after it.
        requests:
          type: integer
          format: int64
          description: Requests sent to Kafka.
        overran:
          type: boolean
          description: It took longer than the interval, so the next pass began late.
        error:
          type:
          - string
          - 'null'
          description: Why it read nothing.
    SamplingPassPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/SamplingPass'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    SaslMechanism:
      type: string
      description: 'How Weir logs in, under Kafka''s name for it. Known values: `PLAIN`, `SCRAM-SHA-256`, `SCRAM-SHA-512`, `OAUTHBEARER`, `AWS_MSK_IAM`, `GSSAPI`.'
      examples:
      - PLAIN
      x-extensible-enum:
      - PLAIN
      - SCRAM-SHA-256
      - SCRAM-SHA-512
      - OAUTHBEARER
      - AWS_MSK_IAM
      - GSSAPI
    SaslSettings:
      type: object
      description: |-
        A login. OAUTHBEARER takes the client's id and secret as `username` and `password`, GSSAPI the principal as
        `username`, and AWS IAM an access key's id and secret, if it is not to use AWS's credential chain.
      properties:
        mechanism:
          oneOf:
          - $ref: '#/components/schemas/SaslMechanism'
          - type: 'null'
        username:
          type:
          - string
          - 'null'
        password:
          type:
          - string
          - 'null'
          format: password
          description: Left out, the stored one is kept, unless it would then go somewhere new.
        token_url:
          type:
          - string
          - 'null'
          description: 'For OAUTHBEARER: where client credentials are exchanged for a token.'
        scope:
          type:
          - string
          - 'null'
        extensions:
          type:
          - object
          - 'null'
          description: 'For OAUTHBEARER: what is sent beside the token, such as `logicalCluster`.'
          additionalProperties:
            type: string
          propertyNames:
            type: string
        aws:
          oneOf:
          - $ref: '#/components/schemas/AwsSettings'
            description: For AWS_MSK_IAM. With OAUTHBEARER, even an empty object makes the token an IAM signature.
          - type: 'null'
        kerberos:
          oneOf:
          - $ref: '#/components/schemas/KerberosSettings'
            description: For GSSAPI.
          - type: 'null'
      additionalProperties: false
    ScanProgress:
      type: object
      description: How far a search has come.
      required:
      - records
      - bytes
      - offsets_done
      - offsets_total
      - matches
      - unevaluable
      - incomplete
      - elapsed_ms
      properties:
        records:
          type: integer
          format: int64
        bytes:
          type: integer
          format: int64
          description: As fetched, and so before decompression. Under masks it is rounded down to whole MiB.
        offsets_done:
          type: integer
          format: int64
        offsets_total:
          type: integer
          format: int64
          description: Those that were left when this request began.
        matches:
          type: integer
          format: int64
        unevaluable:
          $ref: '#/components/schemas/Figure'
          description: Records on which the filter could not be evaluated. None of them matches.
        incomplete:
          type: boolean
          description: |-
            True once a record that may match has been missed or could not be judged, so that going on with the cursor
            does not give it either. The notices say why.
        elapsed_ms:
          type: integer
          format: int64
        remaining_ms:
          type:
          - integer
          - 'null'
          format: int64
          description: At the rate so far.
    SchemaCheck:
      type: object
      description: How a schema fits a subject, and the records of the subject's topic.
      required:
      - subject
      - schema_type
      - verdict
      - explanation
      - registry_messages
      - compatibility
      - differences
      - trial_hindered
      - groups
      - notices
      properties:
        subject:
          type: string
        schema_type:
          $ref: '#/components/schemas/SchemaType'
        verdict:
          $ref: '#/components/schemas/SchemaVerdict'
        explanation:
          type: string
          description: The verdict in one or more sentences, with who gave it.
        registry_messages:
          type: array
          items:
            type: string
          description: The registry's own reasons, if it gave any.
        compatibility:
          $ref: '#/components/schemas/Compatibility'
        compared_version:
          type:
          - integer
          - 'null'
          format: int32
          description: The version that `differences` are from, or that already has this schema. Null for a new subject.
        differences:
          type: array
          items:
            $ref: '#/components/schemas/SchemaDifference'
          description: Those that break something come first.
        trial:
          oneOf:
          - $ref: '#/components/schemas/SchemaTrial'
            description: Null if no records were tried. A notice then says why.
          - type: 'null'
        trial_hindered:
          type: boolean
          description: True if there may be records to try, and rights or a failure kept some or all of the sample from being tried.
        topic:
          type:
          - string
          - 'null'
          description: The existing topic that the subject is named after.
        groups:
          type: array
          items:
            type: string
          description: The groups that read that topic, and that the caller may see.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    SchemaComparison:
      type: object
      description: What differs between two versions of a subject.
      required:
      - from
      - to
      - differences
      - notices
      properties:
        from:
          type: integer
          format: int32
        to:
          type: integer
          format: int32
        differences:
          type: array
          items:
            $ref: '#/components/schemas/SchemaDifference'
          description: Those that break something come first.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          description: What could not be compared.
    SchemaDeletion:
      type: object
      description: Deletes one version, or the whole subject.
      properties:
        version:
          type:
          - integer
          - 'null'
          format: int32
          description: Without it, every version is deleted.
          minimum: 1
        permanent:
          type:
          - boolean
          - 'null'
          description: True deletes it for good, after which no record that uses it can be read. By default it is deleted softly.
      additionalProperties: false
    SchemaDeletionPreview:
      type: object
      description: What a deletion takes away, and what still uses it.
      required:
      - subject
      - permanent
      - versions
      - coverage
      - groups
      properties:
        subject:
          type: string
        permanent:
          type: boolean
        versions:
          type: array
          items:
            $ref: '#/components/schemas/VersionUsage'
        coverage:
          type: array
          items:
            $ref: '#/components/schemas/RecordCoverage'
          description: One for each topic that was searched for such records. A notice says why if there is none.
        groups:
          type: array
          items:
            type: string
          description: The groups that read those topics, and that the caller may see.
    SchemaDifference:
      type: object
      description: One difference between an older schema and a newer one.
      required:
      - path
      - kind
      - breaks_backward
      - breaks_forward
      - judged
      - message
      properties:
        path:
          type: string
          description: The field's names, with dots between them. It is empty for the schema as a whole.
          examples:
          - address.country
        kind:
          $ref: '#/components/schemas/DifferenceKind'
        before:
          type:
          - string
          - 'null'
          description: What it was, such as its type. Null if it is new.
        after:
          type:
          - string
          - 'null'
          description: What it is now. Null if it is gone.
        breaks_backward:
          type: boolean
          description: The newer schema can't read some records of the older.
        breaks_forward:
          type: boolean
          description: The older schema can't read some records of the newer.
        judged:
          type: boolean
          description: False if Weir can't tell whether it breaks anything. Both of the above are then false.
        message:
          type: string
          examples:
          - '`country` is new and has no default, so old records can''t be read.'
    SchemaReference:
      type: object
      description: Another schema that this one uses.
      required:
      - name
      - subject
      - version
      properties:
        name:
          type: string
        subject:
          type: string
        version:
          type: integer
          format: int32
    SchemaRegistration:
      type: object
      description: A schema to register, or to check.
      required:
      - type
      - schema
      properties:
        type:
          $ref: '#/components/schemas/SchemaType'
        schema:
          type: string
          description: The text of the .avsc, the .proto or the JSON Schema.
        references:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/SchemaReference'
      additionalProperties: false
      examples:
      - schema: '{"type":"string"}'
        type: avro
    SchemaTrial:
      type: object
      description: What a new schema made of a sample of the topic's records.
      required:
      - coverage
      - readable
      - unreadable
      - not_judged
      - failures
      properties:
        coverage:
          $ref: '#/components/schemas/RecordCoverage'
        readable:
          type: integer
          format: int64
          description: The records that it can read.
        unreadable:
          type: integer
          format: int64
          description: The records that it can't read.
        not_judged:
          type: integer
          format: int64
          description: The records that say nothing about it, such as tombstones and those without a known schema.
        failures:
          type: array
          items:
            $ref: '#/components/schemas/TrialFailure'
          description: The commonest reasons first. They never repeat a record's content.
    SchemaType:
      type: string
      description: 'The language of a schema. Known values: `avro`, `protobuf`, `json_schema`.'
      examples:
      - avro
      x-extensible-enum:
      - avro
      - protobuf
      - json_schema
    SchemaVerdict:
      type: string
      description: |-
        Whether a schema meets its subject's level. `registered` means that the subject already has it, and `invalid`
        that it is no schema of its type. Known values: `compatible`, `registered`, `incompatible`, `invalid`, `unknown`.
      examples:
      - compatible
      x-extensible-enum:
      - compatible
      - registered
      - incompatible
      - invalid
      - unknown
    SchemaVersion:
      type: object
      description: One version of a subject.
      required:
      - subject
      - version
      - versions
      - deleted_versions
      - schema_type
      - text
      - references
      properties:
        subject:
          type: string
          examples:
          - orders-value
        version:
          type: integer
          format: int32
        versions:
          type: array
          items:
            type: integer
            format: int32
          description: Every version of the subject that is not deleted.
        deleted_versions:
          type: array
          items:
            type: integer
            format: int32
          description: The versions that are deleted softly. Records that use them can still be read.
        id:
          type:
          - integer
          - 'null'
          format: int32
          description: Null for an uploaded schema.
        schema_type:
          $ref: '#/components/schemas/SchemaType'
        text:
          type: string
        references:
          type: array
          items:
            $ref: '#/components/schemas/SchemaReference'
        compatibility:
          oneOf:
          - $ref: '#/components/schemas/Compatibility'
            description: Null for an uploaded schema, and if it could not be read.
          - type: 'null'
        topic:
          type:
          - string
          - 'null'
          description: The existing topic that the subject is named after.
    ScramMechanism:
      type: string
      description: 'How a password is kept and proved. Known values: `SCRAM-SHA-256`, `SCRAM-SHA-512`.'
      examples:
      - SCRAM-SHA-256
      x-extensible-enum:
      - SCRAM-SHA-256
      - SCRAM-SHA-512
    SearchHit:
      type: object
      description: A group or topic whose name matches a search.
      required:
      - cluster
      - type
      - name
      properties:
        cluster:
          type: string
        type:
          $ref: '#/components/schemas/HitType'
        name:
          type: string
          examples:
          - orders
    SearchHitPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/SearchHit'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    SearchedTopics:
      type: object
      description: How much of each topic a search has covered. Topics that are hidden from the caller play no part in it.
      required:
      - matching
      - whole
      - unfinished
      properties:
        matching:
          type: integer
          format: int64
          description: How many topics match the patterns.
        whole:
          type: integer
          format: int64
          description: How many of those have been searched whole.
        unfinished:
          type: array
          items:
            $ref: '#/components/schemas/UnfinishedTopic'
          description: The others, up to 500. Those that the cursor does not mend come first.
    Series:
      type: object
      description: One line of a chart.
      required:
      - name
      - quality
      - values
      properties:
        name:
          $ref: '#/components/schemas/SeriesName'
        broker:
          type:
          - integer
          - 'null'
          format: int32
          description: Set for a broker's share of the traffic.
        group:
          type:
          - string
          - 'null'
          description: Set for one group's time lag in a cluster's history.
        request:
          oneOf:
          - $ref: '#/components/schemas/RequestType'
            description: Set for the total time and the throttle time of one type of request.
          - type: 'null'
        quality:
          $ref: '#/components/schemas/Quality'
        reason:
          type:
          - string
          - 'null'
          description: Why it is an estimate.
        values:
          type: array
          items:
            type:
            - integer
            - 'null'
            format: int64
          description: Null where Weir was not running, or could not read it.
    SeriesName:
      type: string
      description: |-
        What a series measures. Rates are by the minute, and `health` runs from 0 (healthy) by 1 (unknown) and
        2 (degraded) to 3 (critical). The times of requests and of their phases are 99th percentiles,
        and `throttle_ms` is the 99.9th. Known values: `lag`, `time_lag_ms`, `committed`, `end`, `produced_per_minute`, `consumed_per_minute`, `size`, `bytes_per_minute`, `traffic_per_mille`, `health`, `under_replicated_partitions`, `offline_partitions`, `unreachable_brokers`, `bytes_out_per_minute`, `round_trip_us`, `handler_idle_per_mille`, `network_idle_per_mille`, `gc_per_mille`, `isr_shrinks_per_minute`, `isr_expands_per_minute`, `request_ms`, `request_queue_ms`, `local_ms`, `remote_ms`, `throttle_ms`, `response_queue_ms`, `response_send_ms`.
      examples:
      - lag
      x-extensible-enum:
      - lag
      - time_lag_ms
      - committed
      - end
      - produced_per_minute
      - consumed_per_minute
      - size
      - bytes_per_minute
      - traffic_per_mille
      - health
      - under_replicated_partitions
      - offline_partitions
      - unreachable_brokers
      - bytes_out_per_minute
      - round_trip_us
      - handler_idle_per_mille
      - network_idle_per_mille
      - gc_per_mille
      - isr_shrinks_per_minute
      - isr_expands_per_minute
      - request_ms
      - request_queue_ms
      - local_ms
      - remote_ms
      - throttle_ms
      - response_queue_ms
      - response_send_ms
    Session:
      type: object
      description: Who is calling.
      required:
      - permissions
      - entitlements
      - teams
      - can_sign_in
      - setup_required
      properties:
        user:
          type:
          - string
          - 'null'
          description: Null when nobody is signed in.
          examples:
          - admin
        permissions:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
          description: Those that the caller has on anything.
        entitlements:
          type: array
          items:
            $ref: '#/components/schemas/Entitlement'
          description: Where the caller's teams give them. A token's own scope narrows these further.
        teams:
          type: array
          items:
            type: string
        sign_in:
          oneOf:
          - $ref: '#/components/schemas/SignInMethod'
          - type: 'null'
        single_sign_on:
          type:
          - string
          - 'null'
          description: The identity provider's name, if there is one. `/api/v1/auth/oidc/start` leads to it.
        has_directory:
          type: boolean
          description: Whether people can sign in with their name and password in an LDAP directory.
        can_sign_in:
          type: boolean
          description: False while there is no user, no identity provider and no directory.
        csrf_token:
          type:
          - string
          - 'null'
          description: A browser sends it as `X-CSRF-Token` with every request other than GET.
        setup_required:
          type: boolean
          description: True until the administrator's password has been set.
    Setting:
      type: object
      description: One setting.
      required:
      - name
      - source
      - sensitive
      - read_only
      properties:
        name:
          type: string
          examples:
          - retention.ms
        value:
          type:
          - string
          - 'null'
          description: Null when unset or sensitive.
          examples:
          - '86400000'
        source:
          $ref: '#/components/schemas/SettingSource'
        default:
          type:
          - string
          - 'null'
          description: Kafka's built-in value. Null when there is none, or the broker does not tell.
        sensitive:
          type: boolean
        read_only:
          type: boolean
        description:
          type:
          - string
          - 'null'
          description: The broker's own description, as plain text.
    SettingChange:
      type: object
      description: One setting, before and after.
      required:
      - name
      - before_source
      - after_source
      - sensitive
      properties:
        name:
          type: string
          examples:
          - retention.ms
        before:
          type:
          - string
          - 'null'
          description: Null when unset or sensitive.
        before_source:
          $ref: '#/components/schemas/SettingSource'
        after:
          type:
          - string
          - 'null'
          description: For a removed override, what it falls back to. Null when that is sensitive or not known.
        after_source:
          $ref: '#/components/schemas/SettingSource'
          description: '`topic`, unless the override is removed.'
        sensitive:
          type: boolean
        accepted:
          type:
          - boolean
          - 'null'
          description: The broker's verdict. Null if it gave none on this value alone.
        objection:
          type:
          - string
          - 'null'
          description: The broker's reason for rejecting it.
    SettingImportance:
      type: string
      description: 'How much a setting matters, according to its plugin. Known values: `high`, `medium`, `low`.'
      examples:
      - high
      x-extensible-enum:
      - high
      - medium
      - low
    SettingPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Setting'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    SettingSource:
      type: string
      description: |-
        Where the value in force is set: on this topic or group, on one broker or on all at run time, in the
        broker's file, or nowhere. Known values: `topic`, `group`, `broker`, `cluster_default`, `broker_file`, `default`, `unknown`.
      examples:
      - topic
      x-extensible-enum:
      - topic
      - group
      - broker
      - cluster_default
      - broker_file
      - default
      - unknown
    Setup:
      type: object
      description: The administrator's first password.
      required:
      - token
      - password
      properties:
        token:
          type: string
          description: What follows `#` in the link that Weir printed when it started.
          examples:
          - q2Vt0X9a7mWcYh3LxkR1sPdE8uJfNb5ZgTo4AiCy6Hw
        password:
          type: string
          format: password
          maxLength: 1024
          minLength: 12
      additionalProperties: false
    Severity:
      type: string
      description: 'How much it matters. Known values: `info`, `warning`, `critical`.'
      examples:
      - info
      x-extensible-enum:
      - info
      - warning
      - critical
    SignIn:
      type: object
      description: A user's name and password.
      required:
      - username
      - password
      properties:
        username:
          type: string
          examples:
          - admin
        password:
          type: string
          format: password
      additionalProperties: false
    SignInMethod:
      type: string
      description: 'How a user signs in. One who can''t is an owner for a pipeline''s tokens. Known values: `password`, `single_sign_on`, `directory`, `none`.'
      examples:
      - password
      x-extensible-enum:
      - password
      - single_sign_on
      - directory
      - none
    Signal:
      type: object
      description: |-
        Sent after each sampling pass, and again when its statuses are worked out, in under 8 KiB.
        The cluster's lists are worth reading again.
      required:
      - cluster
      - everything
      - groups
      - topics
      properties:
        cluster:
          type: string
          examples:
          - production
        everything:
          type: boolean
          description: 'Anything may have changed: too much to name, or the cluster itself.'
        groups:
          type: array
          items:
            type: string
        topics:
          type: array
          items:
            type: string
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
    Silence:
      type: object
      description: While it lasts, the alerts that it matches are shown and not sent.
      required:
      - id
      - spares_connectors
      - created_by
      - ends_at
      - alert_count
      - notices
      properties:
        id:
          type: string
        rule:
          type:
          - string
          - 'null'
        group:
          type:
          - string
          - 'null'
        topic:
          type:
          - string
          - 'null'
        broker:
          type:
          - integer
          - 'null'
          format: int32
        connector:
          type:
          - string
          - 'null'
        spares_connectors:
          type: boolean
          description: True if it leaves the alerts of connectors alone, because its maker could not silence every connector.
        reason:
          type:
          - string
          - 'null'
        created_by:
          type: string
          examples:
          - admin
        ends_at:
          type: string
          format: date-time
        alert_count:
          type: integer
          format: int64
          description: The open alerts that it matches now.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          description: Why it can match nothing as things are, such as a name that no group has.
    SilenceInput:
      type: object
      description: |-
        Matches the alerts that have all of the names given. With none, it matches all of the cluster's. In the
        rule, the group, the topic and the connector, `*` stands for any text.
      required:
      - duration_seconds
      properties:
        rule:
          type:
          - string
          - 'null'
        group:
          type:
          - string
          - 'null'
        topic:
          type:
          - string
          - 'null'
        broker:
          type:
          - integer
          - 'null'
          format: int32
        connector:
          type:
          - string
          - 'null'
        duration_seconds:
          type: integer
          format: int64
          description: Up to 30 days.
          maximum: 2592000
          minimum: 1
        reason:
          type:
          - string
          - 'null'
      additionalProperties: false
      examples:
      - duration_seconds: 3600
        group: billing
        reason: Replaying an hour
    SilenceMatches:
      type: object
      description: What a silence would match now.
      required:
      - alert_count
      - alerts
      - notices
      properties:
        alert_count:
          type: integer
          format: int64
          description: Open alerts, pending ones too.
        alerts:
          type: array
          items:
            $ref: '#/components/schemas/Alert'
          description: The first 20 of them.
        group_count:
          type:
          - integer
          - 'null'
          format: int64
          description: The groups that `group` matches. Null without it, and until the cluster has answered.
        topic_count:
          type:
          - integer
          - 'null'
          format: int64
          description: Likewise for `topic`.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          description: Why it can match nothing as things are.
    SilencePage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Silence'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    SinkOffsetMove:
      type: object
      description: Where a sink goes on reading one partition.
      required:
      - topic
      - partition
      properties:
        topic:
          type: string
        partition:
          type: integer
          format: int32
        before:
          type:
          - integer
          - 'null'
          format: int64
          description: Null if it has no offset now.
        after:
          type:
          - integer
          - 'null'
          format: int64
          description: Null if its offset is removed.
        start:
          type:
          - integer
          - 'null'
          format: int64
          description: The start of the log. Null if it could not be read.
        end:
          type:
          - integer
          - 'null'
          format: int64
          description: The end of the log. Null if it could not be read.
    SizeSpread:
      type: object
      description: Bytes before compression. Of a masked part, they are those of what the caller sees.
      required:
      - min
      - median
      - p99
      - max
      - mean
      properties:
        min:
          type: integer
          format: int64
        median:
          type: integer
          format: int64
        p99:
          type: integer
          format: int64
        max:
          type: integer
          format: int64
        mean:
          type: integer
          format: int64
    Source:
      type: object
      description: A source and its health. Kafka's figures are from the sample.
      required:
      - name
      - cluster
      - topic
      - backend
      - origin
      - start
      - columns
      - version
      - paused
      - state
      - can_be_taken_over
      - table
      - group
      - record_bytes
      - storage_bytes
      - last_arrival_ms
      - rows_last_minute
      - kafka_lag
      - partitions
      - incidents
      - notices
      properties:
        name:
          type: string
          examples:
          - orders
        cluster:
          type: string
        topic:
          type: string
        backend:
          $ref: '#/components/schemas/Backend'
        origin:
          $ref: '#/components/schemas/Origin'
        start:
          $ref: '#/components/schemas/SourceStart'
        start_time:
          type:
          - string
          - 'null'
          format: date-time
        keep_ms:
          type:
          - integer
          - 'null'
          format: int64
        keep_bytes:
          type:
          - integer
          - 'null'
          format: int64
        columns:
          type: array
          items:
            type: string
        version:
          type: string
          description: For `If-Match`.
        paused:
          type: boolean
          description: Whether someone has paused it. A full disk pauses it too, until there is room.
        state:
          $ref: '#/components/schemas/SourceState'
        can_be_taken_over:
          type: boolean
          description: Whether its rows are out of this instance's reach, so that `/takeovers` may apply.
        message:
          type:
          - string
          - 'null'
          description: Why it is not landing.
        table:
          type: string
          examples:
          - raw__orders
        group:
          type: string
          description: The consumer group that it commits to.
          examples:
          - weir-source-orders
        rows:
          type:
          - integer
          - 'null'
          format: int64
          description: Null when its store does not answer.
        record_bytes:
          $ref: '#/components/schemas/Figure'
          description: What `keep_bytes` limits.
        storage_bytes:
          $ref: '#/components/schemas/Figure'
        oldest:
          oneOf:
          - $ref: '#/components/schemas/Boundary'
            description: The first retained record, by the broker's time.
          - type: 'null'
        newest:
          oneOf:
          - $ref: '#/components/schemas/Boundary'
          - type: 'null'
        last_arrival_ms:
          $ref: '#/components/schemas/Figure'
          description: Since the newest row landed. It says nothing of lag.
        rows_last_minute:
          $ref: '#/components/schemas/Figure'
        kafka_lag:
          $ref: '#/components/schemas/Figure'
          description: High watermarks minus commits. It says nothing of arrivals.
        generation:
          type:
          - integer
          - 'null'
          format: int32
          description: It rises from 1 each time that the topic's offsets start afresh. Null until it has begun.
        lost:
          type:
          - integer
          - 'null'
          format: int64
          description: Offsets that were gone, or could not be read, when their turn came.
        partitions:
          type: array
          items:
            $ref: '#/components/schemas/SourcePartition'
          description: Empty in lists.
        incidents:
          type: array
          items:
            $ref: '#/components/schemas/Incident'
          description: The last 50, newest first. Empty in lists.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    SourceInput:
      type: object
      description: A source to define.
      required:
      - name
      - topic
      properties:
        name:
          type: string
          description: No two have the same, whatever their clusters.
          pattern: ^[a-z0-9_]{1,48}$
        topic:
          type: string
        backend:
          oneOf:
          - $ref: '#/components/schemas/Backend'
            description: '`sqlite` by default.'
          - type: 'null'
        start:
          oneOf:
          - $ref: '#/components/schemas/SourceStart'
            description: '`earliest` by default, or `time` if that is given.'
          - type: 'null'
        start_time:
          type:
          - string
          - 'null'
          format: date-time
        keep_ms:
          type:
          - integer
          - 'null'
          format: int64
          description: How long a row is kept after it has landed. For ever by default.
        keep_bytes:
          type:
          - integer
          - 'null'
          format: int64
          description: The most bytes of keys, values and headers to keep. The first rows to land go first.
        columns:
          type:
          - array
          - 'null'
          items:
            type: string
          description: The fields that the app shows as columns.
      additionalProperties: false
      examples:
      - name: orders
        topic: orders
    SourceLimits:
      type: object
      description: What is left out stays as it is.
      properties:
        keep_ms:
          type:
          - integer
          - 'null'
          format: int64
          description: -1 lifts the limit.
        keep_bytes:
          type:
          - integer
          - 'null'
          format: int64
          description: Likewise.
      additionalProperties: false
      examples:
      - keep_ms: 86400000
    SourcePage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Source'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    SourcePartition:
      type: object
      description: Three offsets, each the next to come. What is not known is null.
      required:
      - partition
      - kafka_lag
      properties:
        partition:
          type: integer
          format: int32
        landed:
          type:
          - integer
          - 'null'
          format: int64
        committed:
          type:
          - integer
          - 'null'
          format: int64
        end:
          type:
          - integer
          - 'null'
          format: int64
        kafka_lag:
          $ref: '#/components/schemas/Figure'
    SourcePreview:
      type: object
      description: What a change removes of a source, counted when it was read. Rows that land later count too.
      required:
      - source
      properties:
        source:
          type: string
        rows:
          type:
          - integer
          - 'null'
          format: int64
          description: Null if its store could not be read.
        rows_deleted:
          type:
          - integer
          - 'null'
          format: int64
          description: Likewise.
    SourceStart:
      type: string
      description: 'Where a new source begins. Known values: `earliest`, `latest`, `time`.'
      examples:
      - earliest
      x-extensible-enum:
      - earliest
      - latest
      - time
    SourceState:
      type: string
      description: |-
        `waiting` is kept from landing some or all of the topic, and keeps trying. `elsewhere` is embedded in
        another instance. Known values: `landing`, `paused`, `waiting`, `elsewhere`.
      examples:
      - landing
      x-extensible-enum:
      - landing
      - paused
      - waiting
      - elsewhere
    SourceUpdate:
      type: object
      description: What is left out stays as it is.
      properties:
        paused:
          type:
          - boolean
          - 'null'
        keep_ms:
          type:
          - integer
          - 'null'
          format: int64
          description: -1 lifts the limit. On a source that has rows, a lower one needs `/limit-changes`.
        keep_bytes:
          type:
          - integer
          - 'null'
          format: int64
          description: Likewise.
        columns:
          type:
          - array
          - 'null'
          items:
            type: string
      additionalProperties: false
    State:
      type: object
      description: Read from the brokers for this request, and whole or not at all.
      required:
      - topics
      - setting_names
      - notices
      properties:
        topics:
          type: array
          items:
            $ref: '#/components/schemas/TopicState'
          description: In order of name, without Kafka's own.
        acls:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Acl'
          description: Null if the cluster has no authorizer or does not offer them, or the caller may not see them.
        quotas:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Quota'
          description: Null if the cluster does not offer them, or the caller or Weir may not see them.
        setting_names:
          type: array
          items:
            type: string
          description: The settings that a topic can have here. Empty if there is no topic to ask.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Step:
      type: object
      description: One part of a change that can succeed or fail by itself.
      required:
      - target
      properties:
        target:
          type: string
          description: A partition, setting, entry and so on.
          examples:
          - orders-3
        before:
          type:
          - string
          - 'null'
          description: Null if it had no value, or did not exist.
          examples:
          - '4711'
        after:
          type:
          - string
          - 'null'
          description: The value aimed at. Null to remove it.
          examples:
          - '0'
        outcome:
          oneOf:
          - $ref: '#/components/schemas/StepOutcome'
            description: Null until the change has ended, and if it was never sent.
          - type: 'null'
        detail:
          type:
          - string
          - 'null'
          description: Why it failed or is unknown, with what was read.
    StepOutcome:
      type: string
      description: 'How a step ended, by what Weir read from Kafka afterwards. Known values: `applied`, `failed`, `unknown`.'
      examples:
      - applied
      x-extensible-enum:
      - applied
      - failed
      - unknown
    StopCheck:
      type: object
      description: Whether a broker can be stopped without harm.
      required:
      - reasons
      - partitions
      - sampled_at
      properties:
        safe:
          type:
          - boolean
          - 'null'
          description: Null if nothing is known to speak against it, and not everything is known.
        reasons:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          description: What speaks against it, and what is not known.
        partitions:
          type: array
          items:
            $ref: '#/components/schemas/PartitionAtRisk'
          description: The first 5,000, those that would go offline first.
        sampled_at:
          type: string
          format: date-time
    StopRisk:
      type: string
      description: 'What stopping a broker would do to a partition. Known values: `offline`, `below_min_in_sync`.'
      examples:
      - offline
      x-extensible-enum:
      - offline
      - below_min_in_sync
    StreamEvent:
      type: object
      description: One line of a stream.
      required:
      - type
      - records
      - notices
      properties:
        type:
          $ref: '#/components/schemas/StreamEventType'
        records:
          type: array
          items:
            $ref: '#/components/schemas/Record'
        scan:
          oneOf:
          - $ref: '#/components/schemas/ScanProgress'
          - type: 'null'
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
        next_cursor:
          type:
          - string
          - 'null'
          description: 'With `end`: set if there is more to search.'
        error:
          oneOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
        topics:
          oneOf:
          - $ref: '#/components/schemas/SearchedTopics'
            description: Set for a search of several topics.
          - type: 'null'
        provisional:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/Record'
          description: |-
            With `progress`, in a search of several topics: the earliest matches so far, if they have changed. Each
            such list replaces the one before, and `records` replace the last.
    StreamEventType:
      type: string
      description: 'What a line of a stream holds. `end` or `error` is its last. Known values: `records`, `progress`, `end`, `error`.'
      examples:
      - records
      x-extensible-enum:
      - records
      - progress
      - end
      - error
    Subject:
      type: object
      description: A subject of the schema registry, or an uploaded schema.
      required:
      - name
      - uploaded
      properties:
        name:
          type: string
          examples:
          - orders-value
        uploaded:
          type: boolean
        schema_type:
          oneOf:
          - $ref: '#/components/schemas/SchemaType'
            description: The type of its latest version. Null if that could not be read.
          - type: 'null'
        version_count:
          type:
          - integer
          - 'null'
          format: int32
          description: Without those that are deleted. Null if they could not be read.
        latest_version:
          type:
          - integer
          - 'null'
          format: int32
        compatibility:
          oneOf:
          - $ref: '#/components/schemas/Compatibility'
            description: Null for an uploaded schema, and if it could not be read.
          - type: 'null'
        topic:
          type:
          - string
          - 'null'
          description: The existing topic that it is named after.
    SubjectPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Subject'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    SubjectState:
      type: object
      description: A subject's latest version and its own level, for comparing it with a file.
      required:
      - name
      - type
      - schema
      - references
      properties:
        name:
          type: string
        type:
          $ref: '#/components/schemas/SchemaType'
        schema:
          type: string
        references:
          type: array
          items:
            $ref: '#/components/schemas/SchemaReference'
        compatibility:
          oneOf:
          - $ref: '#/components/schemas/CompatibilityLevel'
            description: Null if the subject has no level of its own.
          - type: 'null'
    SubjectStatePage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/SubjectState'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Subscription:
      type: object
      description: One group on one topic.
      required:
      - group
      - topic
      - type
      - state
      - partition_count
      - lag
      - time_lag_ms
      - lag_trend
      - flags
      properties:
        group:
          type: string
          examples:
          - billing
        topic:
          type: string
          examples:
          - orders
        type:
          $ref: '#/components/schemas/GroupType'
        state:
          $ref: '#/components/schemas/GroupState'
        member_count:
          type:
          - integer
          - 'null'
          format: int32
          description: Members that hold a partition of this topic.
        partition_count:
          type: integer
          format: int32
        lag:
          $ref: '#/components/schemas/Figure'
        status:
          oneOf:
          - $ref: '#/components/schemas/GroupStatus'
            description: Null until Weir has looked at it.
          - type: 'null'
        time_lag_ms:
          $ref: '#/components/schemas/Figure'
          description: The age of the oldest unread record, as of the latest sample.
        lag_trend:
          type: array
          items:
            type:
            - integer
            - 'null'
            format: int64
          description: The lag in each of up to 30 minutes, oldest first.
        flags:
          type: array
          items:
            $ref: '#/components/schemas/OffsetFlag'
        lost:
          type:
          - integer
          - 'null'
          format: int64
          description: 'With `below_start`: the part of the lag that retention has removed.'
    SubscriptionPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Subscription'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Suspect:
      type: object
      description: A record that differs from its neighbours.
      required:
      - offset
      - oddity
      - reason
      properties:
        offset:
          type: integer
          format: int64
          examples:
          - 4714
        oddity:
          $ref: '#/components/schemas/Oddity'
        reason:
          type: string
          examples:
          - Its value is plain text, where its neighbours have an object.
    Suspects:
      type: object
      description: |-
        The records after an offset that differ from their neighbours. It is a suspicion: only a consumer's own log
        can say what it failed on.
      required:
      - items
      - examined
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Suspect'
          description: The likeliest first, and up to 20. Of those that differ in the same way, the first three.
        examined:
          type: integer
          format: int64
          description: How many records were looked at, from the offset on.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Target:
      type: object
      description: 'Each type but `earliest` and `latest` takes one field: `shift` takes `by`, the others their namesake.'
      required:
      - type
      properties:
        type:
          type: string
          description: Where a reset takes each partition.
          enum:
          - earliest
          - latest
          - time
          - offset
          - shift
          - group
          - offsets
        time:
          type:
          - string
          - 'null'
          format: date-time
          description: Goes to the first record stamped at or after it.
        offset:
          type:
          - integer
          - 'null'
          format: int64
          minimum: 0
        by:
          type:
          - integer
          - 'null'
          format: int64
          description: Negative goes back.
        group:
          type:
          - string
          - 'null'
          description: The group whose offsets to copy.
        offsets:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/TopicOffset'
      additionalProperties: false
    TargetState:
      type: string
      description: 'The state that a connector is asked to be in. A paused connector keeps its tasks, and a stopped one has none. Known values: `running`, `paused`, `stopped`.'
      examples:
      - running
      x-extensible-enum:
      - running
      - paused
      - stopped
    Team:
      type: object
      description: People who hold the same roles.
      required:
      - name
      - members
      - provider_groups
      - grants
      - version
      properties:
        name:
          type: string
          examples:
          - payments
        members:
          type: array
          items:
            type: string
          description: Users' names.
        provider_groups:
          type: array
          items:
            type: string
          description: Whoever the identity provider or the directory puts in one of these is a member too.
        grants:
          type: array
          items:
            $ref: '#/components/schemas/Grant'
        from_configuration:
          type: boolean
          description: It comes from weir.yaml, and can be changed only there.
        version:
          type: string
          description: For `If-Match`.
    TeamDefinition:
      type: object
      description: A team, whole.
      required:
      - grants
      properties:
        members:
          type:
          - array
          - 'null'
          items:
            type: string
        provider_groups:
          type:
          - array
          - 'null'
          items:
            type: string
        grants:
          type: array
          items:
            $ref: '#/components/schemas/Grant'
      additionalProperties: false
    TeamPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Team'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    TestOutcome:
      type: string
      description: 'A step is skipped if it is not configured, or an earlier one failed. Known values: `passed`, `failed`, `skipped`.'
      examples:
      - passed
      x-extensible-enum:
      - passed
      - failed
      - skipped
    TestStep:
      type: object
      description: One step of a test.
      required:
      - name
      - outcome
      - detail
      properties:
        name:
          $ref: '#/components/schemas/TestStepName'
        outcome:
          $ref: '#/components/schemas/TestOutcome'
        detail:
          type: string
    TestStepName:
      type: string
      description: 'One step on the way to a cluster. Only a login by AWS IAM or Kerberos has the step `credentials`. Known values: `name`, `connection`, `tls`, `credentials`, `login`, `advertised_addresses`.'
      examples:
      - name
      x-extensible-enum:
      - name
      - connection
      - tls
      - credentials
      - login
      - advertised_addresses
    Throttle:
      type: object
      description: How fast a running job may write.
      properties:
        records_per_second:
          type:
          - integer
          - 'null'
          format: int64
          description: Null lifts the throttle.
          minimum: 1
      additionalProperties: false
    TimelineEvent:
      type: object
      description: One entry of a timeline. It stands for one event, or for a run of like events.
      required:
      - id
      - at
      - kind
      - message
      - count
      - details
      properties:
        id:
          type: string
        at:
          type: string
          format: date-time
          description: When it happened or, if there is a `since`, when Weir noticed it.
        since:
          type:
          - string
          - 'null'
          format: date-time
          description: It happened between this time and `at`.
        kind:
          $ref: '#/components/schemas/EventKind'
        message:
          type: string
          examples:
          - 'The settings of orders were changed outside Weir: retention.ms from 604800000 to 3600000.'
        origin:
          oneOf:
          - $ref: '#/components/schemas/EventOrigin'
          - type: 'null'
        count:
          type: integer
          format: int64
          description: How many events it stands for.
        details:
          type: array
          items:
            type: string
          description: For a run of events, the messages of the newest 20.
        change_id:
          type:
          - string
          - 'null'
          description: Set for a change made in Weir that the caller may see, as is `actor`.
        audit_id:
          type:
          - string
          - 'null'
          description: The change's entry in the audit, if the caller may read that.
        actor:
          type:
          - string
          - 'null'
        link:
          type:
          - string
          - 'null'
          description: The app's page for what it is about, without the base path.
    TimelineEventPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/TimelineEvent'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Timestamps:
      type: string
      description: 'Whether the copies keep the timestamps of the originals, or are stamped when they are written. Known values: `keep`, `new`.'
      examples:
      - keep
      x-extensible-enum:
      - keep
      - new
    TlsSettings:
      type: object
      description: TLS, and with a keystore mutual TLS.
      properties:
        verification:
          oneOf:
          - $ref: '#/components/schemas/TlsVerification'
            description: '`full` by default.'
          - type: 'null'
        truststore:
          oneOf:
          - $ref: '#/components/schemas/KeyFile'
            description: Whom to trust. The system's authorities by default.
          - type: 'null'
        keystore:
          oneOf:
          - $ref: '#/components/schemas/KeyFile'
            description: Weir's own certificate, with its key unless `key` has that.
          - type: 'null'
        key:
          oneOf:
          - $ref: '#/components/schemas/KeyFile'
            description: A PEM key by itself.
          - type: 'null'
        key_password:
          type:
          - string
          - 'null'
          format: password
          description: If it differs from the keystore's.
      additionalProperties: false
    TlsVerification:
      type: string
      description: 'What is checked of a broker''s certificate: its issuer and its host name, its issuer alone, or nothing. Known values: `full`, `issuer`, `none`.'
      examples:
      - full
      x-extensible-enum:
      - full
      - issuer
      - none
    Token:
      type: object
      description: An API token. It can do what both its scope and its owner allow at the moment of use.
      required:
      - id
      - name
      - owner
      - scope
      - created_at
      - expires_at
      properties:
        id:
          type: string
        name:
          type: string
          examples:
          - deploy
        owner:
          type: string
        scope:
          $ref: '#/components/schemas/Entitlement'
        created_at:
          type: string
          format: date-time
        expires_at:
          type: string
          format: date-time
        secret:
          type:
          - string
          - 'null'
          description: The bearer token. Only the answer that creates it has it.
    TokenInput:
      type: object
      description: A token to create. Patterns that are left out match all that the owner may reach.
      required:
      - name
      - permissions
      properties:
        name:
          type: string
          examples:
          - deploy
        owner:
          type:
          - string
          - 'null'
          description: The caller by default. Only an administrator can name another user.
        permissions:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
        clusters:
          type:
          - array
          - 'null'
          items:
            type: string
        topics:
          type:
          - array
          - 'null'
          items:
            type: string
        groups:
          type:
          - array
          - 'null'
          items:
            type: string
        connectors:
          type:
          - array
          - 'null'
          items:
            type: string
        expires_at:
          type:
          - string
          - 'null'
          format: date-time
          description: In 90 days by default, and in 366 at most.
      additionalProperties: false
    TokenPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Token'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    Topic:
      type: object
      description: A topic.
      required:
      - name
      - internal
      - partition_count
      - replication_factor
      - size
      - offset_span
      - under_replicated_partitions
      - offline_partitions
      - group_count
      - produced_per_minute
      - rate_trend
      - last_write
      - sources
      properties:
        name:
          type: string
          examples:
          - orders
        id:
          type:
          - string
          - 'null'
          description: Kafka's id, which changes when a topic is deleted and created again.
        internal:
          type: boolean
        partition_count:
          type: integer
          format: int32
          examples:
          - 6
        replication_factor:
          type: integer
          format: int32
          description: The fewest replicas that any partition has.
        cleanup_policy:
          type:
          - string
          - 'null'
          description: '`delete`, `compact`, or both. Null when the topic''s settings could not be read.'
        size:
          $ref: '#/components/schemas/Figure'
          description: Bytes on the brokers' own disks, all replicas together.
        offset_span:
          $ref: '#/components/schemas/Figure'
          description: |-
            End minus start. An upper bound on the records: compaction gaps, transaction markers and
            aborted records count too.
        under_replicated_partitions:
          $ref: '#/components/schemas/Figure'
        offline_partitions:
          $ref: '#/components/schemas/Figure'
        group_count:
          $ref: '#/components/schemas/Figure'
          description: Groups that have offsets or assignments on it.
        produced_per_minute:
          $ref: '#/components/schemas/Figure'
          description: Offsets a minute, over the last one or two.
        rate_trend:
          type: array
          items:
            type:
            - integer
            - 'null'
            format: int64
          description: That rate in each of up to 30 minutes, oldest first.
        last_write:
          $ref: '#/components/schemas/LastUse'
        sources:
          type: array
          items:
            type: string
          description: The names of the sources that keep its records.
    TopicCreation:
      type: object
      description: A new topic.
      required:
      - name
      - partition_count
      properties:
        name:
          type: string
          examples:
          - refunds
        partition_count:
          type: integer
          format: int32
          examples:
          - 6
          maximum: 10000
          minimum: 1
        replication_factor:
          type:
          - integer
          - 'null'
          format: int32
          description: Three by default, or as many as there are brokers.
          examples:
          - 3
          minimum: 1
        settings:
          type:
          - object
          - 'null'
          additionalProperties:
            type: string
          propertyNames:
            type: string
      additionalProperties: false
    TopicDetail:
      allOf:
      - $ref: '#/components/schemas/Topic'
      - type: object
        required:
        - partitions
        - masked_fields
        - masks_lifted
        - notices
        properties:
          partitions:
            type: array
            items:
              $ref: '#/components/schemas/Partition'
          masked_fields:
            type: array
            items:
              type: string
            description: The fields of its records that are masked.
          masks_lifted:
            type: boolean
            description: Whether the caller sees them all the same. Such reads are audited.
          sampled_at:
            type:
            - string
            - 'null'
            format: date-time
            description: Set only when the live read failed and this comes from the sample.
          notices:
            type: array
            items:
              $ref: '#/components/schemas/Notice'
      description: A topic with its partitions.
    TopicFlow:
      type: object
      description: |-
        The writers and readers of a topic that Weir can find, and that the caller may see. Kafka does not name a
        producer that has no transactional id, or a consumer that has no group.
      required:
      - writers
      - readers
      - notices
      properties:
        writers:
          type: array
          items:
            $ref: '#/components/schemas/Participant'
        readers:
          type: array
          items:
            $ref: '#/components/schemas/Participant'
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
          description: What may be missing, and why.
    TopicOffset:
      type: object
      description: An offset on a partition of a topic.
      required:
      - topic
      - partition
      - offset
      properties:
        topic:
          type: string
          examples:
          - orders
        partition:
          type: integer
          format: int32
          minimum: 0
        offset:
          type: integer
          format: int64
          examples:
          - 4711
          minimum: 0
      additionalProperties: false
    TopicPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Topic'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    TopicPreview:
      type: object
      description: A topic that is created, grown or deleted.
      required:
      - replication_factor
      - settings
      - groups
      properties:
        partition_count_before:
          type:
          - integer
          - 'null'
          format: int32
          description: Null for a new topic.
        partition_count_after:
          type:
          - integer
          - 'null'
          format: int32
          description: Null for a deleted topic.
        replication_factor:
          type: integer
          format: int32
        settings:
          type: object
          description: A new topic's overrides.
          additionalProperties:
            type: string
          propertyNames:
            type: string
        deleted:
          type:
          - integer
          - 'null'
          format: int64
          description: 'For a deletion: end minus start, when it was read. Whatever is written later is deleted too.'
        records:
          type:
          - integer
          - 'null'
          format: int64
          description: 'For a deletion: the committed records among those offsets, if they were few enough to count.'
        groups:
          type: array
          items:
            $ref: '#/components/schemas/GroupLoss'
          description: 'For a deletion: the groups that read it.'
        flow:
          oneOf:
          - $ref: '#/components/schemas/TopicFlow'
            description: 'For a deletion: its writers, and its readers besides groups.'
          - type: 'null'
    TopicState:
      type: object
      description: A topic's shape and overrides.
      required:
      - name
      - partitions
      - replicas
      - settings
      properties:
        name:
          type: string
        partitions:
          type: integer
          format: int32
        replicas:
          type: integer
          format: int32
        settings:
          type: object
          description: Without the throttles of a reassignment, and without what is sensitive.
          additionalProperties:
            type: string
          propertyNames:
            type: string
    TopicTraffic:
      type: object
      description: One topic's traffic on one broker.
      required:
      - topic
      - bytes_in_per_minute
      - bytes_out_per_minute
      properties:
        topic:
          type: string
        bytes_in_per_minute:
          type: integer
          format: int64
        bytes_out_per_minute:
          type: integer
          format: int64
    Transaction:
      type: object
      description: A transactional producer, as its coordinator knows it.
      required:
      - transactional_id
      - state
      - producer_id
      - producer_epoch
      - coordinator
      - timeout_ms
      - overdue
      - partitions
      properties:
        transactional_id:
          type: string
          examples:
          - ledger-writer-1
        state:
          $ref: '#/components/schemas/TransactionState'
        producer_id:
          type: integer
          format: int64
        producer_epoch:
          type: integer
          format: int32
        coordinator:
          type: integer
          format: int32
        started_at:
          type:
          - string
          - 'null'
          format: date-time
          description: Of the open transaction. Null when none is open.
        age_ms:
          type:
          - integer
          - 'null'
          format: int64
        timeout_ms:
          type: integer
          format: int64
        overdue:
          type: boolean
          description: It is open past its timeout, so its coordinator will abort it.
        partitions:
          type: array
          items:
            $ref: '#/components/schemas/HeldPartition'
          description: Where it holds back `read_committed` consumers.
    TransactionAbort:
      type: object
      description: Aborts the open transaction of a producer that its coordinator knows.
      required:
      - transactional_id
      properties:
        transactional_id:
          type: string
          examples:
          - ledger-writer-1
      additionalProperties: false
    TransactionPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Transaction'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    TransactionState:
      type: string
      description: 'The coordinator''s state of a transactional id. Known values: `ongoing`, `prepare_commit`, `prepare_abort`, `prepare_epoch_fence`, `complete_commit`, `complete_abort`, `empty`, `unknown`.'
      examples:
      - ongoing
      x-extensible-enum:
      - ongoing
      - prepare_commit
      - prepare_abort
      - prepare_epoch_fence
      - complete_commit
      - complete_abort
      - empty
      - unknown
    TrialFailure:
      type: object
      description: One reason why records can't be read, with the first such record.
      required:
      - reason
      - count
      - partition
      - offset
      properties:
        reason:
          type: string
        count:
          type: integer
          format: int64
        partition:
          type: integer
          format: int32
        offset:
          type: integer
          format: int64
    Truncation:
      type: object
      description: Deletes the start of a topic's log.
      required:
      - before
      properties:
        before:
          $ref: '#/components/schemas/Cut'
      additionalProperties: false
      examples:
      - before:
          time: 2026-01-31T10:00:00Z
          type: time
    TruncationPreview:
      type: object
      description: What a truncation deletes. The counts are of offsets, and so an upper bound on the records.
      required:
      - partitions
      - deleted
      - groups
      properties:
        partitions:
          type: array
          items:
            $ref: '#/components/schemas/PartitionCut'
        deleted:
          type: integer
          format: int64
        groups:
          type: array
          items:
            $ref: '#/components/schemas/GroupLoss'
          description: Every group that would lose records that it has not read.
        flow:
          oneOf:
          - $ref: '#/components/schemas/TopicFlow'
            description: The topic's writers, and its readers besides groups.
          - type: 'null'
    UnfinishedTopic:
      type: object
      description: A topic that has not been searched, or only partly.
      required:
      - topic
      - partly
      properties:
        topic:
          type: string
        partly:
          type: boolean
          description: False if none of it has been searched.
        reason:
          type:
          - string
          - 'null'
          description: Why records of it are missed for good. Null if the cursor goes on with it.
    UploadedSchema:
      type: object
      description: An .avsc or a .proto. A .proto can import another by its name here.
      required:
      - name
      - text
      properties:
        name:
          type: string
          examples:
          - order.proto
        text:
          type: string
        message:
          type:
          - string
          - 'null'
          description: 'For a .proto: the message''s full name. The file''s first by default.'
      additionalProperties: false
    User:
      type: object
      description: A person, or a pipeline's account.
      required:
      - name
      - sign_in
      - disabled
      - teams
      - provider_groups
      - created_at
      - version
      properties:
        name:
          type: string
          examples:
          - ada
        sign_in:
          $ref: '#/components/schemas/SignInMethod'
        disabled:
          type: boolean
          description: A disabled user can't sign in, and their tokens do not work.
        teams:
          type: array
          items:
            type: string
        provider_groups:
          type: array
          items:
            type: string
          description: As the identity provider or the directory gave them at the last sign-in.
        created_at:
          type: string
          format: date-time
        provider_groups_until:
          type:
          - string
          - 'null'
          format: date-time
          description: When the provider's groups stop counting, unless the user signs in again before.
        version:
          type: string
          description: For `If-Match`.
    UserInput:
      type: object
      description: A local user.
      required:
      - name
      properties:
        name:
          type: string
          examples:
          - ada
        password:
          type:
          - string
          - 'null'
          format: password
          description: Without one they can't sign in, and can only own tokens.
        teams:
          type:
          - array
          - 'null'
          items:
            type: string
      additionalProperties: false
    UserPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
      required:
      - items
      - notices
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/User'
        next_cursor:
          type:
          - string
          - 'null'
          description: Pass it as `cursor` for the next page. Only null ends the list.
        total:
          type:
          - integer
          - 'null'
          format: int64
          description: How many items match, on all pages. Null when that is not known.
        sampled_at:
          type:
          - string
          - 'null'
          format: date-time
          description: When Weir read this from Kafka. Null when it was read for this request.
        notices:
          type: array
          items:
            $ref: '#/components/schemas/Notice'
    UserUpdate:
      type: object
      description: What is left out stays as it is. A new password, or disabling, ends the user's sessions.
      properties:
        password:
          type:
          - string
          - 'null'
          format: password
        disabled:
          type:
          - boolean
          - 'null'
      additionalProperties: false
    VersionUsage:
      type: object
      description: A version, and the retained records that were found to use it.
      required:
      - version
      properties:
        version:
          type: integer
          format: int32
        id:
          type:
          - integer
          - 'null'
          format: int32
        record_count:
          type:
          - integer
          - 'null'
          format: int64
          description: Null if no records were looked at.
        example:
          oneOf:
          - $ref: '#/components/schemas/TopicOffset'
            description: One such record.
          - type: 'null'
    Visibility:
      type: string
      description: |-
        Why a consumer of committed records does not get this one. `held` is behind another's open transaction,
        and may itself turn out to be aborted. Known values: `aborted`, `open`, `held`.
      examples:
      - aborted
      x-extensible-enum:
      - aborted
      - open
      - held
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
    session:
      type: apiKey
      in: cookie
      name: weir_session
