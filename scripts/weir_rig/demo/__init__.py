"""A small web shop that lives on a real Kafka node."""
