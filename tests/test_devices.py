"""Each neural stage on a GPU beside the CPU, and as much of the GPU's paths as a CPU can run."""

import pytest
import torch
from neural_stages import TOLERANCES, Stages, distance

from ontolace import InputError
from ontolace.matcher.neural.batches import in_batches
from ontolace.matcher.neural.hardware import Hardware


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
    assert str(Hardware.choose()) == f"cuda {precision}"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert Hardware.choose().device.type != "cuda"
    with pytest.raises(InputError, match="no such device"):
        Hardware.choose("cuda")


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
