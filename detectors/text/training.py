"""Fine-tunes the tagger on annotated sentences."""

import hashlib
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from detectors.saved import write_settings
from detectors.text.annotations import Annotated, covered
from detectors.text.cues import MIN_PRECISION, SURE_PRECISION, Cues, learn_cues
from detectors.text.frames import BEGINS, INSIDE, KEY, QUERY, ROLE_WEIGHT
from detectors.text.network import TaggerNetwork
from detectors.text.pieces import Splitter, Window, batched, padded
from detectors.text.roles import ROLES, SMELL_WORD
from detectors.text.settings import TaggerSettings
from detectors.text.words import Word, words
from detectors.training import DEVICE, FAST_BFLOAT16, fit

RANK = 32
LEARNING_RATE = 1e-3
PLAIN_SHARE = 0.06  # of the sentences with neither a frame nor a cue, drawn anew for each epoch


def train_tagger(annotated: Sequence[Annotated], folder: Path, *, base: str, epochs: int) -> None:
    learnt = (learn_cues(annotated, precision) for precision in (MIN_PRECISION, SURE_PRECISION))
    settings = TaggerSettings(base, RANK, *learnt)
    cues = Cues(settings.cues)
    sentences = [words(example.text) for example in annotated]
    windows = [window for window in Splitter(base).windows(sentences) if window.words]
    hard = [bool(a.frames) or cues.occur_in(s) for a, s in zip(annotated, sentences, strict=True)]

    torch.manual_seed(0)
    network = TaggerNetwork(settings, torch.bfloat16 if FAST_BFLOAT16 else torch.float32)
    network.to(DEVICE).train()
    if DEVICE.type == "cpu":
        # There, the fused attention's backward pass and random masks take a quarter of a step.
        network.encoder.set_attn_implementation("eager")
        for name, module in network.named_modules():
            if name.endswith("attention.self.dropout"):
                module.eval()

    def batches(epoch: int) -> list[list[Window]]:
        chance = random.Random(epoch)
        chosen = [w for w in windows if hard[w.sentence] or chance.random() < PLAIN_SHARE]
        chance.shuffle(chosen)
        groups = batched(chosen)
        chance.shuffle(groups)
        return groups

    def loss(batch: list[Window]) -> torch.Tensor:
        logits = network(*(torch.from_numpy(array).to(DEVICE) for array in padded(batch)))
        losses = [
            _window_loss(row[w.first_pieces], w, sentences[w.sentence], annotated[w.sentence])
            for row, w in zip(logits.float().cpu(), batch, strict=True)
        ]
        return torch.stack(losses).sum() / sum(len(window.words) for window in batch)

    trained = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(trained, lr=LEARNING_RATE, weight_decay=0.05, fused=True)
    run = hashlib.sha256(repr((annotated, settings, epochs)).encode()).hexdigest()
    fit(network, optimiser, batches, loss, epochs=epochs, folder=folder, run=run, save_frozen=False)
    write_settings(folder, settings)


def _window_loss(
    logits: torch.Tensor, window: Window, sentence: list[Word], example: Annotated
) -> torch.Tensor:
    inside, begins, linked = _targets([sentence[index] for index in window.words], example)
    weight = torch.tensor(ROLE_WEIGHT)
    loss = cross_entropy(logits[:, INSIDE], inside, pos_weight=weight, reduction="sum")
    loss += cross_entropy(logits[:, BEGINS], begins, weight=inside, reduction="sum") / 2
    if len(example.frames) > 1:
        members, anchors = inside[:, 1:].any(dim=1), inside[:, 0].bool()
        fits = logits[members, QUERY] @ logits[anchors, KEY].T
        loss += cross_entropy(fits.float(), linked[members][:, anchors], reduction="sum") / 4
    return loss


def _targets(sentence: list[Word], example: Annotated) -> tuple[torch.Tensor, ...]:
    """Inside and begins, (words, roles); and (words, words): is i in the frame of smell word j?"""
    inside, begins = torch.zeros(2, len(sentence), len(ROLES))
    linked = torch.zeros(len(sentence), len(sentence))
    for frame in example.frames:
        anchors = [i for span in frame.get(SMELL_WORD, []) for i in covered(sentence, span)]
        for role, spans in frame.items():
            for span in spans:
                members = covered(sentence, span)
                inside[members, ROLES.index(role)] = 1
                begins[members[:1], ROLES.index(role)] = 1
                for anchor in anchors:
                    linked[members, anchor] = 1
    return inside, begins, linked
