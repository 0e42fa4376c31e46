"""A small schema registry that speaks Confluent's API."""
