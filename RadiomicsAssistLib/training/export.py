"""The chosen pipelines as a model's vote and graphs, reading only the features that they use."""

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.deep.names import maker_of
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.ensemble import Ensemble, Member
from RadiomicsAssistLib.models.vote import Harmonisation, Projection, Vote, encoded_sources
from RadiomicsAssistLib.training.background import group_means
from RadiomicsAssistLib.training.dataset import Dataset
from RadiomicsAssistLib.training.fitting import Fitted, Front
from RadiomicsAssistLib.training.graphs import embeds_rows, to_onnx
from RadiomicsAssistLib.training.search import Choice
from RadiomicsAssistLib.training.transforms import Project, Scale, Select, Transform, applied


def export(
    training: Dataset, front: Front, members: dict[str, Fitted], choice: Choice, centre_field: str | None
) -> tuple[Vote, dict[str, bytes]]:
    sources = encoded_sources(training.levels)
    is_projected = any(isinstance(t, Project) for member in members.values() for t in member.sample.transforms)
    export_members = _projected if is_projected else _selected
    used, paths, projection = export_members(members, sources)
    width = len(projection.offsets) if projection else int(np.isin(sources, used).sum())
    features, columns = [training.features[feature] for feature in used], {}
    if not projection and any(map(maker_of, features)):
        # Each member is handed only its own, so that an explanation can spare those that read only deep features.
        columns = {name: path[0].columns.tolist() for name, path in paths.items() if isinstance(path[0], Select)}
    graphs = {
        name: to_onnx(
            len(columns[name]) if columns else width,
            paths[name][bool(columns) :],
            member.classifier,
            len(member.sample.columns),
        )
        for name, member in members.items()
    }

    prepared = front.prepared(training.values, training.centres)[:, used]
    lines = {"scales": front.scales[:, used].tolist(), "shifts": front.shifts[:, used].tolist()}
    vote = Vote(
        features=features,
        fill=front.fill[used].tolist(),
        levels=training.levels[used].tolist(),
        harmonisation=Harmonisation(field=centre_field, **lines)
        if centre_field and front.shifts[:, used].any()
        else None,
        projection=projection,
        weights=dict(zip(members, choice.weights.tolist(), strict=True)),
        slope=choice.slope,
        intercepts=choice.intercepts.tolist(),
        threshold=choice.threshold,
        background=group_means(prepared.astype(float), training.levels[used] > 0).tolist(),
        embeds_training_rows=any(embeds_rows(member.classifier) for member in members.values()),
    )
    vote = vote.model_copy(update={"columns": columns} if columns else {})
    inputs, everything = Ensemble(vote, graphs).inputs(prepared), front(training.values, training.centres)
    for name, member in members.items():
        expected = member.classifier.predict_proba(applied(member.sample.transforms, everything).astype(np.float32))
        # A mean, because rounding may put a single case on the other side of a tree's split.
        if not np.abs(Member(graphs[name])(inputs[:, columns.get(name, slice(None))]) - expected).mean() < 2e-3:
            raise Refusal(f"The classifier {name} cannot be stored faithfully with these settings. Choose others.")
    return vote, graphs


Members = tuple[Array, dict[str, list[Transform]], Projection | None]


def _selected(members: dict[str, Fitted], sources: Array) -> Members:
    """Each member picks its columns first, and then scales only those."""
    picks, paths = {}, {}
    for name, member in members.items():
        columns, path = np.arange(len(member.sample.columns)), list[Transform]()
        for transform in reversed(member.sample.transforms):
            if isinstance(transform, Select):
                columns = transform.columns[columns]
            else:
                path.append(
                    Scale(transform.centres[columns], transform.spreads[columns])
                    if isinstance(transform, Scale)
                    else transform
                )
        picks[name], paths[name] = columns, path[::-1]
    used = np.unique(sources[np.concatenate(list(picks.values()))])
    kept = np.flatnonzero(np.isin(sources, used))
    return used, {name: [Select(kept.searchsorted(picks[name])), *paths[name]] for name in members}, None


def _projected(members: dict[str, Fitted], sources: Array) -> Members:
    """Every step is then linear, so one matrix does them all."""
    blocks: dict[int, tuple[Array, Array]] = {}
    for member in members.values():
        weights, transforms = np.eye(len(member.sample.columns)), member.sample.transforms
        origins = [np.zeros((1, len(sources)))]
        for transform in transforms:
            origins.append(transform(origins[-1]))
        for transform, before in zip(transforms[::-1], origins[-2::-1], strict=True):
            if isinstance(transform, Select):
                weights, kept = np.zeros((before.size, weights.shape[1])), weights
                weights[transform.columns] = kept
            elif isinstance(transform, Scale):
                weights = weights / transform.spreads[:, None]
            elif isinstance(transform, Project):
                weights = transform.weights @ weights
        # Members behind the same steps share their components.
        blocks[id(member.sample)] = weights, origins[-1][0]
    matrix, offsets = (np.hstack(parts) for parts in zip(*blocks.values(), strict=True))
    starts = dict(zip(blocks, np.cumsum([0, *(len(offset) for _, offset in blocks.values())]), strict=False))
    paths: dict[str, list[Transform]] = {
        name: [Select(starts[id(member.sample)] + np.arange(len(member.sample.columns)))]
        for name, member in members.items()
    }
    used = np.unique(sources[matrix.any(axis=1)])
    return used, paths, Projection(weights=matrix[np.isin(sources, used)].tolist(), offsets=offsets.tolist())
