"""What a training run found: all that its report is made from."""

from dataclasses import dataclass, field

from RadiomicsAssistLib.images.volume import Array

# The cases that a model was fitted on, scored by it. Optimistic, and shown only for its gap to the next.
APPARENT = "training (apparent)"
# The same cases, each scored by a model whose every choice was made without its patient.
CROSS_VALIDATION = "cross-validation"


@dataclass(frozen=True)
class Cohort:
    case_ids: list[str]
    patients: Array
    outcomes: Array  # Indices into the classes.
    centres: Array | None = None  # Text.
    roi_volumes: Array | None = None
    # By label: floats with NaN, or text (dtype object) with "", where a value is missing.
    clinical: dict[str, Array] = field(default_factory=dict)


@dataclass(frozen=True)
class Scores:
    """Of one model for the cases of one cohort, in its order."""

    probabilities: Array  # Cases x classes.
    # By the model's own threshold, which no scored case helped to choose; with more classes, the likeliest.
    predicted: Array
    folds: Array | None = None  # For cross-validation, each case's outer fold.


@dataclass(frozen=True)
class LassoPath:
    features: list[str]
    penalties: Array
    coefficients: Array  # Penalties x features.
    errors: Array  # Penalties x folds: the mean squared error.
    chosen: int  # The index of the penalty.
    intercept: float
    rad_scores: dict[str, Array]  # By cohort.


@dataclass(frozen=True)
class Attributions:
    """SHAP values, in probability, of some cases of one cohort."""

    cohort: str
    case_ids: list[str]
    features: list[str]
    values: Array  # Cases x features, as measured; NaN where missing.
    baselines: Array  # One for each class.
    shap: Array  # Cases x features x classes.


@dataclass(frozen=True)
class ModelResult:
    name: str  # Such as "combined", "clinical" or "T2".
    pipeline: str  # The chosen steps, in words.
    features: list[str]
    threshold: float | None  # None with more than two classes.
    # By APPARENT, CROSS_VALIDATION and the name of each test cohort that it could score.
    scores: dict[str, Scores]
    # The same for each classifier by itself, where the protocol has several.
    classifiers: dict[str, dict[str, Scores]] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)
    # The features left after each step, from all of them on.
    feature_flow: list[tuple[str, int]] = field(default_factory=list)
    # A row for each pipeline tried, with `inner_auc`, `standard_error` and `chosen`. Not estimates of performance.
    search: list[dict[str, str | float]] = field(default_factory=list)
    lasso: LassoPath | None = None
    attributions: Attributions | None = None
    # The training cases as its classifiers see them, for a t-SNE picture.
    inputs: Array | None = None


@dataclass(frozen=True)
class TrainingResult:
    title: str
    outcome: str
    classes: list[str]  # With two, the second is the positive one.
    # The first is the training cohort, to which APPARENT and CROSS_VALIDATION refer. The rest are test cohorts.
    cohorts: dict[str, Cohort]
    listed_cases: int
    # Each reason for leaving cases out, with their IDs.
    exclusions: dict[str, list[str]]
    models: list[ModelResult]  # The first is the main one.
    # What the audit found, and other warnings, as sentences.
    findings: list[str]
    # Sentences on the images, features, steps and validation, for the methods paragraph.
    methods: list[str]
    protocol: str  # As YAML, with its defaults filled in.
    seed: int
    versions: dict[str, str]
