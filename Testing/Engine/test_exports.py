"""The case report, and DICOM objects as dcmqi and our own reader read them back."""

import json
import subprocess
import sysconfig
from dataclasses import asdict, replace
from pathlib import Path

import highdicom
import numpy as np
import pydicom
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from pydicom import uid

import dicom_files as dicom
from hospital import write_model
from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.alignment import align
from RadiomicsAssistLib.images.itk import write_volume
from RadiomicsAssistLib.images.reading import read_scan
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.images.roi_anchored import in_standard_frame
from RadiomicsAssistLib.images.scan import Scan
from RadiomicsAssistLib.images.volume import Grid, Volume
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.reports.case.analysis import Outlined, analyse
from RadiomicsAssistLib.reports.case.key_slice import key_slice
from RadiomicsAssistLib.reports.case.page import case_page
from RadiomicsAssistLib.reports.wording import RESEARCH_USE, percent
from RadiomicsAssistLib.worker.operations import OPERATIONS
from reference import as_sent

CLINICAL = ["--clinical", "age=61", "--clinical", "CA-125=3", "--clinical", "smoker=yes"]


def dcmqi(program, *arguments):
    subprocess.run([Path(sysconfig.get_path("scripts"), program), *arguments], check=True, capture_output=True)


def groups_by_dcmqi(path):
    """Each measurement group, with its measurements and evaluations by name."""
    dcmqi("tid1500reader", "--inputDICOM", path, "--outputMetadata", out := Path(path).with_suffix(".json"))
    return [
        group
        | {item["quantity"]["CodeMeaning"]: float(item["value"]) for item in group["measurementItems"]}
        | {item["conceptCode"]["CodeMeaning"]: item["conceptValue"] for item in group.get("qualitativeEvaluations", [])}
        for group in json.loads(out.read_bytes())["Measurements"]
    ]


def assert_both_read(seg, roi, scan):
    dcmqi("segimage2itkimage", "--inputDICOM", seg, "--outputDirectory", folder := Path(seg).parent)
    for path in (seg, folder / "1.nrrd"):
        assert align(read_roi(path, None, scan), scan.volume.grid).roi.equals(roi)


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "mean.ramodel", {"inputs": {"image": {}}}, {"original_firstorder_Mean": (0, 0.01)})


@pytest.fixture
def image():
    """Oblique, and with slices that are no whole number of bytes as bits."""
    return dicom.random_volume(5, (7, 21, 23))


@pytest.fixture
def roi(image, tmp_path):
    """With an empty slice within it."""
    voxels = np.zeros(image.grid.shape, np.uint8)
    voxels[1, 3:9, 4:12] = voxels[2, 5:9, 2:7] = voxels[4, 10:20, 15:23] = 1
    write_volume(volume := Volume(voxels, image.grid), tmp_path / "roi.nrrd")
    return volume.where(1)


@pytest.fixture
def arguments(model, roi, tmp_path):
    return ["predict", "--model", model, "--image", tmp_path / "source", "--mask", tmp_path / "roi.nrrd"]


@pytest.fixture
def drawn(monkeypatch):
    """The figures that are saved."""
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda self, *a, **k: (figures.append(self), save(self, *a, **k)))
    return figures


def texts_of(figure):
    """All of which must lie on the page."""
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    boxes = np.array([text.get_window_extent().extents for text in texts])
    assert boxes.min() > 0
    assert (boxes[:, 2:] < figure.bbox.max).all()
    return " ".join(text.get_text().replace("\n", " ") for text in texts)


def enhanced(files, series):
    return highdicom.legacy.LegacyConvertedEnhancedCTImage(files, series, 1, uid.generate_uid(), 1)


def untidy(image):
    """As anonymisers and older scanners leave them."""
    files = dicom.slices_of(image, SpacingBetweenSlices=-9, SpecificCharacterSet="ISO_IR 100", PatientName="Fantôme")
    for file in files:
        del file.AccessionNumber, file.PatientBirthDate, file.SliceThickness
    files[2].ImageOrientationPatient = [round(value, 6) for value in files[2].ImageOrientationPatient]
    return files


def in_two_files(image):
    files, series = dicom.slices_of(image), uid.generate_uid()
    return [enhanced(files[:3], series), enhanced(files[3:], series)]


SOURCES = {
    "untidy": untidy,
    "multi-frame": lambda image: [enhanced(dicom.slices_of(image)[::-1], uid.generate_uid())],
    "two multi-frame files": in_two_files,
}


