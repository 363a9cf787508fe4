"""The baseline of Shao et al.: a classifier on ResNet and BERT features, side by side."""

from collections.abc import Sequence

import numpy as np

from detectors.pictures.siglip import Vectors
from detectors.text.words import in_modern_type
from smellkg.matching import THRESHOLD, from_log_odds
from smellkg.musti.matcher import Answer, Example, Matcher

# The paper gives none of these.
HIDDEN = 64  # with no hidden layer, the verdict could not depend on text and picture together
STEPS = 100
LEARNING_RATE = 1e-3
DROPOUT = 0.3


class ConcatenatedMatcher(Matcher):
    """Trained with cross-entropy. It names no words, so it has no answer to subtask 2."""

    needs_fitting = True
    focusing = 0.0  # the gamma of focal loss
    yes_weight = 0.5  # its alpha

    def predict(self, example: Example) -> Answer:
        weights = self.weights
        features = (_features(example) - weights["mean"]) / weights["scale"]
        hidden = (weights["hidden.weight"] @ features + weights["hidden.bias"]).clip(0)
        logit = (weights["output.weight"] @ hidden + weights["output.bias"]).item()
        probability = from_log_odds(float(logit))
        return Answer(probability >= THRESHOLD, probability=round(probability, 4))

    def fit(self, examples: Sequence[Example], answers: Sequence[Answer]) -> None:
        import torch
        from torch import nn
        from torchvision.ops import sigmoid_focal_loss

        features = np.stack([_features(example) for example in examples])
        mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-2
        inputs = torch.tensor((features - mean) / scale)
        truth = torch.tensor([[float(answer.match)] for answer in answers])
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            layers = nn.ModuleDict(
                {"hidden": nn.Linear(inputs.shape[1], HIDDEN), "output": nn.Linear(HIDDEN, 1)}
            )
            network = nn.Sequential(
                layers["hidden"], nn.ReLU(), nn.Dropout(DROPOUT), layers["output"]
            )
            optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE)
            for _ in range(STEPS):
                optimiser.zero_grad()
                logits = network(inputs)
                sigmoid_focal_loss(logits, truth, self.yes_weight, self.focusing, "mean").backward()
                optimiser.step()
        learnt = {name: values.numpy() for name, values in layers.state_dict().items()}
        self.weights = learnt | {"mean": mean, "scale": scale}


class FocalMatcher(ConcatenatedMatcher):
    """With the focal loss of Lin et al., weighted for MUSTI's three NO to each YES."""

    focusing = 2.0
    yes_weight = 0.75


def _features(example: Example) -> Vectors:
    picture = example.analyses.resnet_vector(example.picture)
    return np.concatenate([picture, *example.analyses.bert_vectors([in_modern_type(example.text)])])
