"""What the 3D network is shown: the ROI's box, at a fixed number of voxels, as z-scores."""

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.deep.settings import Network
from RadiomicsAssistLib.images.roi_anchored import in_standard_frame
from RadiomicsAssistLib.images.stretching import stretched
from RadiomicsAssistLib.images.volume import Array, Volume


def cut_out(image: Volume, roi: Volume, network: Network) -> Array:
    """Slices x rows x columns, in half precision, since training keeps those of the whole cohort."""
    if image.grid.dimensions != 3:
        raise Refusal("The image is 2D, but 'network' is a 3D ResNet. For pictures, use 'encoders' in the protocol.")
    voxels = in_standard_frame(image.cropped(roi.box)).voxels.astype(np.float32)
    is_known = np.isfinite(voxels)
    voxels[~is_known] = voxels[is_known].mean()
    voxels = stretched(voxels, network.size[::-1])
    return np.ascontiguousarray((voxels - voxels.mean(dtype=float)) / (voxels.std(dtype=float) or 1), np.float16)
