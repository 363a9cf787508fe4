import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from sensing.design import Design, Options
from sensing.eeg import simulate, training
from sensing.eeg.bmfnet import BMFNet, Trace
from sensing.eeg.cbrnet import CBRNet
from sensing.eeg.cleaning import cleaning_matrix
from sensing.eeg.encoders import alexnet, resnet18
from sensing.eeg.networks import Training
from sensing.methods import find_methods
from sensing.model import fit
from sensing.model_file import load_model, save_model
from sensing.study import read_study

NARROW = Training(width=0.125, epochs=1)


def signals(sensors=10, electrodes=21):
    torch.manual_seed(0)
    return [torch.randn(4, 1, sensors, 90), torch.randn(4, 1, electrodes, 256)]


def learner(design, name, how=NARROW):
    return find_methods([name], design.layouts, design.target.classes is None, how)[name]


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    study = simulate.preference_study(tmp_path_factory.mktemp("panel"), subjects=3, trials=2)
    return Design.of(read_study(study, "enose+eeg"), Options(folds=2))


def test_bmfnet_has_the_papers_sizes_and_shapes():
    teacher, student = BMFNet(2, teacher=True), BMFNet(2)
    assert [round(one.size / 1e6, 2) for one in (teacher, student)] == [9.06, 5.35]
    enose, eeg = signals()
    assert alexnet(320)[:-1](enose).shape == (4, 64, 1, 5)
    assert resnet18(320)[:-1](eeg).shape == (4, 160, 1, 2)
    with torch.no_grad():
        student.run([enose[:2], eeg[:2]], trace := Trace())
    shapes = {name: [tuple(s.shape[1:]) for s in kept] for name, kept in trace.blocks.items()}
    long, short = [(8, 161, 161), (161, 320)] * 2, [(8, 81, 81), (81, 320)] * 2
    assert shapes == {"mfi": long, "aefm": long, "ff": short}


def test_cbrnet_has_the_papers_layers():
    def lstm(inputs, units):
        return 2 * 4 * units * (inputs + units + 2)

    convolutions = (3 + 1 + 2) * 64 + (3 * 64 + 1 + 2) * 128
    lstms = lstm(28 * 128, 256) + lstm(512, 128) + lstm(256, 64)
    dense = 129 * 64 + 65 * 48 + 49 * 16
    assert CBRNet(16, 28, 250, without="rc").size == convolutions + lstms + dense
    assert CBRNet(16, 28, 250).size == convolutions + lstms + dense + 28 * 128 * 512 + 512 * 256


@pytest.mark.parametrize("shape", [(10, 21), (1, 1), (16, 64)])
def test_the_quick_path_gives_the_full_networks_scores(shape):
    inputs, network = signals(*shape), BMFNet(3, 40, teacher=True)
    with torch.no_grad():
        for _ in range(10):
            network(*inputs)  # gives the batch normalisations something to fold in
        full = network.eval().run(inputs, Trace())[0]
        torch.testing.assert_close(network(*inputs), full, atol=1e-4, rtol=0)
    quick = training.run(training.frozen(network), [one[:, 0].numpy() for one in inputs])
    np.testing.assert_allclose(quick, full, atol=0.1)


@pytest.mark.parametrize("channels", [2, 56])
def test_cbrnet_trains_the_same_network_in_bfloat16(channels):
    torch.manual_seed(0)
    network, signal = CBRNet(3, channels, 32, 0.125), torch.randn(8, 1, channels, 32)

    def gradients(quick):
        with torch.autocast("cpu", torch.bfloat16, enabled=quick):
            loss = network.loss([signal], torch.arange(8) % 3)
        return torch.autograd.grad(loss, network.lstms[0].parameters())

    if not training.BFLOAT16:
        pytest.skip("this CPU trains in float32")
    for quick, exact in zip(gradients(True), gradients(False), strict=True):
        assert torch.cosine_similarity(quick.flatten(), exact.flatten(), dim=0) > 0.9


@pytest.mark.skipif(torch.cuda.is_available(), reason="the GPU decides")
def test_a_cpu_that_is_held_to_avx2_runs_in_float32():
    ask = [sys.executable, "-c", "from sensing.eeg.training import BFLOAT16; print(BFLOAT16)"]
    held = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert subprocess.check_output(ask, env=held, text=True).strip() == "False"


