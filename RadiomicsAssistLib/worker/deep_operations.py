"""What Slicer can ask about pretrained encoders. It asks the user before any is downloaded."""

from dataclasses import asdict
from typing import Any

from RadiomicsAssistLib.features.deep.download import download
from RadiomicsAssistLib.models.archive import find_model, read_archive
from RadiomicsAssistLib.models.deep_needs import DeepNeeds, deep_needs
from RadiomicsAssistLib.worker.server import Operation, Report


def protocol_deep_needs(report: Report, protocol: str) -> dict[str, Any]:
    """As `deep_needs` tells of a model. Slicer's side cannot read a protocol itself."""
    return asdict(_of_protocol(protocol))


def download_encoders(report: Report, model: str | None = None, protocol: str = "default") -> None:
    needs = deep_needs(read_archive(find_model(model)).manifest) if model else _of_protocol(protocol)
    for source in needs.downloads:
        download(source, report)


def _of_protocol(name: str) -> DeepNeeds:
    from RadiomicsAssistLib.training.protocol import load_protocol

    protocol = load_protocol(name)
    needs = deep_needs({"intake": protocol.model_dump(mode="json", include={"inputs"})})
    return DeepNeeds(needs.extra or bool(protocol.network), needs.downloads)


DEEP_OPERATIONS: dict[str, Operation] = {
    operation.__name__: operation for operation in (protocol_deep_needs, download_encoders)
}
