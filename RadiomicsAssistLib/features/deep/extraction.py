"""From one image and its ROI to their deep features."""

from collections.abc import Sequence

from RadiomicsAssistLib.features.deep.cutouts import cut_out
from RadiomicsAssistLib.features.deep.encoding import encode
from RadiomicsAssistLib.features.deep.installed import check_installed
from RadiomicsAssistLib.features.deep.names import NETWORK, encoder_name, feature_names, maker_of
from RadiomicsAssistLib.features.deep.settings import Encoder, Network
from RadiomicsAssistLib.images.volume import Array, Volume


def encoder_features(
    image: Volume, roi: Volume, encoders: Sequence[Encoder], only: list[str] | None
) -> dict[str, float]:
    """An encoder none of whose features is wanted is not run."""
    features, makers = {}, set(map(maker_of, only or []))
    for place, encoder in enumerate(encoders):
        if only is None or encoder_name(place) in makers:
            features |= _named(encoder_name(place), encode(image, roi, encoder))
    return features


def network_features(image: Volume, roi: Volume, network: Network, weights: bytes) -> dict[str, float]:
    check_installed()
    from RadiomicsAssistLib.features.deep.resnet import pooled_features, restored

    return _named(NETWORK, pooled_features(restored(weights, network), cut_out(image, roi, network)[None])[0])


def _named(maker: str, values: Array) -> dict[str, float]:
    return dict(zip(feature_names(maker, len(values)), values.tolist(), strict=True))
