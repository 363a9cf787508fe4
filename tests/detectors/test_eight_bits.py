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
    ("vnni", "tolerance", "quantised"), [(True, 0.2, True), (False, 0.2, False), (True, 0, False)]
)
def test_eight_bits_are_used_only_where_they_are_fast_and_right(
    monkeypatch, tmp_path, vnni, tolerance, quantised
):
    if vnni and not runtime._has_vnni():
        pytest.skip("this CPU has no VNNI")
    monkeypatch.setenv("SMELLKG_CACHE", str(tmp_path))
    monkeypatch.setattr(runtime, "has_gpu", lambda: False)
    monkeypatch.setattr(runtime, "_has_vnni", lambda: vnni)
    monkeypatch.setattr(runtime, "EIGHT_BIT_TOLERANCE", tolerance)
    run = runtime.load("toy", 1, lambda: (Network(), (tokens(2),), (tokens(3),)), eight_bits=True)
    [exported] = tmp_path.glob("toy-*/network.xml")
    assert ("FakeQuantize" in exported.read_text()) == quantised
    unseen = 10 * tokens(4)  # far beyond the samples' range
    expected = runtime.in_torch(Network())(unseen)
    assert np.linalg.norm(run(unseen) - expected) < 0.03 * np.linalg.norm(expected)
