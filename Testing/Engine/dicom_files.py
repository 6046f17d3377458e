"""Writing synthetic DICOM files. They show no person."""

from pathlib import Path

import numpy as np
import pydicom
from pydicom import Dataset, uid

from RadiomicsAssistLib.images.volume import Grid, Volume

CLASSES = {
    "CT": uid.CTImageStorage,
    "MR": uid.MRImageStorage,
    "PT": uid.PositronEmissionTomographyImageStorage,
    "US": uid.UltrasoundImageStorage,
    "RTSTRUCT": uid.RTStructureSetStorage,
}
FRAME = "1.2.826.0.1.3680043.8.498.1"
# One half-life after injecting 280 MBq into 70 kg, an SUV of 1 is 2,000 Bq/ml.
BQ_PER_SUV = 2000


def item(**attributes):
    dataset = Dataset()
    dataset.update(attributes)
    return dataset


def pet_tags(tracer=(), **changes):
    injection = {"RadiopharmaceuticalStartTime": "100000", "RadionuclideTotalDose": 280e6, "RadionuclideHalfLife": 6600}
    return {
        "Units": "BQML",
        "DecayCorrection": "START",
        "CorrectedImage": ["ATTN", "DECY"],
        "PatientWeight": 70,
        "SeriesTime": "115000",
        "AcquisitionTime": "115000",
        "RadiopharmaceuticalInformationSequence": [item(**injection | dict(tracer))],
    } | changes


def new_file(modality, **attributes):
    common = {
        "SOPClassUID": CLASSES[modality],
        "SOPInstanceUID": uid.generate_uid(),
        "Modality": modality,
        "PatientID": "SYNTHETIC-1",
        "PatientName": "Synthetic^Phantom",
        **dict.fromkeys(["PatientBirthDate", "PatientSex", "AccessionNumber", "StudyID", "ReferringPhysicianName"], ""),
        **dict.fromkeys(["StudyDate", "SeriesDate", "AcquisitionDate"], "20200101"),
        "StudyTime": "090000",
        "SeriesInstanceUID": uid.generate_uid(),
        "SeriesNumber": 1,
    }
    file = item(**common | attributes)
    file.StudyInstanceUID = uid.generate_uid(entropy_srcs=[file.PatientID])
    file.file_meta = pydicom.dataset.FileMetaDataset()
    file.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    return file


def decimals(values):
    return [f"{value:.10g}" for value in values]


def slices_of(volume, modality="CT", slope=1, intercept=0, **attributes):
    """`slope` may differ from slice to slice."""
    grid, files = volume.grid.cropped(volume.box), []
    common = {
        "SeriesInstanceUID": uid.generate_uid(),
        "FrameOfReferenceUID": FRAME,
        "ImageType": ["ORIGINAL", "PRIMARY", "AXIAL"],
        "ImageOrientationPatient": decimals(np.reshape(grid.direction, (3, 3)).T[:2].ravel()),
        "PixelSpacing": decimals(grid.spacing[1:]),
        "SliceThickness": decimals(grid.spacing)[0],
        "RescaleIntercept": intercept,
    }
    for z, (pixels, own_slope) in enumerate(zip(volume.voxels, np.broadcast_to(slope, grid.shape[:1]), strict=True)):
        file = new_file(modality, **common | attributes)
        file.InstanceNumber, file.RescaleSlope = z + 1, decimals([own_slope])[0]
        file.ImagePositionPatient = decimals(grid.points(np.array([z, 0, 0])))
        file.set_pixel_data(np.round((pixels - float(intercept)) / own_slope).astype(np.int16), "MONOCHROME2", 16)
        files.append(file)
    return files


def ultrasound(pixels, millimetres=None, **attributes):
    file = new_file("US", **attributes)
    file.set_pixel_data(pixels, "RGB" if pixels.shape[-1] == 3 else "MONOCHROME2", 8)
    if millimetres:
        units = {"PhysicalUnitsXDirection": 3, "PhysicalUnitsYDirection": 3}
        file.SequenceOfUltrasoundRegions = [
            item(**units, PhysicalDeltaX=millimetres / 10, PhysicalDeltaY=millimetres / 10)
        ]
    return file


def structure_set(rois, source):
    """`rois` maps each name to its contours, which are rows of points; `source` is a slice of the image."""
    series = item(SeriesInstanceUID=source.SeriesInstanceUID)
    frame = source.FrameOfReferenceUID
    return new_file(
        "RTSTRUCT",
        PatientID=source.PatientID,
        ReferencedFrameOfReferenceSequence=[
            item(FrameOfReferenceUID=frame, RTReferencedStudySequence=[item(RTReferencedSeriesSequence=[series])])
        ],
        StructureSetROISequence=[
            item(ROINumber=number, ROIName=name, ReferencedFrameOfReferenceUID=frame)
            for number, name in enumerate(rois, 1)
        ],
        ROIContourSequence=[
            item(
                ReferencedROINumber=number,
                ContourSequence=[
                    item(
                        ContourGeometricType="CLOSED_PLANAR" if len(points) > 1 else "POINT",
                        ContourData=decimals(np.ravel(points)),
                    )
                    for points in contours
                ],
            )
            for number, contours in enumerate(rois.values(), 1)
        ],
    )


def contours_of(roi):
    """scikit-image's, halfway between the voxels inside and outside."""
    from skimage.measure import find_contours

    return [
        roi.grid.points(np.column_stack([np.full(len(line), z), line - 1]) + roi.start)
        for z, pixels in enumerate(roi.voxels)
        for line in find_contours(np.pad(pixels, 1), 0.5)
    ]


def write(files, folder, seed=0):
    """Under names that say nothing of their order, some of them in a subfolder."""
    for number, place in enumerate(np.random.default_rng(seed).permutation(len(files))):
        path = Path(folder, "IM é" * (number % 2), f"{seed}-{number:04}")
        path.parent.mkdir(parents=True, exist_ok=True)
        files[place].save_as(path, enforce_file_format=True)
    return Path(folder)


def random_volume(seed, shape=(7, 20, 24)):
    """Obliquely placed."""
    from scipy.spatial.transform import Rotation

    random = np.random.default_rng(seed)
    direction = tuple(Rotation.random(random_state=seed).as_matrix().ravel())
    grid = Grid(shape, tuple(random.uniform(0.5, 3, 3)), tuple(random.uniform(-200, 200, 3)), direction)
    return Volume(random.integers(-1000, 1000, shape, dtype=np.int16), grid)
