"""The models that SmellKG uses: those that it ships, and those that it takes from the hub."""

from dataclasses import dataclass


@dataclass(frozen=True)
class HubModel:
    """`commit` is what our weights were fitted to and our scores measured with."""

    name: str
    purpose: str
    commit: str
    megabytes: int
    licence: str  # as the model's card at that commit gives it
    files: tuple[str, ...] = ()  # those that are read besides its configuration and weights
    optional: bool = False


HUB_MODELS = (
    HubModel(
        "google-bert/bert-base-multilingual-cased",
        "the base of the tagger and the sense check",
        "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
        717,
        "Apache-2.0",
        ("tokenizer.json",),
    ),
    HubModel(
        "google/siglip2-base-patch16-224",
        "concepts in pictures; search by look",
        "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
        1535,
        "Apache-2.0",
        ("tokenizer.json", "preprocessor_config.json"),
    ),
    HubModel(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "search by meaning",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        480,
        "Apache-2.0",
        ("tokenizer.json",),
    ),
    HubModel(
        "timm/resnet50.a1_in1k",
        "the ResNet baselines of `musti`",
        "767268603ca0cb0bfe326fa87277f19c419566ef",
        102,
        "Apache-2.0",
        optional=True,
    ),
    HubModel(
        "timm/resnet18.a1_in1k",
        "what `train detector` starts from",
        "491b427b45c94c7fb0e78b5474cc919aff584bbf",
        47,
        "Apache-2.0",
        optional=True,
    ),
)

# The purpose of each folder in weights/, which also holds the model's card.
SHIPPED_MODELS = {
    "tagger": "smell frames in texts",
    "senses": "telling a concept from its look-alikes",
    "detector": "boxes, by YOLOv5",
    "recogniser": "more boxes, from SigLIP's patches",
}
SHIPPED_LICENCE = "AGPL-3.0-only"
