"""A throw-away nginx that passes one path prefix on, unchanged, and nothing else."""

import os
import pwd
import re
import shutil
import signal
import socket

from weir_rig.errors import RigError
from weir_rig.ports import HOST, claim_port
from weir_rig.processes import Workspace
from weir_rig.serving import Service, by_name

SETTINGS = """
daemon off;
pid nginx.pid;
error_log stderr;
events {{}}
http {{
    client_body_temp_path body;
    fastcgi_temp_path fastcgi;
    proxy_temp_path proxy;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    access_log off;
    log_format target escape=none $request_uri;

    server {{
        listen {address};
        client_max_body_size 0;

        proxy_http_version 1.1;
        proxy_buffering off;
        proxy_read_timeout 1h;
        proxy_set_header Connection "";
        proxy_set_header Host $http_host;
        proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
        proxy_set_header X-Forwarded-Host $http_host;
        proxy_set_header X-Forwarded-Port $server_port;
        proxy_set_header X-Forwarded-Prefix {prefix};
        proxy_set_header X-Forwarded-Proto $scheme;

        # nginx logs a request when it ends, which would miss open streams. A subrequest ends at once.
        auth_request /.note;
        location = /.note {{
            internal;
            log_subrequest on;
            access_log requests.log target;
            return 204;
        }}

        location = {prefix} {{ proxy_pass http://{upstream}; }}
        location {prefix}/ {{ proxy_pass http://{upstream}; }}
        # A plain return would come before the subrequest.
        location / {{ try_files /nothing =404; }}
    }}
}}
"""


def find_binary() -> str:
    # Debian's is in a directory that only root has on its path.
    if found := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"):
        return found
    raise RigError("nginx is not installed")


def accepts_connections(port: int) -> bool:
    with socket.socket() as trial:
        return trial.connect_ex((HOST, port)) == 0


def nginx_service(workspace: Workspace, prefix: str, upstream: str) -> Service:
    prefix = prefix.removesuffix("/")
    if not re.fullmatch(r"(/[\w.~-]+)+", prefix):
        raise RigError("--prefix is a path such as /weir")
    if not re.fullmatch(r"[\w.:\[\]-]+:\d+", upstream):
        raise RigError("--upstream is HOST:PORT")
    port = claim_port()
    home = workspace.directory / "nginx"
    home.mkdir()
    file = home / "nginx.conf"
    file.write_text(SETTINGS.format(address=f"{HOST}:{port}", prefix=prefix, upstream=upstream))
    user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    if user:
        workspace.directory.chmod(0o711)
        for path in (home, file):
            os.chown(path, user.pw_uid, user.pw_gid)
    command = [find_binary(), "-p", str(home), "-c", str(file)]
    # Unlike SIGKILL, this also ends its worker.
    server = workspace.start("nginx", command, user=user, kill_signal=signal.SIGTERM)
    server.wait_until("connections", lambda: accepts_connections(port))

    def requests() -> list[str]:
        """Every path asked for so far, as it was sent but without its query, in order of arrival."""
        targets = (home / "requests.log").read_text(errors="replace").splitlines()
        return [target.partition("?")[0] for target in targets]

    origin = f"http://{HOST}:{port}"
    return Service({"origin": origin, "url": f"{origin}{prefix}/"}, by_name(requests))
