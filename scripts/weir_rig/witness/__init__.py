"""An independent Kafka client, for tests to arrange a cluster and to check what Weir says about it."""