def test_each_distillation_loss_reaches_its_module_and_vanishes_for_a_twin():
    inputs, wanted = signals(), torch.tensor([0, 1, 0, 1])
    teacher, student = BMFNet(2, 40, teacher=True), BMFNet(2, 40)
    losses = student.distillation_losses(teacher, inputs, wanted)
    reached = {**student.stacks, "fc": student.norm, "softmax": student.head}
    assert set(losses) == {"hard", *reached}
    for name, module in reached.items():
        gradient = torch.autograd.grad(losses[name], next(module.parameters()), retain_graph=True)
        assert gradient[0].abs().sum() > 0
    twin = student.distillation_losses(student, inputs, wanted)
    assert [twin[name].item() for name in reached] == pytest.approx([0] * 5, abs=1e-6)
    assert student.run(inputs)[1] > 0 == BMFNet(2, 40, alignment=False).run(inputs)[1]


def test_a_network_learns_a_planted_effect(tmp_path):
    study = simulate.concentration_study(tmp_path, ["a", "b"], subjects=4, trials=6, effect=3)
    design = Design.of(read_study(study, "eeg"), Options())
    X, y, groups = design.X, design.y, design.grouping.groups
    seen = groups != groups[0]
    for name in ("bmfnet-undistilled", "cbrnet"):
        fitted = learner(design, name, Training(0.125, 6)).fit(X[seen], y[seen], groups[seen])
        assert np.mean(fitted.predict(X[~seen]) == y[~seen]) > 0.8, name


@pytest.mark.parametrize(
    "name", ["bmfnet-no-aefm", "mnet", "enose-resnet18", "eeg-alexnet", "cbrnet-s", "cbrnet-t"]
)
def test_ablations_and_baselines_give_probabilities(panel, name):
    fitted = learner(panel, name).fit(panel.X, panel.y, panel.grouping.groups)
    np.testing.assert_allclose(fitted.predict_proba(panel.X[:1]).sum(), 1)


@pytest.mark.parametrize("name", ["bmfnet", "cbrnet-fc", "psd-svm", "tangent"])
def test_a_saved_model_repeats_its_preprocessing(panel, tmp_path, name):
    how = replace(NARROW, checkpoints=tmp_path / "secret place")
    model, _ = fit(replace(panel, options=Options(methods=(name,), folds=2, training=how)))
    save_model(model, tmp_path / "m")
    new = read_study(simulate.preference_study(tmp_path, subjects=1, trials=2, seed=3), model.kind)
    found, expected = (
        [p.probabilities["like"] for p in one.predict(new)[0]]
        for one in (load_model(tmp_path / "m"), model)
    )
    assert found == pytest.approx(expected) and len(set(found)) > 1
    assert b"secret place" not in (tmp_path / "m").read_bytes()


def test_ratings_are_predicted_on_their_own_scale(tmp_path):
    study = simulate.preference_study(tmp_path, subjects=3, trials=3, ratings=True)
    design = Design.of(read_study(study, "enose"), Options())
    fitted = learner(design, "bmfnet").fit(design.X, design.y, design.grouping.groups)
    assert fitted.predict(design.X).mean() == pytest.approx(design.y.mean(), abs=1.5)


def test_an_interrupted_run_resumes_to_the_same_network(panel, tmp_path, monkeypatch):
    def scores(**changes):
        one = learner(panel, "bnet", replace(NARROW, epochs=3, **changes))
        return one.fit(panel.X, panel.y, panel.grouping.groups).scores(panel.X)

    step, steps = training.step, []

    def interrupted(*arguments):
        steps.append(None)
        if len(steps) == training.LEAST_STEPS + 1:
            raise KeyboardInterrupt
        step(*arguments)

    whole = scores()
    assert not np.allclose(scores(seed=1), whole)
    monkeypatch.setattr(training, "step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        scores(checkpoints=tmp_path)
    np.testing.assert_allclose(scores(checkpoints=tmp_path), whole, atol=1e-6)
    assert len(steps) == 3 * training.LEAST_STEPS + 1  # the first epoch was not repeated


def test_ica_removes_blinks_and_keeps_the_rest():
    random = np.random.default_rng(0)
    names = ["Fp1", "Fp2", "F3", "F4", "C3", "C4", "P3", "P4", "O1", "O2"]
    brain = np.cumsum(random.laplace(size=(30, 10, 256)), axis=2)
    brain -= brain.mean(axis=2, keepdims=True)
    blink = 200 * np.exp(-(((np.arange(256) - random.integers(256, size=(30, 1, 1))) / 8) ** 2))
    blinks = np.array([1, 1, 0.4, 0.4, 0.1, 0.1, 0, 0, 0, 0])[:, None] * blink
    matrix = cleaning_matrix(brain + blinks, names, seed=0)
    assert (matrix @ blinks).std() < 0.1 * blinks.std()
    assert (matrix @ brain).std() > 0.8 * brain.std()
    np.testing.assert_array_equal(cleaning_matrix(brain[:, :4], names[:4], seed=0), np.eye(4))
