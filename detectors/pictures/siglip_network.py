"""SigLIP's two towers in torch. Both give vectors of unit length."""

from pathlib import Path

import torch
from transformers import SiglipModel


class PictureTower(torch.nn.Module):
    """Pixels as bytes, (batch, height, width, 3), to vectors."""

    def __init__(self, model: Path) -> None:
        super().__init__()
        self.tower = SiglipModel.from_pretrained(model).vision_model

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        values = pixels.permute(0, 3, 1, 2).float() / 127.5 - 1
        return torch.nn.functional.normalize(self.tower(pixel_values=values).pooler_output)


class PhraseTower(torch.nn.Module):
    """Pieces' ids, (batch, 64), to vectors."""

    def __init__(self, model: Path) -> None:
        super().__init__()
        self.tower = SiglipModel.from_pretrained(model).text_model

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.normalize(self.tower(input_ids=ids).pooler_output)
