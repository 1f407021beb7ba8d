import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from neural_stages import contrastive
from support import KITCHEN, MINILM, SHOP
from torch.utils._python_dispatch import TorchDispatchMode
from transformers import AutoConfig, AutoModel

from ontolace import InputError
from ontolace.core.progress import Tracker
from ontolace.matcher.neural.classifier import classifying
from ontolace.matcher.neural.cpu import support
from ontolace.matcher.neural.cpu.integers import in_integers
from ontolace.matcher.neural.cpu.support import has_integer_kernels
from ontolace.matcher.neural.cpu.threads import on_one_thread, side_by_side
from ontolace.matcher.neural.cross_encoder import CrossEncoder, joined
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.neural.trainer import Objective, TrainingPlan, train

CPU = Hardware.choose("cpu", "fp32")
THINGS = ("lung", "third cervical ganglion", "oak", "bowl of a spoon", "rib", "lamp", "kidney", "red apple")
CORPUS = [(thing, f"part of the {thing}") for thing in THINGS]
LABELS = [f"{side} {thing}" for thing in THINGS for side in ("left", "the upper")]

on_x86 = pytest.mark.skipif(not has_integer_kernels(), reason="needs an x86 processor with AVX2")


@on_x86
def test_integers_keep_a_vector_s_direction_whatever_else_is_in_its_batch():
    exact, rounded = (Encoder.load(MINILM, Hardware.choose("cpu", name)) for name in ("fp32", "int8"))
    vectors = rounded.infer(LABELS)
    assert 0.99 < np.vecdot(exact.infer(LABELS), vectors).min() < 0.99999
    assert np.vecdot(np.concatenate([rounded.infer([label]) for label in LABELS]), vectors).min() > 0.999


@on_x86
def test_integer_sums_do_not_overflow_and_a_large_token_spares_the_others():
    layer = torch.nn.Linear(256, 4, bias=False)
    torch.nn.init.ones_(layer.weight)
    tokens = torch.tensor([[1e6], [1e-3], [-1.0], [0.0]]).expand(4, 256)
    with torch.inference_mode():
        assert in_integers(layer)(tokens).numpy() == pytest.approx(layer(tokens).numpy(), rel=1e-4)


