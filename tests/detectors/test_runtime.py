import os

import numpy as np
import pytest
import torch

from detectors import runtime

RANDOM = np.random.default_rng(0)
LOUD = np.r_[40, np.ones(63)].astype(np.float32)  # one channel dwarfs the rest, as in a transformer


def tokens(batch):
    return RANDOM.normal(size=(batch, 20, 64)).astype(np.float32) * LOUD


class Network(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        layers = torch.nn.Linear(64, 96), torch.nn.GELU(), torch.nn.Linear(96, 64)
        self.encoder = torch.nn.Sequential(*layers)

    def forward(self, inputs):
        return self.encoder(inputs)


@pytest.mark.parametrize(
    ("instructions", "tolerance", "quantised"),
    [
        (["avx2", "avx512_vnni"], 0.2, True),
        (["avx2"], 0.2, True),
        (["avx2"], 0, False),
        ([], 0.2, False),
    ],
)
def test_eight_bits_are_used_only_where_they_are_fast_and_right(
    monkeypatch, tmp_path, instructions, tolerance, quantised
):
    if not all(map(runtime._cpu_has, instructions)):
        pytest.skip(f"this CPU lacks one of {instructions}")
    monkeypatch.setenv("SMELLKG_CACHE", str(tmp_path))
    monkeypatch.setattr(runtime, "has_gpu", lambda: False)
    monkeypatch.setattr(runtime, "_cpu_has", instructions.__contains__)
    monkeypatch.setattr(runtime, "EIGHT_BIT_TOLERANCE", tolerance)
    run = runtime.load("toy", 1, lambda: (Network(), (tokens(2),), (tokens(3),)), eight_bits=True)
    layers = run.compiled.get_runtime_model().get_ordered_ops()
    precisions = {layer.get_rt_info()["runtimePrecision"].astype(str) for layer in layers}
    assert bool(precisions & {"i8", "u8"}) == quantised
    unseen = 10 * tokens(4)  # far beyond the samples' range
    expected = runtime.in_torch(Network())(unseen)
    assert np.linalg.norm(run(unseen) - expected) < 0.03 * np.linalg.norm(expected)


def test_a_cached_network_that_openvino_refuses_is_made_again(monkeypatch, tmp_path):
    monkeypatch.setenv("SMELLKG_CACHE", str(tmp_path))
    monkeypatch.setattr(runtime, "has_gpu", lambda: False)
    inputs = tokens(2)

    def output():
        return runtime.load("toy", 1, lambda: (Network(), (tokens(2),), (tokens(3),)))(inputs)

    first = output()
    [cached] = tmp_path.glob("toy-*.blob")
    cached.write_bytes(cached.read_bytes().replace(b"isa=", b"isa=another "))
    assert np.array_equal(output(), first)
    assert b"isa=another" not in cached.read_bytes()


def test_a_network_that_bfloat16_would_spoil_keeps_full_precision(monkeypatch, tmp_path):
    monkeypatch.setenv("SMELLKG_CACHE", str(tmp_path))
    monkeypatch.setattr(runtime, "has_gpu", lambda: False)
    monkeypatch.setattr(runtime, "TOLERANCE", 0.001)
    run = runtime.load("toy", 1, lambda: (Network(), (tokens(2),), (tokens(3),)))
    expected = runtime.in_torch(Network())(unseen := tokens(4))
    assert np.linalg.norm(run(unseen) - expected) < 0.001 * np.linalg.norm(expected)


def test_a_copy_that_has_long_been_unused_makes_way(monkeypatch, tmp_path):
    monkeypatch.setenv("SMELLKG_CACHE", str(tmp_path))
    monkeypatch.setattr(runtime, "has_gpu", lambda: False)

    def load(identity):
        runtime.load("toy", identity, lambda: (Network(), (tokens(2),), (tokens(3),)))
        return set(tmp_path.glob("toy-*.blob"))

    [used] = load(1)
    [unused] = load(2) - {used}
    for blob in (used, unused):
        os.utime(blob, (0, 0))
    load(1)
    assert load(3) & {used, unused} == {used}
