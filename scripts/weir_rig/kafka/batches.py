"""Hand-made record batches, and the Produce request that carries one."""

import struct

from weir_rig.kafka.wire import TIMEOUT_SECONDS, array, ask, int32, string, varint

PRODUCE = 0
TRANSACTIONAL = 0x10
NO_PRODUCER = -1


def crc32c(data: bytes) -> int:
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return crc ^ 0xFFFFFFFF


def sized(data: bytes) -> bytes:
    # Lengths inside a batch are zigzag-encoded.
    return varint(2 * len(data)) + data


def batch_of_one(value: bytes, millis: int, producer_id: int = NO_PRODUCER, epoch: int = -1) -> bytes:
    """With a producer id, it is the first batch of that producer's transaction."""
    no_attributes_or_deltas, null_key, no_headers = b"\0\0\0", b"\1", b"\0"
    record = sized(no_attributes_or_deltas + null_key + sized(value) + no_headers)
    attributes, sequence = (0, -1) if producer_id == NO_PRODUCER else (TRANSACTIONAL, 0)
    checked = struct.pack(">hiqqqhi", attributes, 0, millis, millis, producer_id, epoch, sequence)
    checked += array([record])
    leader_epoch, magic, base_offset = -1, 2, 0
    body = struct.pack(">ibI", leader_epoch, magic, crc32c(checked)) + checked
    return struct.pack(">qi", base_offset, len(body)) + body


def produce(
    address: str, topic: str, partition: int, batch: bytes, transactional_id: str | None = None
) -> int:
    """Returns the batch's offset."""
    all_replicas = -1
    request = string(transactional_id) + struct.pack(">hi", all_replicas, 1000 * TIMEOUT_SECONDS)
    request += array([string(topic) + array([int32(partition) + int32(len(batch)) + batch])])
    # From version 12 on, the broker would add the partition to the transaction by itself.
    reply = ask(address, PRODUCE, 8, request)
    reply.skip_to_only_partition()
    reply.raise_error_code()
    return reply.integer(8)
