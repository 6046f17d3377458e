"""Our features beside the IBSI 1 reference values. Run as a script, it prints the table of `docs/ibsi.md`."""

import csv
import math
import sys
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib import extract_features
from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.features.classes import gldm, glrlm, glszm
from reference import data


def pairs(text):
    return dict(pair.split("=") for pair in text.split())


# From our names to IBSI's tags.
TAGS = {
    "shape": pairs(
        """MeshVolume=morph_volume VoxelVolume=morph_vol_approx SurfaceArea=morph_area_mesh SurfaceVolumeRatio=morph_av
        Compactness1=morph_comp_1 Compactness2=morph_comp_2 SphericalDisproportion=morph_sph_dispr
        Sphericity=morph_sphericity Maximum3DDiameter=morph_diam MajorAxisLength=morph_pca_maj_axis
        MinorAxisLength=morph_pca_min_axis LeastAxisLength=morph_pca_least_axis Elongation=morph_pca_elongation
        Flatness=morph_pca_flatness"""
    ),
    "firstorder": pairs(
        """Mean=stat_mean Variance=stat_var Skewness=stat_skew Kurtosis=stat_kurt Median=stat_median Minimum=stat_min
        10Percentile=stat_p10 90Percentile=stat_p90 Maximum=stat_max InterquartileRange=stat_iqr Range=stat_range
        MeanAbsoluteDeviation=stat_mad RobustMeanAbsoluteDeviation=stat_rmad Energy=stat_energy RootMeanSquared=stat_rms
        Entropy=ih_entropy Uniformity=ih_uniformity"""
    ),
    "glcm": pairs(
        """MaximumProbability=cm_joint_max JointAverage=cm_joint_avg SumSquares=cm_joint_var JointEntropy=cm_joint_entr
        DifferenceAverage=cm_diff_avg DifferenceVariance=cm_diff_var DifferenceEntropy=cm_diff_entr
        SumAverage=cm_sum_avg SumEntropy=cm_sum_entr JointEnergy=cm_energy Contrast=cm_contrast Id=cm_inv_diff
        Idn=cm_inv_diff_norm
        Idm=cm_inv_diff_mom Idmn=cm_inv_diff_mom_norm InverseVariance=cm_inv_var Correlation=cm_corr
        Autocorrelation=cm_auto_corr ClusterTendency=cm_clust_tend ClusterShade=cm_clust_shade
        ClusterProminence=cm_clust_prom Imc1=cm_info_corr1 Imc2=cm_info_corr2"""
    ),
    "ngtdm": {name: f"ngt_{name.lower()}" for name in catalog.FEATURES["ngtdm"]},
}
for kind, names, prefix, tags in [
    (
        "glrlm",
        glrlm.NAMES,
        "rlm",
        "sre lre lgre hgre srlge srhge lrlge lrhge glnu glnu_norm rlnu rlnu_norm gl_var rl_var rl_entr r_perc",
    ),
    (
        "glszm",
        glszm.NAMES,
        "szm",
        "sze lze lgze hgze szlge szhge lzlge lzhge glnu glnu_norm zsnu zsnu_norm gl_var zs_var zs_entr z_perc",
    ),
    (
        "gldm",
        gldm.NAMES,
        "ngl",
        "lde hde lgce hgce ldlge ldhge hdlge hdhge glnu - dcnu dcnu_norm gl_var dc_var dc_entr -",
    ),
]:
    TAGS[kind] = {name: f"{prefix}_{tag}" for name, tag in zip(names, tags.split(), strict=True) if tag != "-"}


def digital_phantom():
    return data("ibsi1", "digital_phantom", "image", "phantom.nii.gz"), data(
        "ibsi1", "digital_phantom", "mask", "mask.nii.gz"
    )


def ct_phantom():
    files = sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(data("ibsi1", "ct_phantom", "dicom", "image")))
    return sitk.ReadImage(files), data("ibsi1", "ct_phantom", "nifti_mask", "mask.nii.gz")


