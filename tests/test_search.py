import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support import MINILM, workshop

from ontolace.matcher.arrays import unit_rows
from ontolace.matcher.nearest import approximate, nearest
from ontolace.matcher.neural import tokens
from ontolace.matcher.neural.batches import in_batches
from ontolace.matcher.search_again import search_again


def test_batches_shrink_to_what_fits_and_skip_nothing():
    def fitting(most):
        def work(rows):
            if rows.stop - rows.start > most:
                raise torch.OutOfMemoryError
            return list(range(10)[rows])

        return list(in_batches(10, 64, work))

    assert fitting(5) == [[0, 1, 2, 3, 4], [5, 6, 7, 8, 9]]
    with pytest.raises(torch.OutOfMemoryError):
        fitting(0)


def test_exact_and_approximate_search_find_each_query_s_origin():
    generator = np.random.default_rng(0)
    keys = unit_rows(generator.normal(size=(3000, 32)).astype(np.float32))
    queries = unit_rows(keys + generator.normal(scale=0.03, size=keys.shape).astype(np.float32))
    for search in (nearest, approximate):
        rows, columns, scores = search(queries, keys, 3)
        assert np.bincount(rows).tolist() == [3] * len(keys)
        assert (rows == columns).sum() == len(keys)
        assert np.allclose(scores, np.vecdot(queries[rows], keys[columns]), atol=1e-5)


def test_the_token_table_is_the_same_with_and_without_transformers(monkeypatch):
    texts = ["kidney", "kidneys", "ladder", "\u200b"]
    loaded = tokens.TokenTable(MINILM).embed(texts)
    direct = tokens.TokenTable(MINILM).embed(texts)
    monkeypatch.setattr(tokens, "folder_of", lambda _: None)
    assert np.allclose(direct, tokens.TokenTable(MINILM).embed(texts), atol=1e-6)
    assert loaded[0] @ loaded[1] > loaded[0] @ loaded[2] + 0.3
    assert not loaded[3].any()


def test_the_fast_effort_learns_without_the_transformer_and_updates(workspace, tmp_path):
    source, target, right = workshop(tmp_path)
    found = {m.pair for m in workspace.match(source, target, effort="fast", repair="horn").mappings}
    assert len(found & right) >= 0.9 * len(found | right)
    assert workspace._context.home.learnt(workspace.list().runs[0]).networks.keys() == {"tokens", "adapter"}
    again = workspace.update("a-b", full=True)
    assert (again.added, again.removed) == ((), ())


@given(st.integers(0, 10**6), st.booleans())
@settings(max_examples=30)
def test_searching_again_after_random_edits_gives_what_a_whole_search_gives(seed, in_cells):
    generator, asked = np.random.default_rng(seed), []
    vectors = unit_rows(generator.normal(size=(900, 8)).astype(np.float32))
    before, (queries, keys) = None, np.split(np.arange(600), 2)

    def search(ones, others, floor):
        asked.append(len(ones) * len(others))
        given = vectors[queries[ones]], vectors[keys[others]], 4
        return approximate(*given, vectors[-40:], floor) if in_cells else nearest(*given)

    for first in range(600, 660, 20):
        asked.clear()
        again = search_again(before, queries, keys, 4, search)
        assert before is None or sum(asked) < len(queries) * len(keys) / 3
        whole = search_again(None, queries, keys, 4, search)
        assert {*zip(again.rows, again.columns, strict=True)} == {
            *zip(whole.rows, whole.columns, strict=True)
        }
        before, sizes = again, generator.integers(0, 10, 4)
        queries = generator.permutation(np.r_[queries[sizes[0] :], first : first + sizes[1]])
        keys = generator.permutation(np.r_[keys[sizes[2] :], first + 10 : first + 10 + sizes[3]])
