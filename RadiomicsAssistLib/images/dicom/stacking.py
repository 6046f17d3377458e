"""The grid that a series' slices form, if they form one."""

import numpy as np

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.images.dicom.frames import Frame
from RadiomicsAssistLib.images.volume import Array, Grid

# Positions are decimal text, which some scanners round to a tenth of a millimetre.
_ROUNDING_MM = 0.1


def axes_of(frame: Frame) -> Array:
    """The directions of a row, of a column and of the normal, as columns."""
    along_row, along_column = np.reshape((frame.layout or ())[4:], (2, 3))
    axes = np.column_stack([along_row, along_column, np.cross(along_row, along_column)])
    return np.asarray(axes / np.linalg.norm(axes, axis=0))


def slice_grid(first: Frame, slices: int, step: float) -> Grid:
    rows, columns, *spacing = (first.layout or ())[:4]
    if not all(length > 0 for length in (step, *spacing)) or not np.isfinite(axes := axes_of(first)).all():
        raise ValueError("its pixel spacing or orientation is zero")
    origin = tuple(np.asarray(first.position).tolist())
    return Grid((slices, int(rows), int(columns)), (step, *spacing), origin, tuple(axes.ravel().tolist()))


def nominal_step(frame: Frame) -> float:
    return abs(frame.number("SpacingBetweenSlices", 0)) or frame.number("SliceThickness", 0) or 1.0


def in_order(frames: list[Frame]) -> tuple[list[Frame], Array]:
    """The frames along their normal, and each one's offset from the first along the three axes."""
    offsets = np.array([frame.position for frame in frames]) @ axes_of(frames[0])
    order = np.argsort(offsets[:, 2], kind="stable")
    return [frames[place] for place in order], offsets[order] - offsets[order[0]]


def stack(frames: list[Frame]) -> tuple[list[Frame], Grid]:
    frames, offsets = in_order(frames)
    if len(frames) == 1:
        return frames, slice_grid(frames[0], 1, nominal_step(frames[0]))
    gaps, step = np.diff(offsets[:, 2]), float(offsets[-1, 2] / (len(frames) - 1))
    if (places := 1 + int((gaps > 0.01).sum())) < len(frames):
        raise Refusal(
            f"The series has {len(frames)} images at {places} position(s), so it is 4D (time points, echoes or "
            "b-values) or holds duplicates. Export one volume of it."
        )
    tolerance = max(min(_ROUNDING_MM, step / 5), step / 20)
    if np.abs(offsets[:, 2] - step * np.arange(len(frames))).max() > tolerance:
        raise Refusal(_unevenness(frames, gaps, tolerance))
    grid = slice_grid(frames[0], len(frames), step)
    if (drift := float(np.hypot(*offsets[:, :2].T).max())) > _ROUNDING_MM + min(grid.spacing[1:]) / 4:
        raise Refusal(
            f"The slices are shifted sideways by up to {drift:.1f} mm, as by a gantry tilt of "
            f"{np.degrees(np.arctan2(drift, offsets[-1, 2])):.0f} degrees. Resample the series onto a regular grid."
        )
    return frames, grid


def _unevenness(frames: list[Frame], gaps: Array, tolerance: float) -> str:
    usual = float(np.median(gaps[gaps < gaps.min() + 2 * tolerance]))
    absent = np.round(gaps / usual).astype(int) - 1
    if absent.any() and np.abs(gaps - (absent + 1) * usual).max() <= 2 * tolerance:
        heights = np.array([frame.position for frame in frames]) @ axes_of(frames[0])[:, 2]
        places = [f"between {heights[gap]:.1f} and {heights[gap + 1]:.1f} mm" for gap in np.flatnonzero(absent)]
        return (
            f"{absent.sum()} slice(s) of the series are missing, or its spacing of {usual:.4g} mm changes: "
            f"{listed(places, most=4)}. Export the whole series again."
        )
    return (
        f"The slices are unevenly spaced, from {gaps.min():.4g} to {gaps.max():.4g} mm apart. "
        "Resample the series onto a regular grid, or export an evenly spaced part of it."
    )