@pytest.mark.parametrize("kind", SOURCES)
def test_dcmqi_reads_back_the_outline_and_the_result(kind, image, roi, arguments, answer, tmp_path):
    scan = read_scan(dicom.write(files := SOURCES[kind](image), tmp_path / "source"))
    result = answer(*arguments, "--dicom", tmp_path / "out")
    seg, report = map(pydicom.dcmread, result["written"])
    assert_both_read(seg.filename, replace(roi, grid=scan.volume.grid), scan)
    for keyword in ("StudyInstanceUID", "PatientID", "PatientName"):
        assert seg.get(keyword) == report.get(keyword) == files[0].get(keyword)
    assert seg.FrameOfReferenceUID == dicom.FRAME
    for groups in seg.PerFrameFunctionalGroupsSequence:
        (reference,) = groups.DerivationImageSequence[0].SourceImageSequence
        (own,) = (file for file in files if file.SOPInstanceUID == reference.ReferencedSOPInstanceUID)
        if "multi-frame" in kind:
            own = own.PerFrameFunctionalGroupsSequence[reference.ReferencedFrameNumber - 1].PlanePositionSequence[0]
        assert own.ImagePositionPatient == groups.PlanePositionSequence[0].ImagePositionPatient

    (group,) = groups_by_dcmqi(report.filename)
    assert group["segmentationSOPInstanceUID"] == seg.SOPInstanceUID
    assert group["SourceSeriesForImageSegmentation"] == files[0].SeriesInstanceUID
    assert group["Volume"] == pytest.approx(148 * np.prod(image.grid.spacing))
    assert group["Probability of yes"] == pytest.approx(result["probabilities"]["yes"])
    assert [group[f"{end} probability of no"] for end in ("Lowest", "Highest")] == pytest.approx(result["ranges"]["no"])
    assert group["Predicted class"]["CodeMeaning"] == result["predicted"]
    algorithm = group["measurementItems"][1]["measurementAlgorithmIdentification"]
    assert algorithm == {"AlgorithmName": "synthetic-mean", "AlgorithmVersion": "1"}


def test_one_volume_of_a_4d_series_is_referred_to(image, arguments, answer, tmp_path):
    series = uid.generate_uid()
    low, high = (dicom.slices_of(image, "MR", SeriesInstanceUID=series, DiffusionBValue=b) for b in (0, 800))
    dicom.write(low + high, tmp_path / "source")
    seg = pydicom.dcmread(answer(*arguments, "--series", "1.2", "--dicom", tmp_path / "out")["written"][0])
    assert [item.ReferencedSOPInstanceUID for item in seg.SourceImageSequence] == [file.SOPInstanceUID for file in high]


def test_each_input_gets_its_own_segmentation_and_picture(hospital, answer, drawn, tmp_path):
    case = ["--image", "PET=study", "--image", "CT=study", "--mask", "study/rs.dcm", "--roi", "Nodule", *CLINICAL]
    result = answer("predict", "--model", "pet-ct.ramodel", *case, "--dicom", tmp_path, "--report", tmp_path / "a.pdf")
    page, on_pet, _, report = result["written"]
    pet = read_scan("study", "PT")
    assert_both_read(on_pet, align(read_roi("nodule.nrrd"), pet.volume.grid).roi, pet)
    assert [group["TrackingIdentifier"] for group in groups_by_dcmqi(report)] == ["Nodule on PET", "Nodule on CT"]
    assert b"/Count 1 " in Path(page).read_bytes()
    text = texts_of(drawn[0])
    for part in ("PET. Axial", "CT. Axial", "synthetic-pet-ct, version 1", "Smoker  yes", "Range", RESEARCH_USE):
        assert part in text
    assert f"P(yes) {percent(result['probabilities']['yes'])}" in text


def test_ultrasound_gets_an_area_and_a_whole_image_only_a_report(hospital, answer, drawn, tmp_path):
    case = ["--image", "ultrasound", "--dicom", tmp_path]
    outlined = ["--model", "pixels.ramodel", "--mask", "outline.png", "--report", tmp_path / "a.png"]
    _, seg, report = answer("predict", *case, *outlined)["written"]
    outline = read_roi("outline.png")
    assert read_roi(seg).equals(outline)
    assert groups_by_dcmqi(report)[0]["Area"] == pytest.approx(outline.voxels.sum() * 0.2**2)
    assert f"ROI {outline.voxels.sum():,} px²" in texts_of(drawn[0])
    whole = answer("predict", *case, "--model", "whole.ramodel")
    (report,) = whole["written"]
    assert groups_by_dcmqi(report)[0]["Probability of no"] == pytest.approx(whole["probabilities"]["no"])


