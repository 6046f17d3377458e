"""Every feature by name, with its meaning in plain words. Needs only the standard library."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Feature:
    label: str
    meaning: str
    # "{i}" stands for the unit of the image's intensities.
    unit: str = ""
    # PyRadiomics computes the others only when they are asked for by name.
    default: bool = True


def _size_matrix_features(
    group: str, small: tuple[str, str], large: tuple[str, str], emphasis: str, size: str, stem: str
) -> dict[str, Feature]:
    """The features that GLRLM, GLSZM and GLDM have in common. `small` and `large` pair a name with its words."""
    features = {
        f"LowGrayLevel{emphasis}": Feature(
            f"Dark {group}s", f"The weight of {group}s at the ROI's lowest grey levels."
        ),
        f"HighGrayLevel{emphasis}": Feature(f"Bright {group}s", f"The weight of {group}s at its highest grey levels."),
        "GrayLevelNonUniformity": Feature(
            f"{group.capitalize()}s sharing a grey level",
            f"How many {group}s have the same grey level as a typical one. Grows with the lesion's size.",
        ),
        f"{size}NonUniformity": Feature(
            f"{group.capitalize()}s sharing a size",
            f"How many {group}s have the same size as a typical one. Grows with the lesion's size.",
        ),
        f"{size}NonUniformityNormalized": Feature(
            f"Sameness of {group} sizes", f"The chance that two {group}s have the same size."
        ),
        "GrayLevelVariance": Feature(f"Spread of {group} brightness", f"The variance of grey level among {group}s."),
        f"{stem}Variance": Feature(f"Spread of {group} sizes", f"The variance of size among {group}s."),
        f"{stem}Entropy": Feature(
            f"Variety of {group}s",
            f"How unpredictable a {group}'s size and grey level are; high when heterogeneous.",
            "bits",
        ),
    }
    for name, word in (small, large):
        features[f"{name}Emphasis"] = Feature(f"{word.capitalize()} {group}s", f"The weight of {word} {group}s.")
        for level, shade in (("Low", "dark"), ("High", "bright")):
            features[f"{name}{level}GrayLevelEmphasis"] = Feature(
                f"{word.capitalize()} {shade} {group}s", f"The weight of {group}s that are both {word} and {shade}."
            )
    if stem != "Dependence":
        features["GrayLevelNonUniformityNormalized"] = Feature(
            f"Sameness of {group} brightness", f"The chance that two {group}s have the same grey level."
        )
        features[f"{stem}Percentage"] = Feature(
            f"{group.capitalize()}s per voxel",
            f"The number of {group}s divided by that of voxels; high in fine texture.",
        )
    return dict(sorted(features.items()))


_SHAPE = {
    "Elongation": Feature(
        "Width-to-length ratio", "The middle axis over the longest: 1 when round, near 0 when drawn out."
    ),
    "Flatness": Feature(
        "Thickness-to-length ratio", "The shortest axis over the longest: 1 when round, near 0 when flat."
    ),
    "LeastAxisLength": Feature("Shortest axis", "The shortest axis of an ellipsoid fitted to the ROI.", "mm"),
    "MajorAxisLength": Feature("Longest axis", "The longest axis of an ellipsoid fitted to the ROI.", "mm"),
    "Maximum2DDiameterColumn": Feature(
        "Coronal diameter", "The largest distance across the ROI in any coronal plane.", "mm"
    ),
    "Maximum2DDiameterRow": Feature(
        "Sagittal diameter", "The largest distance across the ROI in any sagittal plane.", "mm"
    ),
    "Maximum2DDiameterSlice": Feature(
        "Axial diameter", "The largest distance across the ROI in any axial plane.", "mm"
    ),
    "Maximum3DDiameter": Feature(
        "Largest diameter", "The largest distance between two points of the ROI's surface.", "mm"
    ),
    "MeshVolume": Feature("Volume", "The volume enclosed by the ROI's surface.", "mm³"),
    "MinorAxisLength": Feature("Middle axis", "The second longest axis of an ellipsoid fitted to the ROI.", "mm"),
    "Sphericity": Feature(
        "Roundness", "A sphere's surface over the ROI's, at equal volume; low when lobulated or spiculated."
    ),
    "SurfaceArea": Feature("Surface area", "The area of the ROI's surface.", "mm²"),
    "SurfaceVolumeRatio": Feature(
        "Surface per volume", "Surface area over volume; high when small or irregular.", "/mm"
    ),
    "VoxelVolume": Feature("Volume by voxel count", "The number of voxels in the ROI times the volume of one.", "mm³"),
    "Compactness1": Feature("Compactness", "Volume relative to surface area; highest for a sphere.", default=False),
    "Compactness2": Feature("Compactness, squared", "The cube of the roundness; 1 for a sphere.", default=False),
    "SphericalDisproportion": Feature("Irregularity", "The inverse of the roundness; 1 for a sphere.", default=False),
}

_SHAPE_2D = {
    "Elongation": _SHAPE["Elongation"],
    "MajorAxisLength": Feature("Longest axis", "The longer axis of an ellipse fitted to the ROI.", "mm"),
    "MaximumDiameter": Feature("Largest diameter", "The largest distance between two points of the outline.", "mm"),
    "MeshSurface": Feature("Area", "The area inside the ROI's outline.", "mm²"),
    "MinorAxisLength": Feature("Shortest axis", "The shorter axis of an ellipse fitted to the ROI.", "mm"),
    "Perimeter": Feature("Perimeter", "The length of the ROI's outline.", "mm"),
    "PerimeterSurfaceRatio": Feature("Perimeter per area", "Perimeter over area; high when small or irregular.", "/mm"),
    "PixelSurface": Feature("Area by pixel count", "The number of pixels in the ROI times the area of one.", "mm²"),
    "Sphericity": Feature("Roundness", "A circle's perimeter over the ROI's, at equal area; low when irregular."),
    "SphericalDisproportion": Feature("Irregularity", "The inverse of the roundness; 1 for a circle.", default=False),
}

_FIRST_ORDER = {
    "10Percentile": Feature("10th percentile intensity", "A tenth of the ROI is darker than this.", "{i}"),
    "90Percentile": Feature("90th percentile intensity", "A tenth of the ROI is brighter than this.", "{i}"),
    "Energy": Feature("Intensity energy", "The sum of squared intensities. Grows with the lesion's size.", "{i}²"),
    "Entropy": Feature("Intensity entropy", "How unpredictable a voxel's grey level is.", "bits"),
    "InterquartileRange": Feature("Interquartile range", "The range of the middle half of the intensities.", "{i}"),
    "Kurtosis": Feature("Intensity kurtosis", "How much of the histogram lies in its tails; 3 for a bell curve."),
    "Maximum": Feature("Highest intensity", "The brightest voxel of the ROI.", "{i}"),
    "MeanAbsoluteDeviation": Feature("Mean deviation", "The average distance of intensities from their mean.", "{i}"),
    "Mean": Feature("Mean intensity", "The average intensity of the ROI.", "{i}"),
    "Median": Feature("Median intensity", "Half of the ROI is darker than this.", "{i}"),
    "Minimum": Feature("Lowest intensity", "The darkest voxel of the ROI.", "{i}"),
    "Range": Feature("Intensity range", "The brightest voxel minus the darkest.", "{i}"),
    "RobustMeanAbsoluteDeviation": Feature(
        "Robust mean deviation", "The mean deviation without the darkest and the brightest tenth.", "{i}"
    ),
    "RootMeanSquared": Feature(
        "RMS intensity", "The root of the mean squared intensity: its typical distance from 0.", "{i}"
    ),
    "Skewness": Feature(
        "Intensity skewness", "Positive when the histogram has a bright tail, negative for a dark one."
    ),
    "TotalEnergy": Feature("Total energy", "The sum of squared intensities times the voxel volume.", "{i}²·mm³"),
    "Uniformity": Feature("Intensity uniformity", "The chance that two voxels have the same grey level."),
    "Variance": Feature("Intensity variance", "The mean squared distance of intensities from their mean.", "{i}²"),
    "StandardDeviation": Feature("Standard deviation", "The root of the intensity variance.", "{i}", default=False),
}

_GLCM = {
    "Autocorrelation": Feature("Bright neighbour pairs", "The mean product of neighbours' grey levels."),
    "ClusterProminence": Feature("Extreme patches", "How far the brightest and darkest neighbour pairs stand out."),
    "ClusterShade": Feature(
        "Skew of patches", "Positive when bright neighbour pairs stand out, negative when dark ones do."
    ),
    "ClusterTendency": Feature("Patchiness", "How strongly voxels gather in bright and dark patches."),
    "Contrast": Feature("Local contrast", "The mean squared difference in grey level between neighbours."),
    "Correlation": Feature("Neighbour correlation", "How closely a voxel's grey level follows its neighbour's."),
    "DifferenceAverage": Feature("Mean neighbour difference", "The mean difference in grey level between neighbours."),
    "DifferenceEntropy": Feature(
        "Variety of neighbour differences", "How unpredictable the step to a neighbour is.", "bits"
    ),
    "DifferenceVariance": Feature("Spread of neighbour differences", "The variance of the step to a neighbour."),
    "Id": Feature("Local homogeneity", "Near 1 when neighbours have the same grey level."),
    "Idm": Feature(
        "Local homogeneity, strict", "Near 1 when neighbours are alike; falls with their squared difference."
    ),
    "Idmn": Feature(
        "Relative smoothness, squared", "Near 1 when squared steps to neighbours are small for the ROI's range."
    ),
    "Idn": Feature("Relative smoothness", "Near 1 when steps to neighbours are small for the ROI's range."),
    "Imc1": Feature(
        "Neighbour predictability 1", "From 0, when a neighbour says nothing about a voxel, to -1, when it says all."
    ),
    "Imc2": Feature(
        "Neighbour predictability 2", "From 0, when a neighbour says nothing about a voxel, to 1, when it says all."
    ),
    "InverseVariance": Feature("Gentle transitions", "The weight of neighbours that differ, but only slightly."),
    "JointAverage": Feature("Mean grey level", "The mean grey level of paired voxels, counted from the ROI's darkest."),
    "JointEnergy": Feature("Pattern repetition", "The chance that two neighbour pairs have the same grey levels."),
    "JointEntropy": Feature("Pattern variety", "How unpredictable the grey levels of a neighbour pair are.", "bits"),
    "MCC": Feature("Maximal neighbour correlation", "The strongest dependence of any form between neighbours' levels."),
    "MaximumProbability": Feature("Commonest pattern", "The share of neighbour pairs with the commonest grey levels."),
    "SumAverage": Feature("Mean pair brightness", "The mean sum of two neighbours' grey levels."),
    "SumEntropy": Feature(
        "Variety of pair brightness", "How unpredictable the sum of two neighbours' levels is.", "bits"
    ),
    "SumSquares": Feature("Grey-level variance", "The variance of grey level among paired voxels."),
}

_NGTDM = {
    "Busyness": Feature("Busyness", "High when intensity changes rapidly from a voxel to its surroundings."),
    "Coarseness": Feature("Coarseness", "High when voxels resemble their surroundings. Falls with the lesion's size."),
    "Complexity": Feature(
        "Texture complexity", "High when there are many grey levels and abrupt changes between them."
    ),
    "Contrast": Feature("Surrounding contrast", "High when both the range of grey levels and local changes are large."),
    "Strength": Feature("Texture strength", "High when the texture has few, large and distinct elements."),
}

_UPTAKE = {
    "SUVmax": Feature("SUVmax", "The uptake of the ROI's hottest voxel."),
    "SUVmean": Feature("SUVmean", "The mean uptake of the ROI."),
    "SUVpeak": Feature("SUVpeak", "The highest mean uptake of a 1 ml sphere whose centre lies in the ROI."),
    "MTV": Feature("Metabolic tumour volume", "The volume of the ROI as it was outlined.", "ml"),
    "TLG": Feature("Total lesion glycolysis", "The ROI's volume times its mean uptake.", "g"),
}

FEATURES: dict[str, dict[str, Feature]] = {
    "shape": _SHAPE,
    "shape2D": _SHAPE_2D,
    "firstorder": _FIRST_ORDER,
    "glcm": _GLCM,
    "gldm": _size_matrix_features(
        "cluster", ("SmallDependence", "small"), ("LargeDependence", "large"), "Emphasis", "Dependence", "Dependence"
    ),
    "glrlm": _size_matrix_features(
        "run", ("ShortRun", "short"), ("LongRun", "long"), "RunEmphasis", "RunLength", "Run"
    ),
    "glszm": _size_matrix_features(
        "zone", ("SmallArea", "small"), ("LargeArea", "large"), "ZoneEmphasis", "SizeZone", "Zone"
    ),
    "ngtdm": _NGTDM,
    # Not PyRadiomics'. Only for an image in SUV.
    "suv": _UPTAKE,
}

# Names that PyRadiomics accepts and then leaves out of its results.
REMOVED = {
    ("glcm", "Dissimilarity"): "use DifferenceAverage",
    ("glcm", "Homogeneity1"): "use Id",
    ("glcm", "Homogeneity2"): "use Idm",
    ("glcm", "SumVariance"): "use ClusterTendency",
    ("gldm", "GrayLevelNonUniformityNormalized"): "use firstorder Uniformity",
    ("gldm", "DependencePercentage"): "it is always 1, so delete it",
}

_TERMS = {
    "gldm": " A cluster is a voxel with those of its neighbours that have its grey level.",
    "glrlm": " A run is a straight line of voxels of one grey level.",
    "glszm": " A zone is a connected region of one grey level.",
}


def default_features(feature_class: str) -> list[str]:
    return [name for name, feature in FEATURES[feature_class].items() if feature.default]


def split_name(name: str) -> tuple[str, str, str]:
    """A full name such as `original_glcm_Contrast` as its image type, class and feature."""
    image_type, _, rest = name.partition("_")
    feature_class, _, feature = rest.partition("_")
    if feature not in FEATURES.get(feature_class, ()):
        raise ValueError(f"unknown feature '{name}'")
    return image_type, feature_class, feature


def describe(name: str, intensity_unit: str, length_unit: str = "mm") -> Feature:
    """The entry for a full name, with its terms explained and its unit filled in."""
    image, feature_class, short_name = split_name(name)
    feature = FEATURES[feature_class][short_name]
    label, meaning = feature.label, feature.meaning + _TERMS.get(feature_class, "")
    if image != "original":
        tag, explanation = _describe_image(image)
        label, meaning, intensity_unit = f"{label} ({tag})", f"{meaning} Measured on {explanation}.", ""
    unit = feature.unit.replace("{i}", intensity_unit) if intensity_unit or "{i}" not in feature.unit else ""
    label, meaning, unit = (re.sub(r"\bmm(?![a-z])", length_unit, text) for text in (label, meaning, unit))
    return Feature(label, meaning, unit)


def _describe_image(image: str) -> tuple[str, str]:
    if image.startswith("wavelet"):
        return image.replace(
            "-", " "
        ), "a wavelet band: L keeps coarse structure and H fine detail, along x, y and z in turn"
    if image.startswith("log-sigma-"):
        sigma = image.removeprefix("log-sigma-").removesuffix("-mm-3D").replace("-", ".")
        return (
            f"LoG {sigma} mm",
            f"the Laplacian of Gaussian, which brings out blobs and edges at a scale of {sigma} mm",
        )
    if image.startswith("lbp-"):
        return image.replace("lbp-", "LBP ").replace(
            "-", " "
        ), "local binary patterns: which neighbours outshine each voxel"
    name = image.replace("squareroot", "square root")
    return name, f"the {name} of the image"
