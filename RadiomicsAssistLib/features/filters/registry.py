"""PyRadiomics' image types, each with the names of its images and the filter that makes them."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from RadiomicsAssistLib.features.filters import laplacian, lbp_3d, pointwise, wavelet
from RadiomicsAssistLib.features.filters.gradient import gradient
from RadiomicsAssistLib.features.filters.lbp_2d import lbp_2d
from RadiomicsAssistLib.features.lattice import Lattice
from RadiomicsAssistLib.features.settings import ImageType, Settings
from RadiomicsAssistLib.images.volume import Array, Volume


class Filter(NamedTuple):
    # Given the settings and the image's number of dimensions.
    names: Callable[[Settings, int], list[str]]
    # Yields the ROI's values in each wanted image, in any order.
    apply: Callable[[Volume, Lattice, Settings, Collection[str]], Iterator[tuple[str, Array]]]


def _single(name: str, function: Callable[[Volume, Lattice, Settings], Array]) -> Filter:
    def apply(image: Volume, lattice: Lattice, settings: Settings, _: Collection[str]) -> Iterator[tuple[str, Array]]:
        yield name, function(image, lattice, settings)

    return Filter(lambda *_: [name], apply)


FILTERS: dict[ImageType, Filter] = {
    "Original": _single("original", pointwise.original),
    "Wavelet": Filter(wavelet.names, wavelet.apply),
    "LoG": Filter(laplacian.names, laplacian.apply),
    "Square": _single("square", pointwise.square),
    "SquareRoot": _single("squareroot", pointwise.square_root),
    "Logarithm": _single("logarithm", pointwise.logarithm),
    "Exponential": _single("exponential", pointwise.exponential),
    "Gradient": _single("gradient", gradient),
    "LBP2D": _single("lbp-2D", lbp_2d),
    "LBP3D": Filter(lbp_3d.names, lbp_3d.apply),
}
