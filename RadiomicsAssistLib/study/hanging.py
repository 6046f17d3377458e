"""Which views a case is read in, and with which grey ranges. Needs only numpy."""

from dataclasses import dataclass

from RadiomicsAssistLib.images.planes import PLANES, plane_across, reading_axis
from RadiomicsAssistLib.images.scan import HU, SUV
from RadiomicsAssistLib.study.plan import Item
from RadiomicsAssistLib.study.voxel_files import StoredImage

LAYOUTS = ("auto", "three-planes", "side-by-side", "fusion")
# The lowest and the highest value on the grey scale. The first of each unit is its default.
WINDOWS: dict[str, dict[str, tuple[float, float]]] = {
    HU: {"soft-tissue": (-160, 240), "lung": (-1350, 150), "bone": (-500, 1300), "liver": (-25, 175), "brain": (0, 80)},
    SUV: {"suv-5": (0, 5), "suv-10": (0, 10), "suv-20": (0, 20), "suv-2.5": (0, 2.5)},
}
WHOLE_RANGE = "whole-range"
WINDOW_NAMES = [*(name for windows in WINDOWS.values() for name in windows), WHOLE_RANGE]


@dataclass(frozen=True)
class View:
    image: int
    plane: str = PLANES[0]
    # The PET that is laid over it in colour.
    overlay: int | None = None


def hang(item: Item, layout: str) -> list[View]:
    """A layout that does not suit a case gives way to the images side by side."""
    images = item.images
    pet = next((place for place, image in enumerate(images) if image.modality == "PT"), None)
    others = [place for place in range(len(images)) if place != pet]
    if layout in ("auto", "fusion") and pet is not None and others and item.is_aligned:
        anatomy = min(others, key=lambda place: images[place].modality != "CT")
        first, second, _ = _planes_of(images[anatomy])
        alone = [View(place, _planes_of(images[place])[0]) for place in others]
        return [*alone, View(pet, first), View(anatomy, first, pet), View(anatomy, second, pet)]
    has_depth = all(min(image.grid.shape) > 1 for image in images)
    if has_depth and (layout == "three-planes" or (layout == "auto" and len(images) == 1)):
        return [View(place, plane) for place, image in enumerate(images) for plane in _planes_of(image)]
    return [View(place, _planes_of(image)[0]) for place, image in enumerate(images)]


def _planes_of(image: StoredImage) -> list[str]:
    own = plane_across(image.grid, reading_axis(image.grid))
    return sorted(PLANES, key=lambda plane: plane != own)


def windows_for(image: StoredImage, first: str | None) -> dict[str, tuple[float, float]]:
    """In the order in which they are offered."""
    windows = {**WINDOWS.get(image.unit, {}), WHOLE_RANGE: image.window}
    return dict(sorted(windows.items(), key=lambda window: window[0] != first))
