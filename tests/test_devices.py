"""Each neural stage on a GPU beside the CPU, and as much of the GPU's paths as a CPU can run."""

from contextlib import nullcontext

import pytest
import torch
from neural_stages import TOLERANCES, Stages, distance
from support import MINILM

from ontolace import InputError
from ontolace.matcher.neural.batches import in_batches
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.hardware import Hardware
from ontolace.storage import doctor


@pytest.mark.skipif(Hardware.choose().device.type == "cpu", reason="this machine has no CUDA or MPS device")
@pytest.mark.parametrize("precision", ["fp32", "auto"])
@pytest.mark.parametrize("stage", Stages.NAMES)
def test_a_stage_gives_on_the_gpu_what_it_gives_on_the_cpu(stage, precision):
    hardware = Hardware.choose(precision=precision)
    assert distance(stage, hardware) < TOLERANCES[hardware.precision]


@pytest.mark.parametrize("precision", ["fp16", "bf16"])
@pytest.mark.parametrize("stage", Stages.NAMES)
def test_a_stage_gives_in_half_precision_what_it_gives_in_full(stage, precision):
    assert distance(stage, Hardware(torch.device("cpu"), precision)) < TOLERANCES[precision]


def test_the_scores_of_a_search_in_bf16_are_exact():
    assert distance("search", Hardware(torch.device("cpu"), "bf16")) < 1e-5


@pytest.mark.parametrize(("generation", "precision"), [(6, "fp32"), (7, "fp16"), (8, "bf16"), (9, "bf16")])
def test_a_card_gets_its_fastest_precision_unless_its_driver_does_not_fit(monkeypatch, generation, precision):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (generation, 0))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_60", "sm_70", "sm_80", "compute_80"])
    assert str(Hardware.choose()) == f"cuda {precision}"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert Hardware.choose().device.type != "cuda"
    with pytest.raises(InputError, match="no such device"):
        Hardware.choose("cuda")


@pytest.mark.parametrize(
    ("card", "is_used"), [((6, 1), False), ((7, 0), False), ((8, 9), True), ((13, 0), False)]
)
def test_a_card_without_kernels_is_passed_over_and_doctor_says_why(monkeypatch, card, is_used):
    answers = {
        "device_count": 1,
        "is_available": True,
        "get_device_capability": card,
        "get_device_name": "card",
    }
    for name, answer in (answers | {"get_arch_list": ["sm_75", "sm_80", "sm_86", "sm_120"]}).items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    assert (Hardware.choose().device.type == "cuda") == is_used
    assert ("no kernels" in doctor._device().advice) != is_used
    with nullcontext() if is_used else pytest.raises(InputError, match="no kernels"):
        Hardware.choose("cuda")


def test_frozen_layers_drop_nothing_out():
    model = Encoder.load(MINILM, Hardware.choose("cpu")).train()
    model.trainable(2)
    model.infer(["a label"])
    assert [layer.training for layer in model.backbone.encoder.layer] == [False] * 4 + [True] * 2


def test_batches_shrink_when_mps_runs_out_of_memory_and_for_no_other_error():
    def work(rows, message):
        if rows.stop - rows.start > 2:
            raise RuntimeError(message)
        return rows.start

    assert list(
        in_batches(8, 8, lambda rows: work(rows, "MPS backend out of memory (MPS allocated: 9 GB)"))
    ) == [0, 2, 4, 6]
    with pytest.raises(RuntimeError, match="shapes"):
        list(in_batches(8, 8, lambda rows: work(rows, "shapes do not fit")))
