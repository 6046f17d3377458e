"""A model: what it takes in, its ensemble and its card."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.features.deep.names import bar_of
from RadiomicsAssistLib.models.archive import Archive, damaged, find_model, read_archive
from RadiomicsAssistLib.models.domain import Domain
from RadiomicsAssistLib.models.ensemble import Ensemble
from RadiomicsAssistLib.models.graph_checks import ForbiddenGraph
from RadiomicsAssistLib.models.vote import Vote
from RadiomicsAssistLib.validation import Schema, validated


class Manifest(Schema):
    name: Annotated[str, Field(min_length=1)]
    version: str
    # Of two, the second is shown and explained; of more, the likeliest.
    classes: list[str]
    intake: Intake
    vote: Vote
    # What validation measured. Shown, never computed with.
    metrics: dict[str, float] = {}
    domain: Domain | None = None
    # Of the training images, in Base64; see `fingerprints`.
    fingerprints: Annotated[str, Field(pattern=r"^([A-Za-z0-9+/]{8})*$")] = ""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if not len(set(self.classes)) == len(self.classes) == len(self.vote.intercepts):
            raise ValueError("the classes need different names, and an intercept each")
        if lines := self.vote.harmonisation:
            centres = len(self.intake.clinical[lines.field].choices) if lines.field in self.intake.clinical else 0
            if not 0 < centres <= len(lines.scales) == len(lines.shifts):
                raise ValueError("harmonisation needs a clinical field that lists its centres")
        if any(not one.revision and one.name != str(one.source) for one in self.intake.encoders):
            raise ValueError("it names an encoder by its path, which could lead anywhere")
        own, bars = set(self.vote.features), set(map(bar_of, self.vote.features))
        if self.domain and not (set(self.domain.features) <= own & bars and set(self.domain.deep) <= bars - own):
            raise ValueError("the domain describes a feature that the model does not read")
        for name in self.vote.features:
            source, feature = self.intake.source_of(name)
            if feature and self.intake.inputs[source].region not in ("roi", "whole"):
                raise ValueError(f"the input of {name} needs the region 'roi' or 'whole'")
        return self


class Model:
    def __init__(self, archive: Archive, path: Path) -> None:
        self.manifest = validated(
            Manifest, archive.manifest, f"The model file {path.name} is damaged; get a fresh copy"
        )
        vote = self.manifest.vote
        self.intake = self.manifest.intake.limited_to(vote.needs)
        self.networks = archive.networks
        if any(wanted.network and name not in self.networks for name, wanted in self.intake.inputs.items()):
            raise damaged(path, "a network is missing")
        try:
            self.ensemble = Ensemble(self.manifest.vote, archive.graphs)
            self.ensemble.probabilities(self.ensemble.background).reshape(len(vote.background), len(vote.intercepts))
        except ForbiddenGraph as error:
            raise damaged(path, f"a member of its ensemble {error}, which no model may") from None
        except Exception as error:  # ONNX Runtime's errors share no narrower base class.
            raise damaged(path, "a member of its ensemble does not run") from error


def load_model(name_or_path: str | Path) -> Model:
    path = find_model(name_or_path).resolve()
    status = path.stat()
    return _load(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=4)
def _load(path: Path, modified: int, size: int) -> Model:
    """`modified` and `size` are part of the cache's key, so that a replaced file is read again."""
    return Model(read_archive(path), path)
