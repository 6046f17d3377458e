"""A synthetic patient's files, and synthetic models for them. `python hospital.py FOLDER` writes them.

The models are logistic functions with weights set by hand, so that a test can work out the right probability.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from PIL import Image
from scipy.spatial.transform import Rotation

import dicom_files as dicom
from RadiomicsAssistLib.images.itk import resample, write_volume
from RadiomicsAssistLib.images.phantom import LARGE_NODULE, SMALL_NODULE, chest_phantom
from RadiomicsAssistLib.images.volume import Grid, Volume
from RadiomicsAssistLib.models.archive import Archive, write_archive

CLINICAL = {
    "age": {"label": "Age", "unit": "years", "minimum": 18, "maximum": 110},
    "CA-125": {"unit": "U/ml", "minimum": 0},
    "smoker": {"label": "Smoker", "choices": ["no", "yes"]},
}
CT, PET = {"modality": "CT", "unit": "HU"}, {"modality": "PT", "unit": "SUV"}
BONE = {"segmenter": "", "inputs": ["CT"], "segments": ["Bone"], "name": "spine"}
# For each feature, its typical value and its weight.
MODELS = {
    "pet-ct": (
        {"inputs": {"PET": PET, "CT": CT}, "clinical": CLINICAL},
        {
            "PET_original_suv_SUVmax": (5, 0.4),
            "PET_original_suv_SUVpeak": (5, 0.1),
            "CT_original_firstorder_Mean": (-200, 0.002),
            "age": (60, 0.03),
            "CA-125": (35, 0.01),
            "smoker": (0, 0.5),
        },
    ),
    "ct-mr": (
        {"inputs": {"CT": CT, "MR": {"modality": "MR"}}},
        {"CT_original_firstorder_Mean": (-200, 0.002), "MR_original_firstorder_Mean": (500, 0.004)},
    ),
    "marrow": (
        {"inputs": {"PET": PET, "CT": CT | {"region": "none"}}, "outline": BONE},
        {"PET_original_suv_TLG": (50, 0.01)},
    ),
    "clinical": (
        {"clinical": CLINICAL},
        {"age": (60, 0.03), "CA-125": (35, 0.01), "smoker": (0, 0.5)},
    ),
    "whole": ({"inputs": {"image": {"region": "whole"}}}, {"original_firstorder_Mean": (-500, 0.002)}),
    "pixels": (
        {"inputs": {"image": {"modality": "US", "lengths": "px"}}},
        {
            "original_shape2D_Perimeter": (150, 0.01),
            "original_firstorder_Mean": (100, 0.05),
            "original_glcm_Contrast": (1, 0.5),
        },
    ),
}


def expected_probability(model, features):
    return 1 / (
        1 + np.exp(-sum((features[name] - usual) * weight for name, (usual, weight) in MODELS[model][1].items()))
    )


def write_model(path, intake, weights):
    from onnx import TensorProto, helper, numpy_helper

    usual, slopes = np.array(list(weights.values()), np.float32).T
    constants = {"usual": usual, "slopes": np.column_stack([0 * slopes, slopes])}
    graph = helper.make_graph(
        [
            helper.make_node("Sub", ["features", "usual"], ["centred"]),
            helper.make_node("MatMul", ["centred", "slopes"], ["scores"]),
            helper.make_node("Softmax", ["scores"], ["probabilities"]),
        ],
        "logistic",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [None, len(weights)])],
        [helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, [None, 2])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    member = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString()
    vote = {"features": list(weights), "weights": {"only": 1}, "slope": 1, "intercepts": [0, 0], "threshold": 0.5}
    manifest = {"name": f"synthetic-{path.stem}", "version": "1", "classes": ["no", "yes"], "intake": intake}
    write_archive(
        path, Archive(manifest | {"vote": vote | {"background": [usual.tolist()]}}, "Synthetic.", {"only": member})
    )
    return path


def mr_move():
    """From the CT's coordinates to the MR's."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = Rotation.from_rotvec([2, -3, 6], degrees=True).as_matrix(), [30, -22, 140]
    return matrix


