"""Runs Apache Kafka and its tools from Apache's own jars."""
