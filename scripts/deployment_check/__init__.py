"""Checks what is in deploy/. See `scripts/check-deployment --help`."""
