import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image

from hospital import write_model
from RadiomicsAssistLib import extract_features


def test_one_picture_in_any_format_at_any_dpi_has_the_same_features_in_pixels(hospital, answer):
    results = [
        answer("extract", "--image", f"picture-{dpi}.{suffix}", "--mask", mask)
        for dpi in (72, 300)
        for suffix in ("png", "tif")
        for mask in ("outline.png", "outline.tif")
    ]
    assert all(result == results[0] for result in results)
    assert results[0]["features"]["original_shape2D_PixelSurface"] == np.count_nonzero(Image.open("outline.png"))
    assert results[0]["provenance"]["length_unit"] == "px"
    assert "in pixels" in results[0]["warnings"][0]
    assert extract_features("picture-72.jpg", "outline.png") == extract_features("picture-300.jpg", "outline.tif")


def test_dicom_ultrasound_is_measured_in_millimetres_but_by_a_pixel_model_in_pixels(hospital, answer):
    picture, scan = (["--image", image, "--mask", "outline.png"] for image in ("picture-72.png", "ultrasound"))
    in_pixels, in_mm = (answer("extract", *case) for case in (picture, scan))
    assert in_mm["provenance"]["length_unit"] == "mm"
    name = "original_shape2D_Perimeter"
    assert in_mm["features"][name] == pytest.approx(0.2 * in_pixels["features"][name])
    prediction = answer("predict", "--model", "pixels.ramodel", *scan)
    assert prediction == answer("predict", "--model", "pixels.ramodel", *picture)
    assert [(c["value"], c["unit"]) for c in prediction["contributions"] if c["feature"] == name] == [
        (in_pixels["features"][name], "px")
    ]


def test_what_slicer_saves_of_a_picture_and_its_mask_pairs_by_pixel(hospital, answer, save):
    image, mask = (sitk.JoinSeries([sitk.ReadImage(name)]) for name in ("picture-300.tif", "outline.tif"))
    assert image.GetSpacing() != mask.GetSpacing()
    predict = ["predict", "--model", "pixels.ramodel"]
    expected = answer(*predict, "--image", "picture-72.png", "--mask", "outline.png")
    for source in ("picture-72.png", save(image, "image.nrrd")):
        assert answer(*predict, "--image", source, "--mask", save(mask, "mask.nrrd")) == expected


@pytest.mark.parametrize(
    ("inside", "outside"), [((255, 0, 0, 255), (0, 0, 0, 255)), ((0, 0, 1, 255), (255, 255, 255, 0))]
)
def test_a_mask_painted_in_colour(hospital, tmp_path, inside, outside):
    colors = np.where(np.asarray(Image.open("outline.png"))[..., None], inside, outside).astype(np.uint8)
    Image.fromarray(colors).save(tmp_path / "painted.png")
    assert extract_features("picture-72.png", tmp_path / "painted.png") == extract_features(
        "picture-72.png", "outline.png"
    )


def test_pictures_that_do_not_fit_are_refused(hospital, refused, tmp_path):
    Image.open("outline.png").resize((60, 45), Image.NEAREST).save(tmp_path / "half.png")
    message = refused("extract", "--image", "picture-72.png", "--mask", tmp_path / "half.png")
    assert "mask is 60 x 45 pixels and the image is 120 x 90" in message
    assert "for 2D pictures" in refused(
        "predict", "--model", "pixels.ramodel", "--image", "ct.nrrd", "--mask", "nodule.nrrd"
    )
    model = write_model(
        tmp_path / "mm.ramodel", {"inputs": {"image": {"lengths": "mm"}}}, {"original_shape2D_Perimeter": (1, 1)}
    )
    assert "sizes in mm are needed" in refused(
        "predict", "--model", model, "--image", "picture-72.png", "--mask", "outline.png"
    )
