"""A model gives the vectors that sentence-transformers gives, whatever its prompt and its pooling."""

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling
from support import MINILM

from ontolace import InputError
from ontolace.matcher.neural import pretrained
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.hardware import Hardware

TEXTS = ["left atrium", "a ball of wool", "oak"]


@pytest.mark.parametrize(
    ("pooling", "prompt"),
    [
        ({"pooling_mode": "mean"}, "query: "),
        ({"pooling_mode": "mean", "include_prompt": False}, "query: "),
        ({"pooling_mode": ("cls", "max")}, ""),
    ],
)
def test_the_vectors_are_those_of_sentence_transformers(tmp_path, pooling, prompt):
    prompts = {"prompts": {"query": prompt}, "default_prompt_name": "query"} if prompt else {}
    model = SentenceTransformer(modules=[SentenceTransformer(MINILM)[0], Pooling(384, **pooling)], **prompts)
    model.save(str(tmp_path))
    ours = Encoder.load(str(tmp_path), Hardware.choose("cpu", "fp32")).infer(TEXTS)
    np.testing.assert_allclose(ours, model.encode(TEXTS, normalize_embeddings=True), atol=1e-5)


def test_offline_a_pooling_that_is_not_known_is_not_guessed(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="could not be loaded"):
        pretrained._pools_by_mean(MINILM)


def test_the_default_model_is_pinned():
    assert pretrained.current_revision(MINILM) == pretrained.REVISIONS[MINILM]
