"""What a secured Kafka node needs: certificates, users, a token issuer and the listeners that use them."""
