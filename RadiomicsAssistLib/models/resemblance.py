"""Whether a case is like those that a model was trained on."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

from RadiomicsAssistLib.cases.measurement import Measurement
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.features.deep.names import bar_label
from RadiomicsAssistLib.models.domain import Domain
from RadiomicsAssistLib.models.traits import TRAITS, Traits, in_words, traits_of

# In units of a span's leeway.
_UNUSUAL, _FAR, _WILD = 0.25, 1, 10
# Radiomics features have long tails, so that one or two of an ordinary case's are often far out.
_UNUSUAL_SHARE, _FAR_SHARE, _LEAST_FAR_FEATURES = 0.1, 0.3, 3


@dataclass(frozen=True)
class Departure:
    is_far: bool
    # An input and one of its traits; a bar of deep features; or else the features that are far outside, farthest first.
    trait: tuple[str, str] | None = None
    deep: str = ""
    features: tuple[str, ...] = ()


def departures(
    domain: Domain, traits: Traits, features: dict[str, float], distances: dict[str, float]
) -> list[Departure]:
    found = [
        Departure(excess > _FAR, (source, name))
        for source, spans in domain.traits.items()
        for name, value in traits.get(source, {}).items()
        if name in spans and (excess := spans[name].excess(value)) > _UNUSUAL
    ]
    found += [
        Departure(excess > _FAR, deep=bar)
        for bar, span in domain.deep.items()
        if (excess := span.excess(distances[bar])) > _UNUSUAL
    ]
    excesses = {name: span.excess(features[name]) for name, span in domain.features.items()}
    if far := sorted((name for name in excesses if excesses[name] > _FAR), key=lambda name: -excesses[name]):
        share = len(far) / len(excesses)
        if share >= _UNUSUAL_SHARE or excesses[far[0]] > _WILD:
            found.append(Departure(share >= _FAR_SHARE and len(far) >= _LEAST_FAR_FEATURES, features=tuple(far)))
    return found


def check_resemblance(
    domain: Domain,
    measurement: Measurement,
    features: dict[str, float],
    label_of: Callable[[str], str],
    distances: dict[str, float],
) -> list[str]:
    """What is unusual about the case. One that is far outside is refused."""
    traits = traits_of(measurement)
    _check_not_twins(domain, measurement, traits)

    def sentence(departure: Departure) -> str:
        if bar := departure.deep:
            return (
                f"{bar_label(bar)} lie {distances[bar] / domain.deep[bar].high:.2f} times as far from their mean as "
                "those of nearly all training cases."
            )
        if departure.trait is None:
            verb = "is far from its" if len(departure.features) == 1 else "are far from their"
            return (
                f"{len(departure.features)} of {len(domain.features)} features {verb} training values: "
                f"{listed(map(label_of, departure.features), most=2)}."
            )
        source, name = departure.trait
        span = domain.traits[source][name]
        return (
            f"The {TRAITS[name].label}{f' in {source}' * (len(measurement.intake.inputs) > 1)} is "
            f"{in_words(measurement, source, name, traits[source][name])}, and nearly all training cases had "
            f"{in_words(measurement, source, name, span.low, span.high)}."
        )

    found = departures(domain, traits, features, distances)
    if reasons := [sentence(departure) for departure in found if departure.is_far]:
        what = "the image, its unit and the outline" if measurement.regions else "the values and their units"
        raise Refusal(
            f"The case is too unlike the model's training cases to get a probability. {' '.join(reasons)} "
            f"Check {what}, or choose a model for such cases."
        )
    return list(map(sentence, found))


def _check_not_twins(domain: Domain, measurement: Measurement, traits: Traits) -> None:
    """One image given for two inputs is a slip, unless the training cases were given so too."""
    usual = {name: [(span.low, span.high) for span in spans.values()] for name, spans in domain.traits.items()}
    for (one, first), (other, second) in combinations(measurement.regions.items(), 2):
        is_twin = traits.get(one) == traits.get(other) and first.scan.volume.equals(second.scan.volume)
        if is_twin and usual.get(one) != usual.get(other):
            raise Refusal(f"{one} and {other} are the same image, which they were not in training. Give each its own.")