def write_patient(folder):
    ct, labels = chest_phantom()
    large, small = labels.where(LARGE_NODULE), labels.where(SMALL_NODULE)
    coarse = Grid((36, 50, 70), (3.0, 3.6, 3.6), (-124.1, -88.1, -52.6))
    uptake = (ct.voxels + 1100).clip(0) / 1100 + 7 * (labels.voxels == LARGE_NODULE)
    activity = resample(Volume(dicom.BQ_PER_SUV * uptake, ct.grid), coarse, sitk.sitkLinear)
    slopes = 0.6 + np.arange(36) % 5 / 10
    ct_files = dicom.slices_of(ct, intercept=-1024, SeriesNumber=2, SeriesDescription="Chest")
    pet_files = dicom.slices_of(activity, "PT", slopes, SeriesNumber=3, SeriesDescription="PET AC", **dicom.pet_tags())
    dicom.write(ct_files, folder / "study" / "a")
    dicom.write(pet_files, folder / "study" / "b")
    rois = {"Nodule": dicom.contours_of(large), "Small é": dicom.contours_of(small)}
    dicom.structure_set(rois, ct_files[0]).save_as(folder / "study" / "rs.dcm", enforce_file_format=True)
    dicom.write(
        dicom.slices_of(activity, "PT", slopes, PatientID="SYNTHETIC-2", **dicom.pet_tags()), folder / "stranger"
    )
    dicom.write(dicom.slices_of(activity, "PT", slopes, **dicom.pet_tags(PatientWeight=None)), folder / "weightless")
    dicom.write(ct_files[30:36] + ct_files[37:44], folder / "gap")

    # Another contrast: bone is dark.
    signal = np.where(ct.voxels > 250, 200, ct.voxels + 1000).clip(0)
    mr = Volume(signal[::2, ::2, ::2], replace(ct.grid, shape=(36, 100, 140), spacing=(3.0, 1.8, 1.8))).moved(mr_move())
    dicom.write(dicom.slices_of(mr, "MR", FrameOfReferenceUID=f"{dicom.FRAME}.2"), folder / "mr")

    stored = np.round(activity.voxels / slopes[:, None, None]) * slopes[:, None, None]
    volumes = {"ct": ct, "suv": Volume(np.float32(stored / dicom.BQ_PER_SUV), coarse), "activity": activity}
    volumes |= {"nodule": Volume(large.padded_to(ct.box, np.uint8), ct.grid)}
    volumes["coarse-ct"] = Volume(
        ct.voxels[::3, ::4, ::4], replace(ct.grid, shape=(24, 50, 70), spacing=(4.5, 3.6, 3.6))
    )
    volumes["nodule-on-mr"] = volumes["nodule"].moved(mr_move())
    for name, volume in volumes.items():
        write_volume(volume, folder / f"{name}.nrrd")


def write_pictures(folder):
    rows, columns = np.ogrid[:90, :120]
    inside = (rows - 40) ** 2 / 400 + (columns - 70) ** 2 / 900 < 1
    colors = (np.random.default_rng(0).integers(0, 120, (90, 120, 3)) + 60 * inside[..., None]).astype(np.uint8)
    for dpi in (72, 300):
        for suffix in ("png", "jpg", "tif"):
            Image.fromarray(colors).save(folder / f"picture-{dpi}.{suffix}", dpi=(dpi, dpi))
    Image.fromarray(255 * inside.astype(np.uint8)).save(folder / "outline.png")
    Image.fromarray(inside.astype(np.uint8)).save(folder / "outline.tif", dpi=(96, 96))
    dicom.write([dicom.ultrasound(colors, millimetres=0.2)], folder / "ultrasound")


def write_all(folder):
    from segmenters import write_threshold_segmenter

    folder.mkdir(parents=True, exist_ok=True)
    write_patient(folder)
    write_pictures(folder)
    BONE["segmenter"] = str(
        write_threshold_segmenter(folder / "thresholds", {1: "bone", 2: "tissue"}, {1: 300, 2: -300})
    )
    for name, (intake, weights) in MODELS.items():
        write_model(folder / f"{name}.ramodel", intake, weights)
    return folder


if __name__ == "__main__":
    write_all(Path(sys.argv[1]))
