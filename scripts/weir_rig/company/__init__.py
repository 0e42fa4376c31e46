"""What a company runs beside Kafka: a directory, an identity provider, a mail server and a pooler."""
