"""Trains the locator on the detector's boxes, without their names.

Usage: python recipes/train_locator.py WORK_FOLDER/boxes.json MODEL_FOLDER
"""

import sys
from pathlib import Path

import torch
from torch.nn.functional import affine_grid, binary_cross_entropy_with_logits, grid_sample
from torch.utils.data import DataLoader
from torchvision.ops import box_area, generalized_box_iou_loss
from tqdm import tqdm

from detectors.pictures.annotations import AnnotatedPicture, read_boxes
from detectors.pictures.locator_network import LocatorNetwork, cell_centres
from detectors.pictures.opening import open_picture
from detectors.pictures.patches import SIDE, VIEWS, stitch
from detectors.pictures.siglip import Siglip
from detectors.training import fit

EPOCHS = 30
BATCH = 8
LEARNING_RATE = 4e-3
ZOOMS = (-0.5, 0.7)  # powers of two
HANDED = 12  # channels that change sign in a mirror, and so can tell a thing's left from its right
MIN_VISIBLE = 0.35  # of a box, for it to count after zooming

Example = tuple[torch.Tensor, torch.Tensor]  # a picture's grid, and its boxes


def example(picture: AnnotatedPicture, encoder: Siglip) -> Example:
    _, patches = encoder.embed_with_patches(open_picture(picture.path).image, VIEWS)
    boxes = torch.tensor([each.box for each in picture.objects])
    return torch.tensor(stitch(patches), dtype=torch.bfloat16), boxes


def varied(grid: torch.Tensor, boxes: torch.Tensor) -> Example:
    """Zoomed, shifted and perhaps mirrored. To vary the picture would mean embedding it again."""
    zoom = 2 ** (torch.empty(1).uniform_(*ZOOMS) + torch.empty(2).uniform_(-0.2, 0.2))
    if torch.rand(()) < 0.4:
        zoom = torch.ones(2)
    shift = (1 - 1 / zoom) * torch.empty(2).uniform_(-1, 1)
    if torch.rand(()) < 0.5:
        zoom[0] *= -1
        grid = torch.cat([-grid[:HANDED], grid[HANDED:]])
    transform = torch.column_stack([torch.diag(1 / zoom), shift])[None]
    places = affine_grid(transform, [1, *grid.shape], align_corners=False)
    corners = ((2 * boxes.view(-1, 2, 2) - 1 - shift) * zoom + 1) / 2
    moved = corners.sort(dim=1).values.flatten(1)
    visible = box_area(moved.clamp(0, 1)) > MIN_VISIBLE * box_area(moved)
    grid = grid_sample(grid[None].float(), places, align_corners=False)[0]
    return grid, moved[visible].clamp(0, 1)


def targets(boxes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """For each cell: the box that it is most central in, how central, and its weight."""
    boxes = torch.cat([boxes, torch.tensor([[-2.0, -2, -1, -1]])])  # there may be no other
    centres, reach = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]) / 2
    offsets = (cell_centres()[:, None] - centres) / reach.clamp(0.6 / SIDE)
    inside = offsets.abs().amax(dim=2) < 1
    centrality, owner = (inside * (-2 * offsets.square().sum(dim=2)).exp()).max(dim=1)
    mass = torch.zeros(len(boxes)).index_add(0, owner, centrality)
    return boxes[owner], centrality, centrality / (mass[owner] + 1e-6) ** 0.7


def train(examples: list[Example], folder: Path, epochs: int = EPOCHS) -> None:
    torch.manual_seed(0)
    network = LocatorNetwork().to(memory_format=torch.channels_last)

    def loss(batch: list[Example]) -> torch.Tensor:
        grids, boxes = zip(*batch, strict=True)
        narrowed = network.narrow(torch.stack(grids).to(network.narrow.weight.dtype))
        with torch.autocast("cpu", enabled=False):
            grids, boxes = zip(*map(varied, narrowed.permute(0, 3, 1, 2), boxes), strict=True)
        cells = network.locate(torch.stack(grids).contiguous(memory_format=torch.channels_last))
        wanted, centrality, weights = map(torch.stack, zip(*map(targets, boxes), strict=True))
        misfit = generalized_box_iou_loss(cells[..., :4], wanted)
        quality = centrality.sqrt() * (1 - misfit.detach()).clamp(0)
        doubt = binary_cross_entropy_with_logits(cells[..., 4], quality, reduction="none")
        return (misfit * weights).sum() / (weights.sum() + 1) + 4 * (
            doubt * (1 + 4 * weights)
        ).mean()

    loader = DataLoader(examples, BATCH, shuffle=True, collate_fn=list)
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.1)
    fit(network, optimiser, lambda _: loader, loss, epochs=epochs, folder=folder, run="locator")


if __name__ == "__main__":
    encoder = Siglip()
    train(
        [example(each, encoder) for each in tqdm(read_boxes(Path(sys.argv[1])))], Path(sys.argv[2])
    )