def tiny(kind, **options):
    torch.manual_seed(0)
    sizes = {"vocab_size": 50, "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1}
    config = AutoConfig.for_model(kind, num_attention_heads=2, initializer_range=0.3, **sizes, **options)
    return AutoModel.from_config(config).eval()


@on_x86
def test_a_small_task_is_not_rounded_to_integers_unless_that_is_asked_for(monkeypatch):
    monkeypatch.setattr(support, "has_bfloat16", lambda: False)
    chosen = [Hardware.choose("cpu", *asked) for asked in (("auto", 300), ("auto", 9000), ("int8", 300))]
    assert [choice.precision for choice in chosen] == ["fp32", "int8", "int8"]
    assert Hardware.like(str(chosen[0]), "cpu").precision == "fp32"


def test_integers_are_refused_where_they_would_be_slow(monkeypatch):
    monkeypatch.setattr(support, "has_integer_kernels", lambda: False)
    monkeypatch.setattr(support, "has_bfloat16", lambda: False)
    assert Hardware.choose("cpu").precision == Hardware.like("cpu int8", "cpu").precision == "fp32"
    with pytest.raises(InputError, match="AVX2"):
        Hardware.choose("cpu", "int8")


@pytest.fixture
def threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


@pytest.mark.parametrize(("count", "batches", "each"), [(2, 7, 1), (8, 9, 2), (8, 3, 4), (10, 9, 5)])
def test_batches_after_the_first_share_all_threads_and_keep_their_order(threads, count, batches, each):
    threads(count)
    meeting = threading.Barrier(count // each, timeout=60)

    def work(batch):
        if batch:
            meeting.wait()
        return batch, torch.get_num_threads()

    with side_by_side(work, range(batches), CPU.device) as results:
        assert list(results) == [(batch, each if batch else count) for batch in range(batches)]
    with ThreadPoolExecutor() as later:
        assert torch.get_num_threads() == later.submit(torch.get_num_threads).result() == count


def test_a_caller_that_starts_meanwhile_does_not_keep_a_worker_s_share(threads):
    threads(8)

    def caller():
        with side_by_side(abs, range(9), CPU.device) as results:
            list(results)
        return torch.get_num_threads()

    with ThreadPoolExecutor() as pool:
        with side_by_side(abs, range(9), CPU.device) as results:
            list(results)
            other = pool.submit(caller)
            time.sleep(0.2)
        assert other.result() == 8


def test_light_work_on_one_thread_leaves_other_callers_all_of_theirs(threads):
    threads(8)
    with on_one_thread(), ThreadPoolExecutor() as pool:
        assert (pool.submit(torch.get_num_threads).result(), torch.get_num_threads()) == (8, 1)
    assert torch.get_num_threads() == 8


def test_an_interruption_does_not_wait_for_the_remaining_batches(threads):
    threads(2)
    begun = []

    def work(batch):
        begun.append(batch)
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt), side_by_side(work, range(2000), CPU.device) as results:
        next(results)
        raise KeyboardInterrupt
    assert 0 < len(begun) < 2000


@pytest.mark.parametrize("precision", ["fp32", "bf16", pytest.param("int8", marks=on_x86)])
def test_outputs_do_not_depend_on_the_number_of_workers(threads, precision):
    encoder, texts = Encoder.load(MINILM, Hardware.choose("cpu", precision)), [*LABELS, *THINGS]
    threads(1)
    alone = encoder.infer(texts)
    threads(2)
    assert np.vecdot(encoder.infer(texts), alone).min() > 0.9999


def test_mixed_precision_follows_the_exact_gradient_of_a_padded_batch():
    pairs = [joined(one, other) for one in LABELS for other in LABELS[:2]]

    def gradient(precision, batches):
        network = CrossEncoder.load(MINILM, Hardware.choose("cpu", precision)).eval()
        torch.nn.init.normal_(network.head[1].weight, generator=torch.Generator().manual_seed(0))
        for batch in batches:
            network.attempt(batch).sum().backward()
        return network.backbone.encoder.layer[-1].attention.self.value.weight.grad.flatten()

    exact = gradient("fp32", [[pair] for pair in pairs])
    assert (gradient("bf16", [pairs]) - exact).norm() < 0.05 * exact.norm()


def tuned(folder, most_tokens):
    """The last layer's gradient in one step, on a device that can keep so many tokens' activations."""
    models, gradients, held = ModelStore(folder, CPU, Tracker()), [], [0]

    def course(network):
        def allocate(_, inputs):
            recomputed = torch._C._autograd._top_saved_tensors_default_hooks(True) is not None
            held[0] = inputs[0].numel() + (0 if recomputed else held[0])
            if held[0] > most_tokens:
                held[0] = 0
                raise torch.OutOfMemoryError

        network.backbone.get_input_embeddings().register_forward_pre_hook(allocate)
        weight = network.backbone.encoder.layer[-1].output.dense.weight.requires_grad_()
        weight.register_post_accumulate_grad_hook(lambda _: gradients.append(weight.grad.clone()))
        return Objective({"weight": weight}, contrastive(CORPUS, 8, network.attempt))

    models.fine_tune(
        models.pretrained(MINILM, Encoder), Encoder, most_tokens, TrainingPlan(1, 1e-4, 0), course
    )
    return gradients[-1]


def test_a_torch_without_its_private_names_matches_in_fp32(workspace, monkeypatch):
    monkeypatch.delattr(torch.cpu, "get_capabilities")
    monkeypatch.setattr(torch.ops, "onednn", None)
    monkeypatch.setattr(support, "has_integer_kernels", support.has_integer_kernels.__wrapped__)
    monkeypatch.setattr("ontolace.matcher.neural.hardware.FEW_LABELS", 0)
    result = workspace.match(KITCHEN, SHOP, device="cpu")
    assert ("Aubergine", "eggplant") in {(m.subject_label, m.object_label) for m in result.mappings}
    assert workspace.list().runs[0].settings["hardware"] == "cpu fp32"


def test_a_run_is_continued_on_its_own_device(workspace, tmp_path, monkeypatch):
    """Any use of the pretended GPU fails."""
    workspace.match(KITCHEN, SHOP, device="cpu")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_arch_list", list)
    (lists := tmp_path / "lists.tsv").write_text(
        "SrcEntity\tTgtCandidates\nhttps://example.org/kitchen#Lemon\t['https://example.org/shop/004']\n"
    )
    assert workspace.rank("kitchen-shop", lists).lists == 1
    assert workspace.explain("kitchen-shop", "yoghurt", "mandolins")[0].mapping.score < 0.1
    assert workspace.update("kitchen-shop", full=True).new_run


def test_a_run_from_a_device_that_is_gone_takes_this_machine_s():
    assert Hardware.like("cuda:99 bf16", "cuda:99").device == Hardware.choose().device


def test_training_short_of_memory_follows_the_same_gradient(tmp_path):
    whole = tuned(tmp_path, 10**6)
    assert (tuned(tmp_path, 30) - whole).norm() < 1e-3 * whole.norm()
    with pytest.raises(torch.OutOfMemoryError):
        tuned(tmp_path, 2)


def test_the_token_table_s_reused_gradient_is_each_batch_s_own():
    ours, plain = (Encoder.load(MINILM, CPU).eval() for _ in range(2))
    kept = []
    for texts in (LABELS * 8, THINGS):
        ours.zero_grad(), plain.zero_grad()
        ours.attempt(texts)[:, 0].sum().backward()
        plain(plain.rows(texts), 8)[:, 0].sum().backward()
        found, right = (network.backbone.get_input_embeddings().weight.grad for network in (ours, plain))
        assert (found - right).norm() < 1e-4 * right.norm()
        # Kept alive, a gradient's memory cannot be handed out again by chance.
        kept.append(found)
    assert kept[0].data_ptr() == kept[1].data_ptr()


class Readings(TorchDispatchMode):
    """Counts the values that are read out of tensors, for each of which a GPU would have to finish."""

    count = 0

    def __torch_dispatch__(self, operation, _, arguments=(), options=None):
        self.count += operation.overloadpacket.__name__ in ("_local_scalar_dense", "is_nonzero", "nonzero")
        return operation(*arguments, **options or {})


def test_no_training_step_waits_for_the_device(tmp_path):
    examples = [(one, other, one == other) for one in LABELS[:4] for other in LABELS[:4]]
    encoder, plan = Encoder.load(MINILM, CPU), TrainingPlan(2, 1e-4, 0, layers=1)
    courses = (
        classifying(CrossEncoder.load(MINILM, CPU).requires_grad_(False), examples, [], plan),
        Objective(encoder.requires_grad_(False).trainable(1), contrastive(CORPUS, 4, encoder.attempt)),
    )
    for course in courses:
        before = {name: weight.detach().clone() for name, weight in course.parameters.items()}
        with Readings() as readings:
            weights, steps = train(course, plan, tmp_path / "unused", lambda _: None)
            assert (steps, readings.count) == (2, 0)
            float(course.loss(0, random.Random(0)).detach())
        assert readings.count == 1
        assert any(not torch.equal(weights[name], before[name]) for name in before)
