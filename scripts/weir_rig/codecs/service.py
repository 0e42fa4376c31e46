"""Makes cases, and judges what Weir has made of the last that it gave."""

from dataclasses import asdict
from random import Random

from weir_rig.java import avro_jars
from weir_rig.processes import Workspace
from weir_rig.serving import Service, by_name


def codecs_service(workspace: Workspace, kind: str) -> Service:
    # Protobuf's package is slow to load, and every other command would wait for it.
    from weir_rig.codecs.avro import Avro
    from weir_rig.codecs.protobuf import Protobuf

    judge = Avro(avro_jars(workspace)) if kind == "AVRO" else Protobuf()

    def cases(seed: int, schemas: int, values: int) -> object:
        return [asdict(case) for case in judge.cases(Random(seed), schemas, values)]

    return Service({}, by_name(cases, judge.are_shown_rightly, judge.are_written_rightly))
