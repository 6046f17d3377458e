"""What a model's deep features need installed. Needs only the standard library, so that the panel can ask first."""

from dataclasses import dataclass
from typing import Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.deep.library import Source


@dataclass(frozen=True)
class DeepNeeds:
    # Whether it needs the `deep` extra.
    extra: bool
    # The encoders on Hugging Face that are not on this computer yet.
    downloads: list[Source]


def deep_needs(manifest: dict[str, Any]) -> DeepNeeds:
    """`train` keeps in a manifest only the encoders and networks that the model reads."""
    try:
        inputs = manifest["intake"].get("inputs", {}).values()
        encoders = [one for wanted in inputs for one in wanted.get("encoders", []) if one]
        sources = dict.fromkeys(Source(one["name"], one.get("revision"), one.get("bytes")) for one in encoders)
        has_network = any(wanted.get("network") for wanted in inputs)
        return DeepNeeds(bool(sources) or has_network, [source for source in sources if source.needs_download])
    except (KeyError, AttributeError, TypeError, ValueError):
        raise Refusal("The model file is damaged: its encoders are not described. Get a fresh copy of it.") from None
