"""Names the sets of weights by which Lace combines evidence, for the matcher and for explanations alike."""

#: By a piece of evidence: what one unit of it adds to the log-odds.
Weights = dict[str, float]
#: The weight that every pair has.
START = "start"
#: In the evidence of a pair that the pair model has read: its log-odds that the two mean the same.
MODEL_SAME = "model_same"


def weights_name(has_equal_label: bool, is_reranked: bool) -> str:
    return ("equal labels" if has_equal_label else "other labels") + ", reranked" * is_reranked
