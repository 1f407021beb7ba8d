"""Orders candidate lists with the method and the models of a stored run."""

from itertools import islice
from pathlib import Path

from ontolace.alignment.matchers import resumed
from ontolace.alignment.results import RankResult
from ontolace.core.errors import InputError
from ontolace.core.run import Run
from ontolace.evaluate.ranks import rank_metrics
from ontolace.exchange.candidate_lists import CandidateList, write_candidate_lists
from ontolace.storage.context import Context


def rank_lists(
    run: Run, lists: list[CandidateList], subsumption: bool, output: Path | None, context: Context
) -> RankResult:
    tracker = context.tracker()
    method = resumed(run, context, tracker)
    pairs = [(one.subject, candidate) for one in lists for candidate in one.candidates]
    unknown = int((method.pair.positions(pairs).min(axis=1) < 0).sum())
    if unknown == len(pairs):
        raise InputError(
            f"No listed pair leads from a class of {run.source} to one of {run.target}. "
            "Is this the right alignment?"
        )
    with tracker.stage("score", "Scoring the candidates"):
        scores = iter(method.scored(pairs, method.subsumption if subsumption else method.similarity).tolist())
    ranked = []
    for one in lists:
        # The order in the file can give the answer away, so ties go by IRI.
        order = sorted(zip((-s for s in islice(scores, len(one.candidates))), one.candidates, strict=True))
        ranked.append(one._replace(candidates=tuple(candidate for _, candidate in order)))
    if output:
        write_candidate_lists(ranked, output)
    warning = f"{unknown:,} pair(s) have a class that is unknown or deprecated. They come last"
    return RankResult(
        **rank_metrics([(one.answer, one.candidates) for one in ranked if one.answer]),
        lists=len(ranked),
        answered=sum(bool(one.answer) for one in ranked),
        output=output,
        seconds=tracker.seconds,
        warnings=(warning,) if unknown else (),
    )