def test_many_classes_and_odd_names_stay_text_on_the_page(hospital, drawn):
    analysis = analyse(load_model("clinical.ramodel"), Case(clinical={"age": 70, "CA-125": 3, "smoker": 1}))
    classes = [r"$\frac{$ <b>", *(f"{number} " + "a long name " * 9 for number in range(9))]
    prediction = replace(
        analysis.prediction,
        probabilities=dict(zip(classes, [0.55] + [0.05] * 9, strict=True)),
        predicted=classes[0],
        explained_class=classes[0],
        threshold=None,
        unusual=["Its age is high."],
        warnings=[f"Warning {number}." for number in range(45)],
    )
    assert case_page(replace(analysis, prediction=prediction), "$_$", "png").startswith(b"\x89PNG")
    text = texts_of(drawn[0])
    for part in (r"P($\frac{$ <b>) 55.0%", "8 likeliest", "Unusual for this model", "Its age is high", "Warning 44"):
        assert part in text


@pytest.mark.parametrize(("thick", "plane"), [(0, "Axial"), (1, "Coronal"), (2, "Sagittal")])
def test_the_key_slice_is_turned_the_same_way_however_the_file_is(thick, plane):
    voxels = np.random.default_rng(0).normal(size=(6, 7, 8))
    standard = Volume(voxels, Grid(voxels.shape, tuple(np.roll([5.0, 1, 1], thick))))
    expected = np.take(voxels, np.unravel_index(voxels.argmax(), voxels.shape)[thick], thick)
    for order, flips in (((0, 1, 2), (1, 1, 1)), ((2, 0, 1), (-1, 1, -1)), ((1, 2, 0), (1, -1, -1))):
        stored = voxels.transpose(order)[:: flips[0], :: flips[1], :: flips[2]]
        affine = np.eye(4)
        affine[:3, :3] = standard.grid.affine[:3, order] * flips
        volume = Volume(stored, Grid.from_affine(stored.shape, affine))
        assert np.array_equal(in_standard_frame(volume).voxels, voxels)
        shown = key_slice(Outlined(Scan(volume), volume.where(voxels.max())))
        # The head is up.
        assert np.array_equal(shown.pixels, expected[::-1] if thick else expected)
        assert (shown.plane, shown.pixels[shown.inside].tolist()) == (plane, [voxels.max()])


def test_what_cannot_be_exported_is_refused_and_nothing_is_written(image, arguments, hospital, refused, tmp_path):
    both = ["--report", tmp_path / "out" / "a.pdf", "--dicom", tmp_path / "out"]
    dicom.write(dicom.slices_of(image, FrameOfReferenceUID=""), tmp_path / "source")
    assert "have no FrameOfReferenceUID" in refused(*arguments, *both)
    assert "not read from DICOM" in refused("predict", "--model", "whole.ramodel", "--image", "outline.png", *both)
    assert "reads no image" in refused("predict", "--model", "clinical.ramodel", *CLINICAL, *both)
    assert "for one case" in refused("predict", "--model", "whole.ramodel", "--cases", "a.csv", "--out", "b", *both)
    assert ".pdf or .png" in refused(*arguments, "--report", tmp_path / "out" / "a.docx")
    assert not list((tmp_path / "out").glob("*"))
    (tmp_path / "mine.pdf").write_text("mine")
    assert "exists already" in refused(*arguments, "--report", tmp_path / "mine.pdf")
    assert (tmp_path / "mine.pdf").read_text() == "mine"


@pytest.mark.parametrize("reader", ["slicer", "engine"])
def test_the_panel_exports_from_a_box_with_the_slices_reversed(reader, image, roi, model, drawn, tmp_path):
    scan = read_scan(dicom.write(dicom.slices_of(image), tmp_path / "source"))
    reverse = np.array([[-1, 0, 0, 6], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])
    grid = Grid.from_affine(image.grid.shape, image.grid.affine @ reverse)
    shown, outline = Volume(image.voxels[::-1], grid), Volume(roi.padded_to(image.box, bool)[::-1], grid).trimmed()
    origin = {"files": scan.facts.files} if reader == "slicer" else {"facts": asdict(scan.facts)}

    def call(operation, shift=0, **arguments):
        matrix = np.eye(4)
        matrix[0, 3] = shift
        images = {"image": as_sent(shown.cropped(outline.box).moved(matrix)) | origin}
        case = {"images": images, "rois": {"image": outline.moved(matrix)}, "carried": [], "clinical": {}}
        return OPERATIONS[operation](lambda _: None, model=str(model), **arguments, **case)

    seg, _ = call("export_dicom", out=str(tmp_path / "out"), label="Läsion\\" * 20)
    assert_both_read(seg, replace(roi, grid=scan.volume.grid), scan)
    assert pydicom.dcmread(seg).SegmentSequence[0].SegmentLabel == "Läsion/" * 8
    (page := tmp_path / "a.png").touch()
    assert call("case_report", out=str(page), title="A case", overwrite=True) == [str(page)]
    whole = key_slice(Outlined(scan, roi)).pixels
    assert np.array_equal(drawn[0].axes[0].images[0].get_array(), whole)
    with pytest.raises(Refusal, match="moved since it was read"):
        call("export_dicom", shift=5, out=str(tmp_path / "moved"))
