"""A built model as a file with its card."""

from pathlib import Path
from typing import Any

from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.models.archive import Archive, write_archive
from RadiomicsAssistLib.models.model import Manifest
from RadiomicsAssistLib.models.vote import Vote
from RadiomicsAssistLib.reports.cohort.results import TrainingResult
from RadiomicsAssistLib.training.card import stored_metrics, write_card
from RadiomicsAssistLib.training.domain_fitting import FittedDomain
from RadiomicsAssistLib.training.model_building import Built
from RadiomicsAssistLib.training.protocol import Protocol
from RadiomicsAssistLib.training.saving import model_path
from RadiomicsAssistLib.validation import validated


def save_model(
    folder: Path,
    model: Built,
    protocol: Protocol,
    result: TrainingResult,
    summary: dict[str, Any],
    intake: Intake,
    domain: FittedDomain,
    fingerprints: str,
    networks: dict[str, bytes],
    *,
    is_main: bool,
) -> None:
    name = protocol.title if is_main else f"{protocol.title} ({model.result.name})"
    intake = _needed(intake, model.vote)
    manifest = {
        "name": name,
        "version": protocol.version,
        "classes": result.classes,
        "intake": intake,
        "vote": model.vote,
        "domain": domain.domain,
        "fingerprints": fingerprints if intake.inputs else "",
    }
    checked = validated(
        Manifest, manifest | {"metrics": stored_metrics(summary, model.result.name)}, "The model cannot be saved"
    )
    card = write_card(name, protocol, result, model.result, summary, intake, model.vote, domain.refused)
    used = {source: networks[source] for source, one in intake.inputs.items() if one.network}
    content = Archive(checked.model_dump(mode="json", exclude_unset=True), card, model.graphs, used)
    write_archive(model_path(folder, model.result.name, is_main=is_main), content)
    if is_main:
        (folder / "card.md").write_text(card, encoding="utf-8")


def _needed(intake: Intake, vote: Vote) -> Intake:
    """A model asks for nothing that it does not read."""
    limited = intake.limited_to(vote.needs)
    inputs = {
        name: one.with_sources_of(limited.inputs[name].further or [])
        if limited.inputs[name].region != "none"
        else limited.inputs[name]
        for name, one in intake.inputs.items()
    }
    has_image = any(one.region != "none" for one in inputs.values())
    parts = {"inputs": inputs, "outline": intake.outline} if has_image else {}
    return validated(Intake, parts | {"clinical": limited.clinical}, "Rename a column")
