"""The tagger in torch: a pretrained encoder, a LoRA adapter and one linear head."""

from pathlib import Path

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors.torch import load_file
from transformers import AutoModel

from detectors.errors import DetectorError
from detectors.hub import locate
from detectors.saved import WEIGHTS
from detectors.text.frames import INSIDE, KEY
from detectors.text.settings import TaggerSettings


class TaggerNetwork(torch.nn.Module):
    """Pieces (batch, length) to logits (batch, length, columns), as `frames` lays them out."""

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


def load_network(folder: Path, settings: TaggerSettings) -> TaggerNetwork:
    """A trained tagger, with its adapter merged into the encoder."""
    network = TaggerNetwork(settings)
    if network.load_state_dict(load_file(folder / WEIGHTS), strict=False).unexpected_keys:
        raise DetectorError(f"{folder}: the weights do not fit {settings.base}")
    for layer in network.modules():
        if isinstance(layer, LoraLayer):
            layer.merge()
    return network
