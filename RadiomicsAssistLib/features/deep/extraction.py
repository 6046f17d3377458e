"""From one image and its ROI to their deep features."""

from RadiomicsAssistLib.features.deep.cutouts import cut_out
from RadiomicsAssistLib.features.deep.encoding import encode
from RadiomicsAssistLib.features.deep.installed import check_installed
from RadiomicsAssistLib.features.deep.names import NETWORK, feature_names
from RadiomicsAssistLib.features.deep.settings import Encoder, Network
from RadiomicsAssistLib.images.volume import Array, Volume


def encoder_features(image: Volume, roi: Volume, encoders: dict[str, Encoder]) -> dict[str, float]:
    found = (_named(name, encode(image, roi, encoder)) for name, encoder in encoders.items())
    return {name: value for own in found for name, value in own.items()}


def network_features(image: Volume, roi: Volume, network: Network, weights: bytes) -> dict[str, float]:
    check_installed()
    from RadiomicsAssistLib.features.deep.resnet import pooled_features, restored

    return _named(NETWORK, pooled_features(restored(weights, network), cut_out(image, roi, network)[None])[0])


def _named(maker: str, values: Array) -> dict[str, float]:
    return dict(zip(feature_names(maker, len(values)), values.tolist(), strict=True))
