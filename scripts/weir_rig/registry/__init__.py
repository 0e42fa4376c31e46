"""A small schema registry that speaks Confluent's API, as its documentation and published source give it.

It has no IMPORT mode, does not normalize, and gives a .proto back as it was sent. `formats` says how far its
compatibility checks go.
"""
