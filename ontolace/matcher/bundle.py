"""A folder that trains and scores on another machine, which has only torch, transformers, numpy and scipy.

It holds the tasks, the pretrained models and this package's matching code. ``python FOLDER`` builds the
corpora and the candidates, and leaves the weights and every model output there for ``match --trained``.
"""

import argparse
import gzip
import json
import shutil
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

from ontolace.core.errors import InputError, OntolaceError
from ontolace.core.mapping import Mapping, Relation
from ontolace.core.ontology import Entity, EntityKind, Label, LabelKind, Ontology
from ontolace.core.progress import Tracker, log_lines
from ontolace.core.rules import Rule
from ontolace.core.trained import TRAINED, TrainedMethod
from ontolace.matcher.base import Matcher, Task, hardware_for
from ontolace.matcher.languages import MULTILINGUAL
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.neural.pretrained import copy_model, revision_of
from ontolace.matcher.plug_in import PlugIn

if TYPE_CHECKING:
    from ontolace.core.settings import Settings

TASKS = "tasks.json.gz"
_MAIN = """from pathlib import Path

from ontolace.matcher.bundle import main
from {0.__module__} import {0.__name__}

main(Path(__file__).parent, {0.__name__})
"""


def write_bundle(tasks: Sequence[Task], kind: type[Matcher], settings: "Settings", folder: Path) -> None:
    if issubclass(kind, PlugIn):
        raise InputError(f"A bundle holds only Ontolace's own code, and so cannot train {settings.method}")
    origins = {"pretrained": settings.model_name}
    if settings.uses_pair_model:
        origins["pair_model"] = settings.reader or MULTILINGUAL
    for name, model in origins.items():
        copy_model(model, folder / name)
    package = Path(__file__).parents[1]
    for part in ("matcher", "core"):
        shutil.copytree(
            package / part, folder / "ontolace" / part, ignore=shutil.ignore_patterns("__pycache__")
        )
    shutil.copy(package / "__init__.py", folder / "ontolace")
    (folder / "__main__.py").write_text(_MAIN.format(kind), encoding="utf-8")
    content = {
        "settings": settings.model_dump(),
        "models": {name: {"model": model, "revision": revision_of(model)} for name, model in origins.items()},
        "tasks": list(map(asdict, tasks)),
    }
    (folder / TASKS).write_bytes(gzip.compress(json.dumps(content).encode()))


def main(folder: Path, method: type[Matcher]) -> None:
    parser = argparse.ArgumentParser(description="Train and score this Ontolace bundle.")
    parser.add_argument("--device", default="auto", help="auto, cpu, mps, cuda or cuda:N")
    device = parser.parse_args().device
    content = json.loads(gzip.decompress((folder / TASKS).read_bytes()))
    values = content["settings"] | {"model_name": str(folder / "pretrained"), "device": device}
    values["uses_pair_model"] = "pair_model" in content["models"]
    values["reader"] = str(folder / "pair_model") if values["uses_pair_model"] else "none"
    settings, tasks = cast("Settings", SimpleNamespace(**values)), list(map(_task, content["tasks"]))
    try:
        models = ModelStore(folder, hardware_for(tasks, settings), Tracker(log_lines(sys.stderr.write)))
        specs = method.train(tasks, settings, models)
        for task in tasks:
            # Extension needs the graph, and leaves few pairs to score at home.
            method(task, specs, settings, models).match(lambda *_: ())
    except OntolaceError as error:
        sys.exit(f"Error: {error}")
    named = {part: replace(spec, **content["models"][Path(spec.model).name]) for part, spec in specs.items()}
    (folder / TRAINED).write_bytes(TrainedMethod.of(named, settings).to_bytes())
    print(f"Done. Take {TRAINED}, models/ and outputs/ home, and give their folder to `match --trained`.")


def _task(saved: dict[str, Any]) -> Task:
    known, validation = (
        tuple(Mapping(m["subject"], m["object"], Relation(m["relation"])) for m in saved[part])
        for part in ("known", "validation")
    )
    background = tuple((name, _ontology(ontology)) for name, ontology in saved["background"])
    rules = tuple(Rule(*row) for row in saved["rules"])
    source, target = _ontology(saved["source"]), _ontology(saved["target"])
    return Task(source, target, known, validation, background, rules, finds_names=saved["finds_names"])


def _ontology(saved: dict[str, Any]) -> Ontology:
    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    def entity(labels: list[dict[str, str]], kind: str, **rest: Any) -> Entity:
        read = tuple(Label(label["written"], LabelKind(label["kind"]), label["language"]) for label in labels)
        return Entity(labels=read, kind=EntityKind(kind), **{key: frozen(rest[key]) for key in rest})

    return Ontology(saved["iri"], tuple(entity(**fields) for fields in saved["entities"]))
