import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support import MINILM, workshop

from ontolace.matcher.approximate_search import MatrixRows, approximate
from ontolace.matcher.arrays import best_in_group, best_rival, rank_in_group, unit_rows
from ontolace.matcher.idf import Idf
from ontolace.matcher.nearest import nearest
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
    for rows, columns, scores in (
        nearest(queries, keys, 3),
        approximate(MatrixRows.all_of(queries), MatrixRows.all_of(keys), 3),
    ):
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
    assert workspace._context.home.learnt(workspace.list().runs[0]).specs.keys() == {
        "tokens",
        "words",
        "pairs",
    }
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
        if in_cells:
            return approximate(
                MatrixRows(vectors, queries[ones]), MatrixRows(vectors, keys[others]), 4, vectors[-40:], floor
            )
        return nearest(vectors[queries[ones]], vectors[keys[others]], 4)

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


@given(
    st.lists(st.tuples(st.integers(0, 5), st.sampled_from([-1, -0.25, 0, 0.25, 0.5, 1]))),
    st.sampled_from([np.int32, np.int64]),
)
def test_items_are_ranked_within_their_own_group_whatever_type_numbers_it(items, kind):
    groups, scores = np.array([g for g, _ in items], kind), np.array([s for _, s in items], np.float32)
    others = [
        [(s, at) for at, (g, s) in enumerate(items) if g == own and at != n]
        for n, (own, _) in enumerate(items)
    ]
    ranks = [sum((-s, at) < (-items[n][1], n) for s, at in own) for n, own in enumerate(others)]
    assert rank_in_group(groups, scores).tolist() == ranks
    assert best_in_group(groups, scores, 2).tolist() == [n for n, rank in enumerate(ranks) if rank < 2]
    assert best_rival(groups, scores, 6).tolist() == [max([0, *(s for s, _ in own)]) for own in others]


def test_the_search_by_words_gives_each_label_its_own_best():
    generator = np.random.default_rng(0)
    labels = [[f"w{word}" for word in generator.choice(60, 5, replace=False)] for _ in range(200)]
    vectors = Idf.fit(labels).vectors(labels)
    rows, columns, _ = nearest(vectors, vectors, 1)
    assert rows.tolist() == columns.tolist() == list(range(200))


def test_a_search_of_all_cells_is_exact():
    generator = np.random.default_rng(0)
    vectors = unit_rows(generator.normal(size=(700, 8)).astype(np.float32))
    queries, keys = MatrixRows(vectors, np.arange(0, 700, 2)), MatrixRows(vectors, np.arange(1, 700, 2))
    found, exact = approximate(queries, keys, 5, vectors[:12]), nearest(vectors[::2], vectors[1::2], 5)
    assert {*zip(*found[:2], strict=True)} == {*zip(*exact[:2], strict=True)}
