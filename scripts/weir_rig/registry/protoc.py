"""Compiles .proto text with Google's own compiler."""

import subprocess
import sys
import sysconfig
import tempfile
from base64 import b64decode, b64encode
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from weir_rig.errors import RigError

OWN_NAME = "schema.proto"
# Confluent's package has this file only in compiled form.
DECIMAL = (
    'syntax = "proto3"; package confluent.type; '
    "message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }"
)


def read_compiled(text: str) -> Any:  # noqa: ANN401
    """Gives the descriptor of a compiled file in base64. Protobuf's package has no type hints."""
    protobuf = import_module("google.protobuf.message")
    try:
        return import_module("google.protobuf.descriptor_pb2").FileDescriptorProto.FromString(b64decode(text))
    except (ValueError, protobuf.DecodeError) as error:
        raise RigError(f"this is neither a .proto nor a compiled one: {error}") from error


def compile_to_base64(text: str, imports: Mapping[str, str]) -> str:
    return b64encode(compile_files(text, imports)[-1].SerializeToString()).decode()


def are_alike(first: str, second: str) -> bool:
    """Whether two compiled files, in base64, differ in no more than their names."""
    one, other = read_compiled(first), read_compiled(second)
    one.name = other.name
    return bool(one == other)


def compile_files(text: str, imports: Mapping[str, str]) -> list[Any]:
    """Gives file descriptors, each after those that it imports, and that of `text` last."""
    with tempfile.TemporaryDirectory() as directory:
        for name, source in {"confluent/type/decimal.proto": DECIMAL, **imports, OWN_NAME: text}.items():
            path = Path(directory, name)
            if not path.resolve().is_relative_to(Path(directory).resolve()):
                raise RigError(f"{name} is not a name to import")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(source)
        # The installed packages have google/type/*.proto.
        options = ["-I.", f"-I{sysconfig.get_path('purelib')}", "--include_imports", "-ocompiled"]
        command = [sys.executable, "-m", "grpc_tools.protoc", *options, OWN_NAME]
        result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
        if result.returncode:
            raise RigError(f"protoc failed: {result.stderr}")
        compiled = Path(directory, "compiled").read_bytes()
    return list(import_module("google.protobuf.descriptor_pb2").FileDescriptorSet.FromString(compiled).file)
