"""A real Kafka Connect worker."""
