"""Runs the commands in the tutorial and the guides, and checks the links in the docs."""
