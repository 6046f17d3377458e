"""The statistics that GLRLM, GLSZM and GLDM share.

Each counts groups of voxels by grey level and by a size: a run's length, a zone's volume, a voxel's dependence.
"""

import numpy as np

from RadiomicsAssistLib.features.classes.entropy import entropy_term, log2
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.jit import kernel


def feature_names(small: str, large: str, emphasis: str, size: str, group: str) -> tuple[str, ...]:
    """A class's names for the values of `size_statistics`, in their order."""
    return (
        f"{small}Emphasis",
        f"{large}Emphasis",
        f"LowGrayLevel{emphasis}",
        f"HighGrayLevel{emphasis}",
        f"{small}LowGrayLevelEmphasis",
        f"{small}HighGrayLevelEmphasis",
        f"{large}LowGrayLevelEmphasis",
        f"{large}HighGrayLevelEmphasis",
        "GrayLevelNonUniformity",
        "GrayLevelNonUniformityNormalized",
        f"{size}NonUniformity",
        f"{size}NonUniformityNormalized",
        "GrayLevelVariance",
        f"{group}Variance",
        f"{group}Entropy",
        f"{group}Percentage",
    )


@kernel
def size_statistics(counts: Array, grey: Array, sizes: Array) -> Array:
    """`counts[j, i]` is the number of groups of size `sizes[j]` at level `grey[i]`."""
    by_grey, by_size = np.zeros(grey.size), np.zeros(sizes.size)
    for j in range(sizes.size):
        for i in range(grey.size):
            by_grey[i] += counts[j, i]
            by_size[j] += counts[j, i]
    total = 0.0
    for count in by_size:
        total += count
    log2_total = log2(total)

    small = large = small_low = small_high = large_low = large_high = size_mean = size_energy = entropy = 0.0
    for j, size in enumerate(sizes):
        low = high = 0.0
        for i in range(grey.size):
            if counts[j, i]:
                p = counts[j, i] / total
                low += p / grey[i] ** 2
                high += p * grey[i] ** 2
                entropy += entropy_term(counts[j, i], 1 / total, log2_total)
        p = by_size[j] / total
        small += p / size**2
        large += p * size**2
        small_low += low / size**2
        small_high += high / size**2
        large_low += low * size**2
        large_high += high * size**2
        size_mean += p * size
        size_energy += p * p

    low = high = grey_mean = grey_energy = grey_variance = size_variance = 0.0
    for i, level in enumerate(grey):
        p = by_grey[i] / total
        low += p / level**2
        high += p * level**2
        grey_mean += p * level
        grey_energy += p * p
    for i, level in enumerate(grey):
        grey_variance += by_grey[i] / total * (level - grey_mean) ** 2
    for j, size in enumerate(sizes):
        size_variance += by_size[j] / total * (size - size_mean) ** 2

    statistics = (
        small,
        large,
        low,
        high,
        small_low,
        small_high,
        large_low,
        large_high,
        grey_energy * total,
        grey_energy,
        size_energy * total,
        size_energy,
        grey_variance,
        size_variance,
        entropy,
        1 / size_mean,
    )
    return np.array(statistics)
