"""A worker, and fronts that pass requests on to it.

Connect has no bearer login of its own, so a front stands for the gateway that people put before it. Each
front also counts and fails by itself, which lets tests share one worker.
"""

from weir_rig.connect.worker import Worker, WorkerOptions
from weir_rig.errors import RigError
from weir_rig.gate import Gate
from weir_rig.processes import Workspace
from weir_rig.serving import Service, by_name


class Fronts:
    """Each is known by its URL."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._gates: dict[str, Gate] = {}

    def open_front(self) -> str:
        gate = Gate(self._worker.ask, "application/json")
        url = gate.serve()
        self._gates[url] = gate
        return url

    def require(self, front: str, username: str | None = None, password: str | None = None) -> None:
        self._gate(front).require(username, password)

    def fail(self, front: str, how: str | None = None) -> None:
        self._gate(front).fail(how)

    def requests(self, front: str) -> dict[str, object]:
        return self._gate(front).requests()

    def _gate(self, front: str) -> Gate:
        if front not in self._gates:
            raise RigError(f"there is no front at {front!r}")
        return self._gates[front]


def connect_service(workspace: Workspace, options: WorkerOptions) -> Service:
    worker = Worker(workspace, options)
    worker.wait_until_serving()
    fronts = Fronts(worker)
    return Service(
        worker.description(),
        by_name(
            worker.kill,
            worker.freeze,
            worker.thaw,
            worker.start,
            fronts.open_front,
            fronts.require,
            fronts.fail,
            fronts.requests,
        ),
    )
