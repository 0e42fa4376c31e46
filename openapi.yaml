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
      summary: Set the administrator's first password.
      description: Takes the token of the one-time link that Weir prints when it starts, and signs in as `admin`.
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
          description: Too many sign-ins are under way.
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
          description: Too many sign-ins are under way.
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
        Sorts by `name` or `health`.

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
  /api/v1/clusters/{cluster}/groups:
    get:
      tags:
      - groups
      summary: List groups of every type, with their lag.
      description: |-
        From the sample. Sorts by `name`, `type`, `state`, `member_count`, `topic_count` or `lag`.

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
          - Classic
          - Consumer
          - Share
          - Streams
          - Unknown
      - name: state
        in: query
        description: Keeps groups in this state. `rebalancing` covers the passing states of every protocol.
        required: false
        schema:
          type: string
        example: rebalancing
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
  /api/v1/clusters/{cluster}/subscriptions:
    get:
      tags:
      - groups
      summary: List each group on each of its topics.
      description: |-
        From the sample. Searches both names. Sorts by `name` (group, then topic), `topic`, `type`, `state`,
        `member_count`, `partition_count` or `lag`.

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
          - Classic
          - Consumer
          - Share
          - Streams
          - Unknown
      - name: state
        in: query
        description: Keeps groups in this state. `rebalancing` covers the passing states of every protocol.
        required: false
        schema:
          type: string
        example: rebalancing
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
  /api/v1/clusters/{cluster}/topics:
    get:
      tags:
      - topics
      summary: List topics.
      description: |-
        From the sample. Sorts by `name`, `partition_count`, `replication_factor`, `cleanup_policy`, `size`,
        `offset_span`, `group_count` or `under_replicated_partitions`.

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
          - Key
          - Value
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
  /api/v1/clusters/{cluster}/topics/{topic}/records:
    get:
      tags:
      - records
      summary: Browse a topic's committed records.
      description: |-
        In order within a partition, and by timestamp across partitions. The first page fixes the end offsets, so
        paging gives every record once and ends. Keys and values are cut to 4 KiB, and marked when they are.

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
          - Earliest
          - Latest
          - Offset
          - Time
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
        Server-sent events: `signal` after each sampling pass, and `heartbeat` every ten seconds, when the
        caller's credentials are checked again. Signals missed while disconnected are not replayed.

        Needs the permission `cluster:read`.
      operationId: stream_signals
      responses:
        '200':
          description: An endless stream. The data of a `signal` event has this shape.
          content:
            text/event-stream:
              schema:
                $ref: '#/components/schemas/Signal'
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
      summary: Read Weir's own metrics.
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
        brokers' version. Known values: `MoveRecord`, `CopyRecord`, `RetryRecord`, `DeleteRecord`, `BrokerSelector`, `Quorum`, `ConsumerProtocolGroups`, `ShareGroups`, `ShareGroupLag`, `StreamsGroups`, `DiskCapacity`, `FencedBrokers`.
      examples:
      - MoveRecord
      x-extensible-enum:
      - MoveRecord
      - CopyRecord
      - RetryRecord
      - DeleteRecord
      - BrokerSelector
      - Quorum
      - ConsumerProtocolGroups
      - ShareGroups
      - ShareGroupLag
      - StreamsGroups
      - DiskCapacity
      - FencedBrokers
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
    Cluster:
      type: object
      description: A Kafka cluster that Weir watches.
      required:
      - name
      - bootstrap
      - health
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
    Encoding:
      type: string
      description: 'How `data` holds the bytes. `utf8` whenever they are valid UTF-8. Known values: `Utf8`, `Base64`.'
      examples:
      - Utf8
      x-extensible-enum:
      - Utf8
      - Base64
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
    Group:
      type: object
      description: A group of any type, consumers or not.
      required:
      - name
      - type
      - state
      - lag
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
    GroupState:
      type: string
      description: 'Kafka''s state of a group. `unknown` when its coordinator could not be asked. Known values: `Stable`, `Empty`, `PreparingRebalance`, `CompletingRebalance`, `Assigning`, `Reconciling`, `NotReady`, `Dead`, `Unknown`.'
      examples:
      - Stable
      x-extensible-enum:
      - Stable
      - Empty
      - PreparingRebalance
      - CompletingRebalance
      - Assigning
      - Reconciling
      - NotReady
      - Dead
      - Unknown
    GroupType:
      type: string
      description: 'The protocol by which a group''s members share their work. Known values: `Classic`, `Consumer`, `Share`, `Streams`, `Unknown`.'
      examples:
      - Classic
      x-extensible-enum:
      - Classic
      - Consumer
      - Share
      - Streams
      - Unknown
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
        could not be checked. Known values: `Healthy`, `Unknown`, `Degraded`, `Critical`.
      examples:
      - Healthy
      x-extensible-enum:
      - Healthy
      - Unknown
      - Degraded
      - Critical
    HitType:
      type: string
      description: 'What a search found. Known values: `Group`, `Topic`.'
      examples:
      - Group
      x-extensible-enum:
      - Group
      - Topic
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
    OffsetFlag:
      type: string
      description: |-
        Something wrong with a commit: it is past the end of the log, retention has overtaken it, or its
        topic is deleted. Known values: `BeyondEnd`, `BelowStart`, `Gone`.
      examples:
      - BeyondEnd
      x-extensible-enum:
      - BeyondEnd
      - BelowStart
      - Gone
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
    Permission:
      type: string
      description: 'The right to do one thing. A destination is a topic, and a subscription is a group''s reading of one. Known values: `ClusterRead`, `DestinationRead`, `SubscriptionRead`, `RecordRead`, `MetricsRead`.'
      examples:
      - ClusterRead
      x-extensible-enum:
      - ClusterRead
      - DestinationRead
      - SubscriptionRead
      - RecordRead
      - MetricsRead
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
    Quality:
      type: string
      description: 'How far a figure can be trusted. Known values: `Exact`, `Estimate`, `Unavailable`.'
      examples:
      - Exact
      x-extensible-enum:
      - Exact
      - Estimate
      - Unavailable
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
      description: '`unknown` in ZooKeeper mode, and when the quorum''s leader does not answer. Known values: `Healthy`, `Degraded`, `Lost`, `Unknown`.'
      examples:
      - Healthy
      x-extensible-enum:
      - Healthy
      - Degraded
      - Lost
      - Unknown
    Record:
      type: object
      description: A committed record.
      required:
      - partition
      - offset
      - headers
      - header_count
      properties:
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
    RecordPage:
      type: object
      description: One page of a list, under 1 MiB. It may be empty and still have a next.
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
    Session:
      type: object
      description: Who is calling.
      required:
      - permissions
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
        Where the value in force is set: on this topic, on one broker or on all at run time, in the
        broker's file, or nowhere. Known values: `Topic`, `Broker`, `ClusterDefault`, `BrokerFile`, `Default`, `Unknown`.
      examples:
      - Topic
      x-extensible-enum:
      - Topic
      - Broker
      - ClusterDefault
      - BrokerFile
      - Default
      - Unknown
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
    Signal:
      type: object
      description: Sent after each sampling pass, in under 8 KiB. The cluster's lists are worth reading again.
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
    TopicDetail:
      allOf:
      - $ref: '#/components/schemas/Topic'
      - type: object
        required:
        - partitions
        - notices
        properties:
          partitions:
            type: array
            items:
              $ref: '#/components/schemas/Partition'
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
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
    session:
      type: apiKey
      in: cookie
      name: weir_session
