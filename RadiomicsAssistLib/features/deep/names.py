"""Deep features are named as radiomic ones are: `encoder1_deep_17` and `resnet_deep_17`."""

import re

NETWORK = "resnet"
_NAME = re.compile(rf"({NETWORK}|encoder[1-9]\d*)_deep_\d+")


def encoder_name(place: int) -> str:
    return f"encoder{place + 1}"


def feature_names(maker: str, count: int) -> list[str]:
    return [f"{maker}_deep_{number}" for number in range(count)]


def maker_of(feature: str | None) -> str | None:
    """The encoder or network that gives a feature; None for one that is not deep."""
    match = _NAME.fullmatch(feature or "")
    return match[1] if match else None
