"""The pictures of a IIIF Presentation 2 or 3 manifest, with their metadata and rights."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smellkg.errors import SmellKGError
from smellkg.records import Description
from smellkg.sources.descriptions import describe, describe_fields, filled, without_id
from smellkg.sources.source import naming, printable, too_large

MAX_MEGABYTES = 50
MAX_CANVASES = 10_000
MAX_METADATA = 500  # entries of a manifest or a canvas
_LONGEST_TITLE = 1000  # characters; each canvas repeats it

Node = dict[str, Any]


@dataclass(frozen=True)
class Canvas:
    image_url: str | None
    description: Description


def is_manifest(path: Path) -> bool:
    """Whether this is JSON in IIIF's Presentation vocabulary. Servers call it plain text too."""
    if path.suffix.lower() not in (".json", ".txt", ""):
        return False
    with path.open("rb") as file:
        content = file.read(MAX_MEGABYTES * 10**6).replace(b"\\/", b"/")
    is_json = content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    return is_json and b"iiif.io/api/presentation" in content


def read_manifest(path: Path, name: str) -> list[Canvas]:
    with naming(name):
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise too_large(MAX_MEGABYTES)
        try:
            return _canvases(json.loads(path.read_bytes()))
        except SmellKGError:
            raise
        except (ValueError, RecursionError) as error:
            raise SmellKGError(f"is a damaged manifest ({error})") from error


def _canvases(manifest: Node) -> list[Canvas]:
    if _type(manifest) == "Collection":
        raise SmellKGError("is a IIIF collection; name the manifests in it")
    # Further sequences give the same canvases in another order.
    sequence = next(iter(_nodes(manifest, "sequences")), manifest)
    canvases = _nodes(sequence, "canvases", "items")
    if not canvases:
        raise SmellKGError("is a manifest with no canvases")
    if len(canvases) > MAX_CANVASES:
        raise SmellKGError(f"has more than the limit of {MAX_CANVASES:,} canvases")
    whole = filled(_description(manifest), describe_fields(source_url=_id(manifest)))
    title = (whole.title or _text(manifest.get("label")))[:_LONGEST_TITLE]
    found = []
    for number, canvas in enumerate(canvases, 1):
        label = _text(canvas.get("label"))
        if len(canvases) == 1 or label == title:
            label = title or label
        elif title:
            label = f"{title}, {label or number}"
        description = filled(_description(canvas), filled(describe_fields(title=label), whole))
        found.append(Canvas(_image_url(canvas), description))
    return found


def _description(node: Node) -> Description:
    values: dict[str, str] = {}
    if len(entries := _nodes(node, "metadata")) > MAX_METADATA:
        raise SmellKGError(f"has more than the limit of {MAX_METADATA} metadata entries")
    for entry in entries:
        if label := _text(entry.get("label")).casefold():
            values[label] = "; ".join(filter(None, [values.get(label), _text(entry.get("value"))]))
    listed = without_id(describe(values))  # a shelfmark is shared by all the canvases
    statements = [statement.get("value") for statement in _nodes(node, "requiredStatement")]
    rights = [node.get("rights"), node.get("license"), *statements, node.get("attribution")]
    pages = _list(node.get("homepage") or node.get("related"))
    stated = describe_fields(
        rights="; ".join(dict.fromkeys(filter(None, [*map(_text, rights), listed.rights]))),
        source_url=_id(pages[0]) if pages else None,
    )
    navigation = describe_fields(date=_text(node.get("navDate")).partition("T")[0])
    return filled(filled(stated, listed), navigation)


def _image_url(canvas: Node) -> str | None:
    painted = [note for page in _nodes(canvas, "items") for note in _nodes(page, "items")]
    for annotation in _nodes(canvas, "images") + painted:
        for body in _nodes(annotation, "resource", "body"):
            # A choice of images offers its default first; a cropped one names its source.
            image = next(iter(_nodes(body, "default", "items", "item", "source", "full")), body)
            if _type(image) in ("Image", ""):
                return _id(image) or _service_url(image)
    return None


def _service_url(image: Node) -> str | None:
    for service in _nodes(image, "service"):
        if base := _id(service):
            size = "max" if _type(service) == "ImageService3" else "full"
            return f"{base.rstrip('/')}/full/{size}/0/default.jpg"
    return None


def _text(value: object) -> str:
    """A string, a list or a language map as plain text, in English where there is a choice."""
    if isinstance(value, dict):
        if "@value" in value or _id(value):
            return _text(value.get("@value") or _id(value))
        return _text(value.get("en") or next(iter(value.values()), ""))
    if isinstance(value, list):
        english = [v for v in value if isinstance(v, dict) and v.get("@language") == "en"]
        return "; ".join(filter(None, map(_text, english or value)))
    text = "" if value is None else printable(str(value)).strip()
    if text.startswith("<") and text.endswith(">"):  # how IIIF marks a value as HTML
        from smellkg.sources.web_pages import html_text

        return " ".join(html_text(text).split())
    return text


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _nodes(node: Node, *keys: str) -> list[Node]:
    return [child for key in keys for child in _list(node.get(key)) if isinstance(child, dict)]


def _id(node: object) -> str | None:
    value = node.get("id") or node.get("@id") if isinstance(node, dict) else node
    return printable(value) if isinstance(value, str) else None


def _type(node: Node) -> str:
    return str(node.get("type") or node.get("@type") or "").rpartition(":")[2]
