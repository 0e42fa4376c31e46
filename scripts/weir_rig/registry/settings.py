"""The compatibility level and the mode. The registry has one of each, and a subject may have its own."""

from dataclasses import dataclass, field

from weir_rig.registry.refusals import Code, Refusal, no_subject

DIRECTIONS = ("BACKWARD", "FORWARD", "FULL")
LEVELS = ("NONE", *DIRECTIONS, *(f"{direction}_TRANSITIVE" for direction in DIRECTIONS))


@dataclass
class Setting:
    """A subject of None stands for the whole registry."""

    name: str
    choices: tuple[str, ...]
    default: str
    if_invalid: Code
    if_unset: Code
    _values: dict[str | None, str] = field(default_factory=dict)

    def in_force(self, subject: str | None) -> str:
        return self._values.get(subject) or self._values.get(None, self.default)

    def own(self, subject: str | None) -> str:
        if subject is not None and subject not in self._values:
            message = f"Subject '{subject}' does not have subject-level {self.name} configured"
            raise Refusal(self.if_unset, message)
        return self.in_force(subject)

    def set(self, subject: str | None, value: object) -> str:
        if (chosen := str(value).upper()) not in self.choices:
            raise Refusal(self.if_invalid, f"Invalid {self.name}. Valid values are {', '.join(self.choices)}")
        self._values[subject] = chosen
        return chosen

    def delete(self, subject: str | None) -> str:
        """Gives what it was."""
        if subject is not None and subject not in self._values:
            raise no_subject(subject)
        return self._values.pop(subject, self.default)

    def forget(self, subject: str) -> None:
        self._values.pop(subject, None)


def levels() -> Setting:
    return Setting("compatibility", LEVELS, "BACKWARD", Code.INVALID_LEVEL, Code.NO_OWN_LEVEL)


def modes() -> Setting:
    return Setting("mode", ("READWRITE", "READONLY"), "READWRITE", Code.INVALID_MODE, Code.NO_OWN_MODE)
