"""Stand-ins for Amazon MSK's IAM listener and for AWS's sources of credentials. Every key is made up."""
