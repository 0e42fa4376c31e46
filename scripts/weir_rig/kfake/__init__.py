"""franz-go's kfake, a broker that shares no code with Apache Kafka."""
