"""LogMap's repair, from a jar that the user has."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from ontolace.core.errors import InputError, OntolaceError
from ontolace.core.logic import Logic
from ontolace.core.mapping import Relation
from ontolace.repair.child import JavaChild, JavaFailure
from ontolace.repair.merge import Merge

_PACKAGE = "uk.ac.ox.krr.logmap2."
_FACILITY = _PACKAGE + "LogMap2_RepairFacility"
_DIRECTIONS = {"=": "EQ", "<": "SUB", ">": "SUP"}
_TYPES = {"class": "CLASSES", "object_property": "OBJECTPROPERTIES", "data_property": "DATAPROPERTIES"}
# LogMap weakens every equivalence that scores under 0.98, conflict or not. Rescaling keeps their order.
_LEAST_SCORE = 0.985


def check_jar(jar: Path) -> None:
    if not jar.is_file():
        raise InputError(f"{jar}: no such file")
    if is_zipfile(jar):
        with ZipFile(jar) as archive:
            if _FACILITY.replace(".", "/") + ".class" in archive.namelist():
                return
    raise InputError(f"{jar}: this is not LogMap's jar, such as logmap-matcher-4.0.jar")


def logmap_repair(
    merge: Merge, numbers: Sequence[int], logic: Logic, jar: Path, seconds: float, memory: str
) -> dict[int, Relation | None]:
    """What is left of each numbered mapping: its relation, one direction of it, or nothing."""
    mappings = [merge.mappings[number] for number in numbers]
    rows = [
        (
            *map(logic.alias, m.pair),
            m.relation,
            _LEAST_SCORE + (1 - _LEAST_SCORE) * m.weight,
            merge.kind(number),
        )
        for number, m in zip(numbers, mappings, strict=True)
    ]
    with closing(JavaChild(f"{__name__}:LogMap", [jar.resolve()], seconds, memory)) as child:
        try:
            kept = child.call("repair", files=list(map(str, logic.files)), rows=rows)
        except JavaFailure as failure:
            raise OntolaceError(
                f"LogMap {failure}. It needs its java-dependencies folder beside it"
            ) from failure
    left = {(logic.iri(subject), logic.iri(other), Relation(relation)) for subject, other, relation in kept}
    result: dict[int, Relation | None] = {}
    for number, mapping in zip(numbers, mappings, strict=True):
        halves = [
            half
            for half in (Relation.NARROWER, Relation.BROADER)
            if mapping.relation in (half, Relation.EQUIVALENT)
            and not left.isdisjoint([(*mapping.pair, half), (*mapping.pair, Relation.EQUIVALENT)])
        ]
        result[number] = Relation.EQUIVALENT if len(halves) == 2 else next(iter(halves), None)
    return result


class LogMap:
    """The child's side. Results are read as objects, because LogMap's TSV drops the relation."""

    def repair(
        self, files: list[str], rows: list[tuple[str, str, str, float, str]]
    ) -> list[tuple[str, str, str]]:
        import jpype

        from ontolace.repair.owlapi import load_ontology

        mapping = jpype.JClass(_PACKAGE + "mappings.objects.MappingObjectStr")
        directions = {relation: getattr(mapping, name) for relation, name in _DIRECTIONS.items()}
        given = jpype.JClass("java.util.HashSet")(
            [
                mapping(s, o, score, directions[r], getattr(mapping, _TYPES[kind]))
                for s, o, r, score, kind in rows
            ]
        )
        facility = jpype.JClass(_FACILITY)(*map(load_ontology, files), given, False, False)
        relations = {number: relation for relation, number in directions.items()}
        return [
            (kept.getIRIStrEnt1(), kept.getIRIStrEnt2(), relations[kept.getMappingDirection()])
            for kept in facility.getCleanMappings()
        ]
