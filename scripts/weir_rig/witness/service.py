"""The operations that the witness offers. Each one's parameters are the fields of its command."""

from weir_rig.processes import Workspace
from weir_rig.serving import Service, by_name
from weir_rig.witness.access import Access
from weir_rig.witness.connection import Connection
from weir_rig.witness.decisions import Decisions
from weir_rig.witness.groups import Groups
from weir_rig.witness.members import Members
from weir_rig.witness.overrides import Overrides
from weir_rig.witness.records import Records
from weir_rig.witness.schemas import Schemas
from weir_rig.witness.topics import Topics
from weir_rig.witness.transactions import Transactions


def witness_service(workspace: Workspace, bootstrap: str, version: str) -> Service:
    connection = Connection(bootstrap)
    topics = Topics(connection)
    records = Records(connection, topics)
    schemas = Schemas(connection, records)
    groups = Groups(connection)
    members = Members(connection, topics, groups, workspace, version)
    overrides = Overrides(connection)
    transactions = Transactions(connection, topics, version)
    access = Access(connection)
    operations = by_name(
        topics.create_topics,
        topics.add_partitions,
        topics.delete_topic,
        topics.list_topics,
        topics.describe_topic,
        topics.watermarks,
        topics.delete_records,
        overrides.topic_overrides,
        overrides.set_topic_config,
        records.produce,
        records.end_transaction,
        records.fill,
        records.consume,
        records.seconds_throttled,
        schemas.produce_with_schema,
        schemas.consume_with_schema,
        transactions.transaction_state,
        transactions.hang_transaction,
        groups.commit,
        groups.commit_many,
        groups.commit_metadata,
        groups.commit_with_metadata,
        groups.committed,
        groups.list_groups,
        groups.describe_group,
        members.join,
        members.start_worker,
        members.start_writer,
        members.start_share_consumer,
        members.start_streams_app,
        members.start_spring_listener,
        members.start_connect_worker,
        members.start_reader,
        members.reader_offsets,
        members.leave,
        access.acls,
        access.create_acls,
        access.delete_acls,
        access.deny,
        access.is_let_in,
        Decisions(connection).decisions,
    )
    return Service({}, operations)
