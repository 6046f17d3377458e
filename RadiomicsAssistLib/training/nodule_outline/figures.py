"""The card's tables: overlap with the given outlines, and what automatic ones do to `lung-nodule-ct`."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import roc_auc_score

from RadiomicsAssistLib.cases.intake import IMAGE
from RadiomicsAssistLib.features.extraction import extract
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.archive import bundled_models
from RadiomicsAssistLib.models.ensemble import Ensemble
from RadiomicsAssistLib.training.dataset import Dataset
from RadiomicsAssistLib.training.design import Design
from RadiomicsAssistLib.training.nodule_outline.nodules import Nodule
from RadiomicsAssistLib.training.nodule_outline.trials import Trial
from RadiomicsAssistLib.training.protocol import Protocol, load_protocol
from RadiomicsAssistLib.training.roster import TRAINING
from RadiomicsAssistLib.training.run import Execution, build_models, pipelines_of
from RadiomicsAssistLib.training.splitting import assign_folds

_BOOTSTRAP_SAMPLES = 1000


def dice_table(nodules: list[Nodule], trials: dict[str, list[Trial]]) -> str:
    rows, draws = [], _patient_draws(nodules)
    for kind, results in trials.items():
        dice = np.array([trial.dice for trial in results])
        mean = f"{dice.mean():.3f} ({_interval(draws @ dice / draws.sum(axis=1))})"
        missed = sum(trial.outline is None for trial in results)
        rows.append([kind, mean, f"{np.median(dice):.3f}", str(np.sum(dice < 0.5)), str(missed)])
    return _table(["Input", "Mean Dice (95% interval)", "Median", "Below 0.5", "Of those, nothing found"], rows)


def auc_table(others: list[Nodule], nodules: list[Nodule], trials: dict[str, list[Trial]]) -> str:
    """The classifier is fitted again on `others`, because the bundled one has seen every nodule."""
    protocol = load_protocol(bundled_models()["lung-nodule-ct"].with_suffix(".yaml"))
    recipe = protocol.inputs[IMAGE].recipe
    ensemble = _refitted(protocol, others, [extract(one.crop, one.outline, recipe).features for one in others])

    def probability(trial: Trial) -> float:
        # Too little for the features is as good as nothing.
        if trial.outline is None or np.count_nonzero(np.array(trial.outline.voxels.shape) > 1) < 2:
            return np.nan
        features = extract(trial.image, trial.outline, recipe).features
        return float(
            ensemble.probabilities(np.array([[features[name] for name in ensemble.vote.features]], "f4"))[0, 1]
        )

    given = np.array([probability(Trial(nodule.crop, nodule.outline, 1.0)) for nodule in nodules])
    rows, outcomes, draws = [], _outcomes(nodules), _patient_draws(nodules)
    for kind, results in trials.items():
        automatic = np.array([probability(trial) for trial in results])
        kept = ~np.isnan(automatic)
        before, after = (
            np.array([roc_auc_score(outcomes[kept], scores[kept], sample_weight=draw[kept]) for draw in [kept, *draws]])
            for scores in (given, automatic)
        )
        change = f"{after[0] - before[0]:+.3f} ({_interval((after - before)[1:])})"
        moved = "{:.1f}, {:.0f}".format(*100 * np.quantile(np.abs(automatic - given)[kept], [0.5, 0.95]))
        rows.append([kind, str(kept.sum()), f"{before[0]:.3f}", f"{after[0]:.3f}", change, moved])
    return _table(["Input", "Nodules", "AUC, given", "AUC, automatic", "Change (95% interval)", "Points moved"], rows)


def _refitted(protocol: Protocol, nodules: list[Nodule], features: list[dict[str, float]]) -> Ensemble:
    names, values = list(features[0]), np.array([list(row.values()) for row in features], np.float32)
    patients, outcomes = np.unique([one.patient for one in nodules], return_inverse=True)[1], _outcomes(nodules)
    dataset = Dataset(names, values, np.zeros(len(names), int), np.full(len(names), IMAGE), outcomes, patients)
    design = Design({TRAINING: dataset}, {}, assign_folds(outcomes, patients, 5, protocol.seed), None)
    model = build_models(protocol, design, pipelines_of(protocol), Execution(jobs=1))[0]
    return Ensemble(model.vote, model.graphs)


def _outcomes(nodules: list[Nodule]) -> Array:
    return np.array([nodule.malignant for nodule in nodules])


def _patient_draws(nodules: list[Nodule]) -> Array:
    """How often each nodule counts in each sample of patients drawn with replacement."""
    patients, patient_of = np.unique([nodule.patient for nodule in nodules], return_inverse=True)
    shares = np.full(len(patients), 1 / len(patients))
    return np.random.default_rng(0).multinomial(len(patients), shares, _BOOTSTRAP_SAMPLES)[:, patient_of]


def _interval(samples: Array) -> str:
    return "{:.3f} to {:.3f}".format(*np.quantile(samples, [0.025, 0.975]))


def _table(header: list[str], rows: Sequence[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])
