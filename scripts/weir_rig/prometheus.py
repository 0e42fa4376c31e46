"""Throw-away Prometheus and Alertmanager servers."""

import json
import shutil

from weir_rig.errors import RigError
from weir_rig.ports import claim_address
from weir_rig.processes import Workspace
from weir_rig.serving import Service
from weir_rig.waiting import answers


def serve(workspace: Workspace, names: list[str], config: object, *flags: str) -> Service:
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        raise RigError(f"{names[0]} is not installed")
    address = claim_address()
    file = workspace.write("config.yml", json.dumps(config))
    command = [program, f"--config.file={file}", f"--web.listen-address={address}", *flags]
    workspace.start(names[0], command).wait_until("readiness", lambda: answers(f"http://{address}/-/ready"))
    return Service({"url": f"http://{address}"}, {})


def prometheus_service(workspace: Workspace, target: str, token: str) -> Service:
    job = {
        "job_name": "weir",
        "scrape_interval": "1s",
        "authorization": {"credentials": token},
        "static_configs": [{"targets": [target]}],
    }
    storage = f"--storage.tsdb.path={workspace.directory / 'data'}"
    return serve(workspace, ["prometheus"], {"scrape_configs": [job]}, storage)


def alertmanager_service(workspace: Workspace) -> Service:
    config = {"route": {"receiver": "nobody"}, "receivers": [{"name": "nobody"}]}
    flags = [f"--storage.path={workspace.directory / 'data'}", "--cluster.listen-address="]
    return serve(workspace, ["prometheus-alertmanager", "alertmanager"], config, *flags)
