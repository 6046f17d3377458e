"""A network for each set of training folds, so that none has seen the outcome of a case that it helps to score."""

import hashlib
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from RadiomicsAssistLib import __version__
from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.features.deep.names import NETWORK, feature_names
from RadiomicsAssistLib.features.deep.settings import Network
from RadiomicsAssistLib.files import replacing
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.training.dataset import Dataset
from RadiomicsAssistLib.training.design import Design
from RadiomicsAssistLib.training.roster import TRAINING
from RadiomicsAssistLib.training.search import left_out_sets


@dataclass(frozen=True)
class Learnt:
    # By cohort, with the features of the networks that were fitted on all training cases; and those, by input.
    datasets: dict[str, Dataset]
    weights: dict[str, bytes]
    # The training cohort, with the features of the networks that were fitted without these folds. Empty if none.
    without: dict[tuple[int, ...], Dataset]


def learn_features(
    design: Design, intake: Intake, seed: int, folder: Path, report: Callable[[str, int, int], None]
) -> Learnt:
    """`folder` keeps checkpoints and finished networks, under names that change with anything that they saw."""
    datasets, weights, training = dict(design.datasets), {}, design.datasets[TRAINING]
    without = dict.fromkeys(left_out_sets(design.folds.max() + 1), training)
    networks = {name: network for name in training.cutouts if (network := intake.inputs[name].network)}
    fits = [(name, left_out) for name in networks for left_out in [*without, ()]]
    total, done = sum(networks[name].epochs for name, _ in fits), 0
    for name, left_out in fits:
        cohorts = {TRAINING: without[left_out]} if left_out else datasets
        is_seen, network = ~np.isin(design.folds, left_out), networks[name]

        def on_epoch(epoch: int, before: int = done) -> None:
            report(f"Training {len(fits)} networks, epoch", before + epoch, total)

        on_epoch(0)
        fit = _Fit(training.cutouts[name][is_seen], training.outcomes[is_seen], network, seed, folder)
        cutouts = [dataset.cutouts[name] for dataset in cohorts.values()]
        found, kept = fit.features(cutouts, on_epoch, keep_weights=not left_out)
        names = [intake.feature_name(name, feature) for feature in feature_names(NETWORK, network.width)]
        wider = {
            cohort: _widened(dataset, name, names, values)
            for (cohort, dataset), values in zip(cohorts.items(), found, strict=True)
        }
        if left_out:
            without[left_out] = wider[TRAINING]
        else:
            datasets, weights[name] = wider, kept
        done += network.epochs

    # The folds' jobs travel to other processes, which have no use for the images.
    lean = {left_out: replace(dataset, cutouts={}) for left_out, dataset in without.items()}
    return Learnt(datasets, weights, lean if networks else {})


@dataclass(frozen=True)
class _Fit:
    cutouts: Array
    outcomes: Array
    network: Network
    seed: int
    folder: Path

    def features(
        self, cohorts: list[Array], on_epoch: Callable[[int], None], *, keep_weights: bool
    ) -> tuple[list[Array], bytes]:
        """Of each cohort's cut-outs. A fold's network is needed for no more, and its weights would fill the disk."""
        digest = hashlib.sha256(repr([__version__, self.network, self.seed, list(map(len, cohorts))]).encode())
        for part in (self.cutouts, self.outcomes, *cohorts):
            digest.update(part.tobytes())
        result, checkpoint = (self.folder / f"{digest.hexdigest()[:32]}.{kind}" for kind in ("npz", "safetensors"))
        with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), result.open("rb") as file:
            *found, kept = np.load(file).values()
            return found, kept.tobytes()
        from RadiomicsAssistLib.features.deep.resnet import pooled_features, stored
        from RadiomicsAssistLib.training.networks.learning import learn

        resnet = learn(self.cutouts, self.outcomes, self.network, self.seed, checkpoint, on_epoch)
        found = [pooled_features(resnet, cutouts) for cutouts in cohorts]
        weights = stored(resnet.state_dict()) if keep_weights else b""
        with replacing(result) as scratch, scratch.open("wb") as out:
            np.savez(out, *found, np.frombuffer(weights, np.uint8))
        checkpoint.unlink(missing_ok=True)
        return found, weights


def _widened(dataset: Dataset, source: str, names: list[str], values: Array) -> Dataset:
    repeats = dataset.repeats
    if repeats is not None:
        # The network has not seen the further outlines, so its features pass the ICC filter.
        is_repeated = ~np.isnan(repeats).all(axis=2, keepdims=True)
        repeats = np.concatenate([repeats, np.where(is_repeated, values[:, None], np.nan)], axis=2)
    return replace(
        dataset,
        features=dataset.features + names,
        values=np.hstack([dataset.values, values]),
        levels=np.concatenate([dataset.levels, np.zeros(len(names), int)]),
        sources=np.array([*dataset.sources, *[source] * len(names)], object),
        repeats=repeats,
    )
