"""BERTMap, SORBET and the baselines, as their papers describe them."""
