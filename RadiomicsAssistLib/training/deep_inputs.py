"""A protocol's encoders and networks, made ready before any case is measured."""

import shutil

from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.features.deep.encoding import pinned
from RadiomicsAssistLib.features.deep.installed import is_installed
from RadiomicsAssistLib.features.deep.library import FILES, NEEDS_DEEP, kept_encoders
from RadiomicsAssistLib.features.deep.settings import Encoder, Network
from RadiomicsAssistLib.files import replacing


def with_deep_sources(intake: Intake, network: Network | None, findings: list[str]) -> Intake:
    """Encoders are pinned to their weights, and `network` goes to each input that says nothing of its own."""
    inputs = dict(intake.inputs)
    for name, wanted in intake.inputs.items():
        changes: dict[str, object] = {}
        if wanted.encoders:
            changes["encoders"] = [encoder and _kept(pinned(encoder)) for encoder in wanted.encoders]
        own = wanted.network if "network" in wanted.model_fields_set else network
        if own and wanted.region != "none":
            changes["network"] = own if is_installed() else None
            findings += [f"The network of '{name}' was left out. {NEEDS_DEEP}"] * (not is_installed())
        inputs[name] = wanted.model_copy(update=changes)
    return intake.model_copy(update={"inputs": inputs})


def _kept(encoder: Encoder) -> Encoder:
    """A folder is copied to where it is found by name, since a path would tell of its author's computer."""
    if encoder.revision:
        return encoder
    mark = f"-{encoder.sha256}"[:9]
    folder = kept_encoders() / (str(encoder.source).removesuffix(mark) + mark)
    for name in filter(lambda name: not (folder / name).is_file(), FILES):
        with replacing(folder / name) as scratch:
            shutil.copyfile(encoder.source.folder / name, scratch)
    return encoder.model_copy(update={"name": folder.name})
