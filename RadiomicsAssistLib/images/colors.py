"""A picture's colours, for people to look at. Features are computed from its luminance."""

from pathlib import Path

import numpy as np

from RadiomicsAssistLib.images.pictures import eight_bit, is_picture_file
from RadiomicsAssistLib.images.reading import is_dicom
from RadiomicsAssistLib.images.volume import Array


def colors_of(path: Path, series: str | None) -> Array | None:
    """Rows x columns x red, green and blue; None for a picture that is grey throughout."""
    if is_picture_file(path):
        from PIL import Image

        with Image.open(path) as picture:
            colors = np.asarray(picture.convert("RGB"))
    elif is_dicom(path, "image"):
        from RadiomicsAssistLib.images.dicom.pixels import decoded_pixels
        from RadiomicsAssistLib.images.dicom.series import choose_series, find_series

        colors = decoded_pixels(choose_series(find_series([path]), series, None).frames[0])
    else:
        return None
    return eight_bit(colors) if colors.ndim == 3 and (colors != colors[..., :1]).any() else None
