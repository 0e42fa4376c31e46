"""Random schemas and values, with Java's Avro and Google's Protobuf as the judges."""
