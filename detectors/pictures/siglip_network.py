"""SigLIP's two towers in torch. Both give vectors of unit length."""

from pathlib import Path

import torch
from torch.nn.functional import linear, normalize, scaled_dot_product_attention
from transformers import SiglipModel


class PictureTower(torch.nn.Module):
    """Pixels as bytes, (batch, height, width, 3), to (batch, 1 + patches, channels).

    The first vector is SigLIP's own, which its head pools from the patches by attention. Each of
    the others is what the head would give if it attended to that patch alone.
    """

    def __init__(self, model: Path) -> None:
        super().__init__()
        self.tower = SiglipModel.from_pretrained(model).vision_model

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        head, attention = self.tower.head, self.tower.head.attention
        patches = self.tower(pixels.permute(0, 3, 1, 2).float() / 127.5 - 1).last_hidden_state
        weights, biases = attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3)
        probe = head.probe.expand(patches.shape[0], -1, -1)
        query, keys, values = map(linear, (probe, patches, patches), weights, biases)
        query, keys, by_head = (
            torch.unflatten(each, 2, (attention.num_heads, -1)).transpose(1, 2)
            for each in (query, keys, values)
        )
        pooled = scaled_dot_product_attention(query, keys, by_head).transpose(1, 2).flatten(2)
        vectors = attention.out_proj(torch.cat([pooled, values], dim=1))
        return normalize(vectors + head.mlp(head.layernorm(vectors)), dim=2)


class PhraseTower(torch.nn.Module):
    """Pieces' ids, (batch, 64), to vectors."""

    def __init__(self, model: Path) -> None:
        super().__init__()
        self.tower = SiglipModel.from_pretrained(model).text_model

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return normalize(self.tower(input_ids=ids).pooler_output)
