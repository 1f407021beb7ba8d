"""Reads what earlier releases stored.

Nothing is rewritten in place. Each function here turns a stored value into today's form as it is read, so a
read-only database, a backup and a journal of any release all open alike. The graph's formats are:

1. The first release.
2. Adds an alignment's curated set, a run's removals, and further properties of a decision.
3. Adds networks, a language model's verdicts, and versions that are kept as differences.
4. Adds a mapping's premise, a hash on each entity, and a model's training examples.
5. Adds a class's code and context, and decisions that hold under any relation.

An earlier graph lacks only those, so the first write to it raises its number and adds the missing indexes.
This module is in ``core`` because ``cypher``, ``storage`` and ``matcher`` all read stored values.
"""

from collections.abc import Collection
from typing import Any

from ontolace.core.errors import InputError
from ontolace.core.weights import START, weights_name

Stored = dict[str, Any]

#: The formats that this release writes: of the graph, of the workspace's folder, and of a trained method.
GRAPH_FORMAT, FOLDER_FORMAT, TRAINED_FORMAT = 5, 1, 1
#: Raise it whenever Lace cannot go on from what an earlier run learnt, as with new evidence, or new weights
#: for the pair model. Such a run is trained again when it is next updated.
LACE_REVISION = 5

#: The doubts that only runs from before the pair model have in their evidence.
RETIRED_DOUBTS = {
    "other_direction": "The labels name the same things in opposite roles",
    "negated": "One label denies what the other says",
    "opposite_word": "The labels have words that exclude each other",
    "unlike_definitions": "The labels are equal, but the definitions have little in common",
}


def run_settings(stored: Stored) -> Stored:
    """Upgrade a run's settings. In format 1, those of `sorbet` may lack the threshold that it used."""
    upgraded = {"word_weights" if key == "lessons" else key: value for key, value in stored.items()}
    if stored["method"] == "sorbet":
        upgraded["chosen"] = {"threshold": stored.get("threshold") or 0.75} | (stored.get("chosen") or {})
    return upgraded


def recorded_mapping(stored: Stored) -> Stored:
    """Upgrade one mapping of a run's own record."""
    return {"premise": ()} | stored


def fitted_state(stored: Stored) -> Stored:
    """Upgrade what Lace fitted to a pair of ontologies, as far as `explain` needs it."""
    upgraded = dict(stored)
    if "lexicon" in stored and "learnt" not in stored:
        # Format 1 began with stop words that nothing had checked.
        unchecked = {"kind": "filler", "seen": 0, "used": True, "reason": "it was not checked"}
        upgraded["learnt"] = [unchecked | {"words": [word]} for word in stored["lexicon"].get("fillers", ())]
    if calibrator := stored.get("calibrator"):
        # Before the pair model there was one set of weights, and a correction on top of it.
        weights = calibrator["weights"] | {START: calibrator["intercept"], "second_reading": 1}
        upgraded["weights"] = {weights_name(a, b): weights for a in (False, True) for b in (False, True)}
    return upgraded


def needs_training_again(state: Stored) -> bool:
    """Say whether Lace cannot score new pairs with what an earlier release fitted."""
    return "lexicon" in state and state.get("revision", 0) < LACE_REVISION


def reader_for_training_again(reader: str | None, state: Stored) -> str | None:
    """Before the pair model, the setting `reader` named another kind of model."""
    return None if "calibrator" in state and reader != "none" else reader


def check_trained_parts(parts: Collection[str]) -> None:
    """Refuse a model of Lace from before the pair model, which can serve no other ontologies."""
    if "adapter" in parts:
        raise InputError(
            "--trained was made by an earlier Ontolace: train it again, or update that alignment"
        )


def was_decided_after(run: int, finished_at: str, decided_on: int, decided_at: str) -> bool:
    """Say whether a decision was made on a run or a later one. In format 1 it names none, but has a time."""
    return run <= decided_on if decided_on else finished_at[:19] <= decided_at[:19]


def is_unreadable_reply(comment: str) -> bool:
    """Format 3 stored a language model's unreadable reply as a verdict, with this as its reason."""
    return comment.startswith("Its answer could not be read")
