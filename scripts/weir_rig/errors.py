"""The failures that the rig explains without a traceback."""


class RigError(Exception):
    """A failure whose message says all there is to know."""


class NotYet(RigError):
    """A condition that does not hold now, but may soon."""
