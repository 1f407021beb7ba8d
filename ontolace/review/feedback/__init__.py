"""What people and machines have said about some pairs does to the scores of all.

Each kind of feedback is a set of labelled pairs with its own trust. They apply in this order:

- ``curated_set``: a curated file's rows and rejections weigh the words in which labels differ.
- ``decisions``: reviewers' answers refit the scores, when `learn` is run.
- ``rules``: a group that reviewers decided whole moves every pair with its wording.
- ``verdicts``: a language model's answers refit the scores too, and each shifts that of its own pair.

All of them fit through ``matcher.regression``, and select through ``matcher.selection.Selection``. A pair
keeps what it was in its ``first_score`` and ``unjudged``, so that feedback can be taken back exactly. A pair
that a reviewer has decided needs no score: ``core.review_state`` maps or unmaps it.
"""
