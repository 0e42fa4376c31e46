"""Reads and changes the settings that override a default."""

import contextlib
from collections.abc import Iterator, Mapping

from weir_rig.kafka import configs
from weir_rig.witness.connection import Connection


def meaning(value: str | None) -> str | float | None:
    """Brokers show a value in their own spelling, such as 0.5 for 0.50."""
    if value is None:
        return None
    with contextlib.suppress(ValueError):
        return float(value)
    return value.replace(" ", "").lower()


class Overrides:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def topic_overrides(self, topic: str) -> dict[str, str]:
        return dict(sorted(self._read(configs.TOPIC, topic).items()))

    def set_topic_config(self, topic: str, config: dict[str, object]) -> None:
        """Leaves other overrides alone. A null value removes one."""
        changes = {key: None if value is None else str(value) for key, value in config.items()}
        self._change(configs.TOPIC, topic, changes)

    @contextlib.contextmanager
    def on_every_broker(self, key: str, value: str) -> Iterator[None]:
        before = self._read(configs.BROKER, configs.EVERY_BROKER).get(key)
        try:
            self._change(configs.BROKER, configs.EVERY_BROKER, {key: value})
            yield
        finally:
            self._change(configs.BROKER, configs.EVERY_BROKER, {key: before})

    def _read(self, kind: int, name: str) -> dict[str, str]:
        return self._connection.ask_patiently(
            "the settings", lambda address: configs.overrides(address, kind, name)
        )

    def _change(self, kind: int, name: str, changes: Mapping[str, str | None]) -> None:
        def is_shown(address: str) -> bool:
            shown = configs.overrides(address, kind, name)
            return all(meaning(shown.get(key)) == meaning(value) for key, value in changes.items())

        self._connection.ask_patiently(
            "the settings to change", lambda address: configs.alter(address, kind, name, changes)
        )
        self._connection.wait_on_brokers("the new settings to show", is_shown)
