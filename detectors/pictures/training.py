"""Trains YOLOv5 on annotated pictures."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from torch.utils.data import DataLoader, Dataset, WeightedRandomSampler
from torchvision import tv_tensors
from torchvision.ops import box_area, box_convert
from torchvision.transforms import v2
from tqdm import tqdm

from detectors.errors import DetectorError
from detectors.pictures.annotations import AnnotatedPicture
from detectors.pictures.opening import open_picture
from detectors.pictures.yolo import PADDING, DetectorSettings
from detectors.pictures.yolo_network import start_training
from detectors.saved import write_settings
from detectors.training import DEVICE, fit

BATCH = 8
LEARNING_RATE = 2e-3
BACKBONE_LEARNING_RATE = 5e-4
WINDOW = 5 / 8  # of the working size: the network trains on windows, which is quicker
MIN_VISIBLE = 0.35  # of a box, for it to count inside a window
RARE = 0.04  # a class in fewer than this share of the pictures is shown more often

Example = tuple[torch.Tensor, torch.Tensor, torch.Tensor]


class Windows(Dataset[Example]):
    """A random window on each picture: its pixels, its boxes and their classes."""

    def __init__(self, pictures: Sequence[AnnotatedPicture], settings: DetectorSettings) -> None:
        self.pictures, self.settings = pictures, settings
        self.side = round(settings.size * WINDOW / 32) * 32
        self.vary = v2.Compose(
            [
                v2.RandomCrop(self.side, pad_if_needed=True, fill=PADDING),
                v2.RandomHorizontalFlip(),
                v2.ColorJitter(brightness=0.4, contrast=0.3, saturation=0.4),
            ]
        )

    def __getitem__(self, index: int) -> Example:
        picture = self.pictures[index]
        image = open_picture(picture.path).image
        scale = self.settings.size / max(image.size) * 2 ** torch.empty(2).uniform_(-0.1, 0.1)
        scale *= 2 ** torch.empty(1).uniform_(-0.9, 0.3)
        width, height = (torch.tensor(image.size) * scale).ceil().int().tolist()
        edges = torch.tensor([each.box for each in picture.objects]).view(-1, 4)
        whole = edges * torch.tensor([width, height, width, height])
        image, boxes = self.vary(
            image.resize((width, height)),
            tv_tensors.BoundingBoxes(whole, format="XYXY", canvas_size=(height, width)),
        )
        kept = box_area(boxes) > MIN_VISIBLE * box_area(whole)
        classes = torch.tensor([self.settings.classes.index(o.label) for o in picture.objects])
        pixels = v2.functional.pil_to_tensor(image).permute(1, 2, 0)
        return pixels, box_convert(boxes[kept] / self.side, "xyxy", "cxcywh"), classes[kept]


def train_detector(
    pictures: Sequence[AnnotatedPicture], folder: Path, *, size: int, epochs: int
) -> None:
    counts = Counter(name for p in pictures for name in {each.label for each in p.objects})
    if not counts:
        raise DetectorError("the annotations hold no boxes to train on")
    for picture in tqdm(pictures, desc="Checking pictures", delay=2, leave=False, disable=None):
        open_picture(picture.path)  # better to fail now than an hour in
    settings = DetectorSettings(sorted(counts), size)
    torch.manual_seed(0)
    network, backbone, yolo_loss = start_training(len(counts), DEVICE)

    def repeats(picture: AnnotatedPicture) -> float:
        rarest = min((counts[each.label] for each in picture.objects), default=len(pictures))
        return float(max(1, RARE * len(pictures) / rarest) ** 0.5)

    sampler = WeightedRandomSampler([repeats(picture) for picture in pictures], len(pictures))
    loader = DataLoader(Windows(pictures, settings), BATCH, sampler=sampler, collate_fn=list)

    def loss(batch: list[Example]) -> torch.Tensor:
        pixels, boxes, classes = zip(*batch, strict=True)
        output = network(torch.stack(pixels).to(DEVICE))
        rows = torch.cat([torch.full((len(each),), row) for row, each in enumerate(classes)])
        targets = {"batch_idx": rows, "cls": torch.cat(classes), "bboxes": torch.cat(boxes)}
        with torch.autocast(DEVICE.type, enabled=False):  # bfloat16 is too coarse for box edges
            output |= {"boxes": output["boxes"].float(), "scores": output["scores"].float()}
            total: torch.Tensor = yolo_loss(output, targets)[0].sum()
        return total / len(batch)

    pretrained = set(backbone.parameters())
    groups: list[dict[str, object]] = [
        {"params": [weight for weight in network.parameters() if weight not in pretrained]},
        {"params": list(backbone.parameters()), "lr": BACKBONE_LEARNING_RATE},
    ]
    optimiser = torch.optim.AdamW(groups, lr=LEARNING_RATE, weight_decay=0.02)
    run = hashlib.sha256(repr((pictures, settings, epochs)).encode()).hexdigest()
    fit(network, optimiser, lambda _: loader, loss, epochs=epochs, folder=folder, run=run)
    write_settings(folder, settings)
