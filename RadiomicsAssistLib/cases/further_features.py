"""What an input gives beyond the radiomic features of its ROI: those of its zones, and deep ones."""

from RadiomicsAssistLib.cases.intake import ImageInput
from RadiomicsAssistLib.features.deep.extraction import encoder_features, network_features
from RadiomicsAssistLib.features.zones import zone_features
from RadiomicsAssistLib.images.volume import Volume


def further_features(image: Volume, roi: Volume, wanted: ImageInput, weights: bytes | None) -> dict[str, float]:
    """`roi` is on the image's grid. A network gives features only once it has `weights`."""
    features = zone_features(image, roi, wanted.zones, wanted.recipe.params, wanted.further) if wanted.zones else {}
    features |= encoder_features(image, roi, wanted.used_encoders)
    if wanted.network and weights is not None:
        features |= network_features(image, roi, wanted.network, weights)
    return features