def ct_phantom_as_ibsi_resamples_it():
    """On a centred grid, with a linearly interpolated mask and rounded intensities."""
    image, mask = ct_phantom()
    old_size, old_spacing = np.array(image.GetSize()), np.array(image.GetSpacing())
    size = np.ceil(old_size * old_spacing / 2).astype(int)
    origin = image.TransformContinuousIndexToPhysicalPoint(((old_size - 1 - (size - 1) * 2 / old_spacing) / 2).tolist())
    grid = size.tolist(), sitk.Transform(), sitk.sitkLinear, origin, [2] * 3, image.GetDirection(), 0, sitk.sitkFloat64
    return sitk.Round(sitk.Resample(image, *grid)), sitk.Resample(sitk.ReadImage(mask) > 0, *grid) >= 0.5 - 1e-6


_A = {"binWidth": 25, "resegmentRange": [-500, 400]}
_C = {"binWidth": 25, "resegmentRange": [-1000, 400]}
_TWO_MM = {"resampledPixelSpacing": [2, 2, 2], "interpolator": "sitkLinear"}
_MERGED, _IN_SLICES = {"weightingNorm": "no_weighting"}, {"force2D": True}
# Title: the table, the case, the settings, and IBSI's name for how matrices are combined.
COMPARISONS = {
    "Digital phantom, 3D": ("digital_phantom", digital_phantom, {"binWidth": 1}, "3D_avg"),
    "Digital phantom, 3D merged": ("digital_phantom", digital_phantom, {"binWidth": 1} | _MERGED, "3D_comb"),
    "Digital phantom, 2.5D": ("digital_phantom", digital_phantom, {"binWidth": 1} | _IN_SLICES, "2_5D_avg"),
    "CT, configuration A, 2.5D": ("config_A", ct_phantom, _A | _IN_SLICES, "2_5D_avg"),
    "CT, configuration C, 3D": ("config_C", ct_phantom, _C | _TWO_MM, "3D_avg"),
    "The same, resampled beforehand as IBSI does": ("config_C", ct_phantom_as_ibsi_resamples_it, _C, "3D_avg"),
}


def compare(title):
    """For each feature that has a reference value: ours, IBSI's, and whether they agree."""
    table, case, settings, method = COMPARISONS[title]
    with data("ibsi1", "reference_values", f"ibsi_1_reference_values_{table}.csv").open(encoding="utf-8-sig") as file:
        references = {row["tag"]: row for row in csv.DictReader(file) if row["reference value"]}
    with warnings.catch_warnings(action="ignore"):
        ours = extract_features(
            *case(), {"setting": settings, "featureClass": {kind: list(tags) for kind, tags in TAGS.items()}}
        )
    results = {}
    for kind, tags in TAGS.items():
        for name, tag in tags.items():
            if (
                row := references.get(tag)
                or references.get(f"{tag}_{method}")
                or references.get(f"{tag}_{method.rpartition('_')[0]}")
            ):
                value, expected = ours[f"original_{kind}_{name}"], float(row["reference value"])
                # The references are rounded to three digits.
                rounding = 0.5001 * 10 ** (math.floor(math.log10(abs(expected))) - 2)
                results[f"{kind} {name}"] = (
                    value,
                    expected,
                    abs(value - expected) <= max(float(row["tolerance"]), rounding),
                )
    return results


def table_row(title):
    results = compare(title)
    others = [f"{name} {ours:.4g} ({theirs:g})" for name, (ours, theirs, agrees) in results.items() if not agrees]
    listed = "; ".join(others) if len(others) < 30 else "; ".join(others[:3]) + "; and so on"
    return f"| {title} | {len(results) - len(others)} of {len(results)} | {listed} |"


if __name__ == "__main__":
    print("| Comparison | Agree | Others: ours (IBSI) |", "|---|---|---|", *map(table_row, COMPARISONS), sep="\n")
