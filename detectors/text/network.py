"""The networks for texts, in torch."""

from typing import Self

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from transformers import AutoModel

from detectors.hub import locate
from detectors.text.frames import INSIDE, KEY
from detectors.text.settings import TaggerSettings


class MeanOfLayers(torch.nn.Module):
    """Pieces (batch, length) to vectors (batch, length, size). Later layers are never run."""

    def __init__(self, base: str, layers: range) -> None:
        super().__init__()
        self.encoder, self.first = AutoModel.from_pretrained(locate(base)), layers.start
        del self.encoder.encoder.layer[layers[-1] :]

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        output = self.encoder(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        return torch.stack(output.hidden_states[self.first :]).mean(dim=0)


class TaggerNetwork(torch.nn.Module):
    """A pretrained encoder, a LoRA adapter and one linear head.

    Pieces (batch, length) to logits (batch, length, columns), as `frames` lays them out.
    """

    def __init__(self, settings: TaggerSettings, dtype: torch.dtype = torch.float32) -> None:
        super().__init__()
        encoder = AutoModel.from_pretrained(locate(settings.base), dtype=dtype)
        encoder.pooler = None
        adapter = LoraConfig(r=settings.rank, lora_alpha=settings.rank, target_modules="all-linear")
        self.encoder = inject_adapter_in_model(adapter, encoder)
        for weight in self.encoder.parameters():
            if weight.requires_grad:
                weight.data = weight.data.float()
        self.head = torch.nn.Linear(encoder.config.hidden_size, KEY.stop)
        torch.nn.init.constant_(self.head.bias[INSIDE], -4.0)  # few words have a role

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        hidden = self.encoder(input_ids=ids, attention_mask=mask, return_dict=False)[0]
        logits: torch.Tensor = self.head(hidden)
        return logits

    def merged(self) -> Self:
        """With the adapter folded into the encoder, where it costs no time."""
        for layer in self.modules():
            if isinstance(layer, LoraLayer):
                layer.merge()
        return self
