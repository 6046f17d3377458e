"""A protocol's encoders and networks, made ready before any case is measured."""

from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.features.deep.encoding import pinned
from RadiomicsAssistLib.features.deep.installed import is_installed
from RadiomicsAssistLib.features.deep.library import NEEDS_DEEP
from RadiomicsAssistLib.features.deep.settings import Network


def with_deep_sources(intake: Intake, network: Network | None, findings: list[str]) -> Intake:
    """Encoders are pinned to their weights, and `network` goes to each input that says nothing of its own."""
    inputs = dict(intake.inputs)
    for name, wanted in intake.inputs.items():
        changes: dict[str, object] = {}
        if wanted.encoders:
            changes["encoders"] = [encoder and pinned(encoder) for encoder in wanted.encoders]
        own = wanted.network if "network" in wanted.model_fields_set else network
        if own and wanted.region != "none":
            changes["network"] = own if is_installed() else None
            findings += [f"The network of '{name}' was left out. {NEEDS_DEEP}"] * (not is_installed())
        inputs[name] = wanted.model_copy(update=changes)
    return intake.model_copy(update={"inputs": inputs})
