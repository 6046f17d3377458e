"""Deep features are named as radiomic ones are: `encoder1_deep_17`, and with several inputs `PET_resnet_deep_17`."""

import re

NETWORK = "resnet"
_NAME = re.compile(rf"(?P<input>.+_)?(?P<maker>{NETWORK}|encoder[1-9]\d*)_deep_\d+")
_BAR = "deep_features"


def encoder_name(place: int) -> str:
    return f"encoder{place + 1}"


def feature_names(maker: str, count: int) -> list[str]:
    return [f"{maker}_deep_{number}" for number in range(count)]


def maker_of(feature: str) -> str | None:
    """The encoder or network that gives a feature; None for one that is not deep."""
    match = _NAME.fullmatch(feature)
    return match["maker"] if match else None


def bar_of(feature: str) -> str:
    """A single deep feature means nothing to a reader, so those of an image share a bar. Any other has its own."""
    match = _NAME.fullmatch(feature)
    return f"{match['input'] or ''}{_BAR}" if match else feature


def bar_label(bar: str) -> str:
    source = bar.removesuffix(_BAR).removesuffix("_")
    return f"{source}: deep features" if source else "Deep features"
