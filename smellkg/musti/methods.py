"""Matchers by name, and the files that fitted ones are kept in."""

import json
import sys
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from smellkg.errors import SmellKGError
from smellkg.musti.concatenated import ConcatenatedMatcher, FocalMatcher
from smellkg.musti.evidence import EvidenceMatcher
from smellkg.musti.matcher import Matcher
from smellkg.musti.shao import ShaoMatcher
from smellkg.storage.files import written_whole

FORMAT = 1
DEFAULT = "evidence"
METHODS: dict[str, type[Matcher]] = {
    DEFAULT: EvidenceMatcher,
    "shao": ShaoMatcher,
    "resnet-bert": ConcatenatedMatcher,
    "resnet-bert-focal": FocalMatcher,
}


@dataclass(frozen=True)
class _Header:
    method: str
    settings: dict[str, Any]
    fitting: dict[str, Any] = field(default_factory=dict)


def method_named(name: str) -> type[Matcher]:
    """One of ours, or `module:Class` from the current folder or an installed package."""
    if name in METHODS:
        return METHODS[name]
    module, _, attribute = name.partition(":")
    if not all(part.isidentifier() for part in (*module.split("."), attribute)):
        raise SmellKGError(f"{name}: a method is one of {', '.join(METHODS)}, or module:Class")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found = getattr(import_module(module), attribute, None)
    except ImportError as error:
        raise SmellKGError(f"{name}: {error}") from error
    if not (isinstance(found, type) and issubclass(found, Matcher)):
        raise SmellKGError(f"{name}: not a subclass of smellkg.musti.matcher.Matcher")
    return found


def save_matcher(matcher: Matcher, method: str, fitting: dict[str, object], path: Path) -> None:
    """One safetensors file. `fitting` records what the matcher was fitted to, and with."""
    header = {"method": method, "settings": matcher.settings, "fitting": fitting}
    weights = {name: values.copy(order="C") for name, values in matcher.weights.items()}
    with written_whole(path) as file:
        file.write(save(weights, {"format": str(FORMAT), "matcher": json.dumps(header)}))


def load_matcher(method: str | None, path: Path | None) -> tuple[Matcher, str]:
    """A matcher that is ready to predict, and the name of its method."""
    if path is None:
        matcher = method_named(method or DEFAULT)()
        if matcher.needs_fitting:
            raise SmellKGError(f"{method} needs --model; `musti fit --method {method}` makes one")
        return matcher, method or DEFAULT
    header, weights = _read(path)
    if method not in (None, header.method):
        raise SmellKGError(f"{path} was fitted with --method {header.method}, not {method}")
    if method is None and header.method not in METHODS:  # a file never chooses code to run
        raise SmellKGError(f"{path} needs --method {header.method}, if you trust that code")
    matcher = method_named(header.method)()
    matcher.settings, matcher.weights = header.settings, weights
    return matcher, header.method


def _read(path: Path) -> tuple[_Header, dict[str, Any]]:
    try:
        with safe_open(path, "numpy") as file:
            metadata, names = file.metadata() or {}, file.keys()
            if msgspec.json.decode(metadata["format"], type=int) > FORMAT:
                raise SmellKGError(f"{path} was saved by a newer SmellKG; upgrade to use it")
            header = msgspec.json.decode(metadata["matcher"], type=_Header)
            return header, {name: file.get_tensor(name) for name in names}
    except (SafetensorError, KeyError, msgspec.DecodeError) as error:
        raise SmellKGError(f"{path}: not a matcher from `musti fit`, or damaged") from error
