"""Transformed, overlapping and imported outlines."""

import numpy as np
import slicer
import vtk

from driver import add_segmentation, add_transform
from expectations import LARGE_CENTRE, MODEL, assert_stale
from RadiomicsAssistLib.images.volume import Volume


def check_a_transform_shared_by_image_and_outline_changes_nothing(driver):
    driver.load_phantom()
    expected = driver.probability(driver.large)
    transform = add_transform(degrees=25, shift=(40, -30, 70))
    for node in (driver.image, driver.segmentation):
        node.SetAndObserveTransformNodeID(transform.GetID())
    assert driver.analysis(driver.large).state.name == "CURRENT"
    assert driver.probability(driver.large) == expected
    moved = transform.GetTransformToParent().TransformPoint(LARGE_CENTRE)
    assert abs(slicer.app.layoutManager().sliceWidget("Red").mrmlSliceNode().GetSliceOffset() - moved[2]) < 5
    assert len(driver.labels()) == 1
    driver.image.HardenTransform()
    assert driver.probability(driver.large) == expected


def check_a_transform_on_the_outline_alone_moves_it_over_the_image(driver):
    driver.load_phantom()
    image, labels = driver.phantom
    unmoved = driver.probability(driver.large)
    driver.segmentation.SetAndObserveTransformNodeID(add_transform(shift=(-4.5, 0, 3)).GetID())
    assert_stale(driver, driver.large, "outline")
    transformed = driver.probability(driver.large)
    driver.choose(
        driver.image, add_segmentation(Volume(np.roll(labels.voxels, (2, 5), (0, 2)), image.grid), driver.image)
    )
    assert driver.probability(driver.segmentation.GetSegmentation().GetNthSegmentID(0)) == transformed != unmoved


def check_rotated_and_warped_outlines_land_where_slicer_puts_them(driver):
    driver.load_phantom()
    corners = [(x, y, z) for x in (-150, 150) for y in (-150, 150) for z in (-90, 90)]
    source, target = vtk.vtkPoints(), vtk.vtkPoints()
    for point, moved in [*zip(corners, corners, strict=True), (LARGE_CENTRE, (64.2, 5.1, 3))]:
        source.InsertNextPoint(point)
        target.InsertNextPoint(moved)
    spline = vtk.vtkThinPlateSplineTransform()
    spline.SetBasisToR()
    spline.SetSourceLandmarks(source)
    spline.SetTargetLandmarks(target)
    warp = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLTransformNode")
    warp.SetAndObserveTransformToParent(spline)
    for transform in (add_transform(degrees=4, shift=(0.2, 0.3, 0.4)), warp):
        driver.segmentation.SetAndObserveTransformNodeID(transform.GetID())
        mean = {c.feature: c.value for c in driver.analyze(driver.large).prediction.contributions}
        voxels = slicer.util.arrayFromSegmentBinaryLabelmap(driver.segmentation, driver.large, driver.image)
        transformed, plain = driver.segmentation, add_segmentation(Volume(voxels, driver.phantom[0].grid), driver.image)
        driver.choose(driver.image, plain)
        expected = driver.analyze(plain.GetSegmentation().GetNthSegmentID(0)).prediction
        for name in ("original_firstorder_Mean", "original_shape_MeshVolume"):
            value = next(c.value for c in expected.contributions if c.feature == name)
            assert abs(mean[name] / value - 1) < 0.005, (name, mean[name], value)
        driver.choose(driver.image, transformed)


def check_overlapping_segments_each_keep_their_voxels(driver):
    driver.load_phantom()
    alone = driver.probability(driver.large)
    driver.press(driver.ui.newLesionButton)
    driver.paint(np.add(LARGE_CENTRE, (5, 0, 0)), diameter=14)
    overlapping = driver.editor.currentSegmentID()
    assert driver.segmentation.GetSegmentation().GetNumberOfLayers() == 2
    assert driver.analysis(driver.large).state.name == "CURRENT"
    assert driver.probability(driver.large) == alone
    image, mask = driver.scratch / "image.nrrd", driver.scratch / "overlap.seg.nrrd"
    assert slicer.util.exportNode(driver.image, str(image))
    assert slicer.util.exportNode(driver.segmentation, str(mask))
    expected = driver.command_line("predict", "--model", MODEL, "--image", image, "--mask", mask, "--roi", "Lesion 3")
    assert driver.probability(overlapping) == expected["probabilities"]["malignant"] != alone


def check_an_imported_surface_is_analysed(driver):
    driver.load_phantom()
    sphere = vtk.vtkSphereSource(center=LARGE_CENTRE, radius=9, theta_resolution=40, phi_resolution=40)
    sphere.Update()
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    node.CreateDefaultDisplayNodes()
    node.SetSourceRepresentationToClosedSurface()
    segment_id = node.AddSegmentFromClosedSurfaceRepresentation(sphere.GetOutput(), "Surface")
    driver.choose(driver.image, node)
    values = {c.feature: c.value for c in driver.analyze(segment_id).prediction.contributions}
    assert abs(values["original_shape_MeshVolume"] / (4 / 3 * np.pi * 9**3) - 1) < 0.05
