"""BERT and ResNet in torch, without their heads."""

import json
from pathlib import Path

import torch
from safetensors.torch import load_file
from torchvision.models import get_model
from transformers import AutoModel


class BertNetwork(torch.nn.Module):
    """Pieces (batch, length) to the last layer (batch, length, 768)."""

    def __init__(self, model: Path) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(model, add_pooling_layer=False)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        last: torch.Tensor = self.encoder(input_ids=ids, attention_mask=mask, return_dict=False)[0]
        return last


class ResNetNetwork(torch.nn.Module):
    """Pixels as bytes, (batch, height, width, 3), to pooled features."""

    def __init__(self, model: Path) -> None:
        super().__init__()
        settings = json.loads((model / "config.json").read_bytes())
        self.resnet = get_model(settings["architecture"])  # timm names its weights alike
        self.resnet.load_state_dict(load_file(model / "model.safetensors"))
        self.resnet.fc = torch.nn.Identity()
        self.mean, self.std = (
            torch.nn.Buffer(torch.tensor(settings["pretrained_cfg"][name]))
            for name in ("mean", "std")
        )

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        values = (pixels / 255 - self.mean) / self.std
        features: torch.Tensor = self.resnet(values.permute(0, 3, 1, 2))
        return features
