"""What the owner decides when the site starts, and no request can change."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from smellkg import SmellKGError

if TYPE_CHECKING:
    from sensing.model import Model

SECRET_VARIABLE = "SMELLKG_SECRET"
SHORTEST_SECRET = 12


@dataclass(frozen=True)
class Settings:
    secret: str | None = field(default=None, repr=False)  # that the owner signs in with
    share_models: bool = False  # visitors may match, and search by meaning and by picture
    sensor_models: Mapping[str, "Model"] = field(default_factory=dict)  # by name

    def __post_init__(self) -> None:
        if self.secret is not None and len(self.secret) < SHORTEST_SECRET:
            raise SmellKGError(f"{SECRET_VARIABLE} needs at least {SHORTEST_SECRET} characters")
