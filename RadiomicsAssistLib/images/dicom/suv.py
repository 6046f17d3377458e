"""What turns a PET's rescaled values into body-weight SUV, in g/ml."""

import math
import re
from datetime import date, datetime, timedelta
from typing import Any, NoReturn

import numpy as np
from pydicom.valuerep import DA, DT, TM

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.dicom.body_size import suv_normalizer
from RadiomicsAssistLib.images.dicom.frames import Frame
from RadiomicsAssistLib.images.volume import Array

# A private attribute's group, the creator of its block, and its place in that block.
Private = tuple[int, str, int]
_PHILIPS_TO_SUV, _PHILIPS_TO_BQ_PER_ML = ((0x7053, "Philips PET Private Group", place) for place in (0x00, 0x09))
# Where makers record the moment to which they corrected for decay.
_PRIVATE_REFERENCE_TIMES = {"GE": (0x0009, "GEMS_PETD_01", 0x0D), "SIEMENS": (0x0071, "SIEMENS MED PT", 0x22)}
_HOUR, _DAY = 3600, 86400
# A tracer with a shorter half-life is imaged within a day of its injection.
_SAME_DAY_HALF_LIFE = 3 * _HOUR


def suv_factors(frames: list[Frame]) -> Array:
    """One for each frame."""
    first = frames[0]
    # Enhanced PET has an attribute of its own for each correction.
    if "ATTN" not in (first.get("CorrectedImage") or ["ATTN"]) or first.get("AttenuationCorrected") == "NO":
        _refuse("it is not corrected for attenuation")
    units = first.get("Units") or _needed(first.get("RescaleType"), "the unit of its values", "Units")
    if units in ("GML", "CM2ML"):
        kind = "BSA" if units == "CM2ML" else first.get("SUVType") or "BW"
        return np.full(len(frames), 1.0 if kind == "BW" else _to_body_weight(first, kind))
    scales = np.ones(len(frames))
    if units == "CNTS" and "PHILIPS" in _maker(first):
        if (to_suv := _private_numbers(frames, _PHILIPS_TO_SUV)).all():
            return to_suv
        scales = _private_numbers(frames, _PHILIPS_TO_BQ_PER_ML)
    elif units != "BQML":
        scales *= 0
    if not scales.all():
        _refuse(f"its values are in {units}, with no calibration to activity")
    return np.asarray(scales * 1000 * _weight(first) / _decayed_doses(frames))


def _refuse(cause: str) -> NoReturn:
    raise Refusal(
        f"The PET cannot be converted to SUV: {cause}. Export it again with complete tags, or give a file that is "
        "already in SUV. To extract features of the values as they are, add --unit stored."
    )


def _needed(value: Any, words: str, keyword: str) -> Any:
    return value or _refuse(f"{words} ({keyword}) is missing")


def _maker(frame: Frame) -> str:
    return str(frame.get("Manufacturer")).upper()


def _private(frame: Frame, attribute: Private) -> str:
    """It is in the block that its creator has reserved. Where anonymising has left no creator, that is the first."""
    group, creator, place = attribute
    blocks = {
        str(element.value).strip().upper(): element.tag.element
        for element in frame.file[group << 16 | 0x10 : group << 16 | 0x100]
        if element.value
    }
    block = blocks.get(creator.upper(), None if 0x10 in blocks.values() else 0x10)
    value = (block and frame.get(group << 16 | block << 8 | place)) or ""
    # Without its maker's dictionary entry, it is read as bytes.
    return (value.decode("ascii") if isinstance(value, bytes) else str(value)).strip(" \0")


def _private_numbers(frames: list[Frame], attribute: Private) -> Array:
    return np.array([float(_private(frame, attribute) or 0) for frame in frames])


def _weight(frame: Frame) -> float:
    """In kilograms. Some consoles store grams."""
    stated = float(_needed(frame.get("PatientWeight"), "the patient's weight", "PatientWeight"))
    weight = stated / 1000 if stated >= 1000 else stated
    return weight if 0 < weight < 450 else _refuse(f"a weight (PatientWeight) of {stated:g} kg is implausible")


def _to_body_weight(frame: Frame, kind: str) -> float:
    weight, height = _weight(frame), float(_needed(frame.get("PatientSize"), "the patient's height", "PatientSize"))
    sex = "O" if kind == "BSA" else _needed(frame.get("PatientSex"), "the patient's sex", "PatientSex")
    normalizer = suv_normalizer(kind, weight, height * 100 if height < 3 else height, sex)
    return 1000 * weight / normalizer if normalizer > 0 else _refuse(f"its kind of SUV, {kind}, cannot be undone")


def _decayed_doses(frames: list[Frame]) -> Array:
    """In becquerels, at the moment that each frame's values refer to."""
    first = frames[0]
    tracer = (first.get("RadiopharmaceuticalInformationSequence") or [{}])[0]
    dose = float(_needed(tracer.get("RadionuclideTotalDose"), "the injected dose", "RadionuclideTotalDose"))
    # The standard asks for Bq in some files and MBq in others. Below 25 it could as well be millicuries.
    if 25 <= dose < 1e4:
        dose *= 1e6
    if not 1e5 <= dose < 1e11:
        _refuse(f"an injected dose (RadionuclideTotalDose) of {dose:g} is implausible in Bq and in MBq")
    enhanced_reference = first.get("DecayCorrectionDateTime")
    correction = "START" if enhanced_reference else first.get("DecayCorrection")
    if correction == "ADMIN":
        return np.array([dose])
    half_life = float(_needed(tracer.get("RadionuclideHalfLife"), "the half-life", "RadionuclideHalfLife"))
    if correction == "NONE":
        moments = [_acquired(frame) + _time_to_mean_activity(frame, half_life) for frame in frames]
    else:
        _needed(correction == "START", "the kind of decay correction", "DecayCorrection")
        moments = [_local(enhanced_reference, first) if enhanced_reference else _scan_start(frames, half_life)]
    return np.array(
        [dose * 0.5 ** (_since_injection(first, tracer, moment, half_life) / half_life) for moment in moments]
    )


def _local(text: Any, frame: Frame) -> datetime:
    """In the zone of the file's other times. The standard lets a value end after any part, even its date."""
    if not re.match(r"\d{12}", str(text)):
        _refuse(f"the moment '{text}' lacks its time of day")
    stated = DT(str(text))
    moment = datetime.combine(stated.date(), stated.timetz())
    if moment.tzinfo and (zone := frame.get("TimezoneOffsetFromUTC")):
        moment = moment.astimezone(datetime.strptime(zone, "%z").tzinfo)
    return moment.replace(tzinfo=None)


def _moment(day: Any, time: Any) -> datetime:
    return datetime.combine(DA(str(day)) if day else date(1900, 1, 1), TM(str(time).replace(":", "")))


def _acquired(frame: Frame) -> datetime:
    time = _needed(frame.get("AcquisitionTime"), "the time of the scan", "AcquisitionTime")
    return _moment(frame.get("AcquisitionDate") or frame.get("SeriesDate"), time)


def _time_to_mean_activity(frame: Frame, half_life: float) -> timedelta:
    rate = math.log(2) / half_life
    duration = float(_needed(frame.get("ActualFrameDuration"), "the frame's duration", "ActualFrameDuration")) / 1000
    return timedelta(seconds=math.log(rate * duration / -math.expm1(-rate * duration)) / rate)


def _scan_start(frames: list[Frame], half_life: float) -> datetime:
    first, maker = frames[0], _maker(frames[0])
    for name, attribute in _PRIVATE_REFERENCE_TIMES.items():
        if maker.startswith(name) and (recorded := _private(first, attribute)):
            return _local(recorded, first)
    beds = {(frame.get("AcquisitionDate"), frame.get("AcquisitionTime")): frame for frame in frames}
    earliest = min((frame for (_, time), frame in beds.items() if time), key=_acquired, default=None)
    if series_time := first.get("SeriesTime"):
        started = _moment(first.get("SeriesDate") or first.get("AcquisitionDate"), series_time)
        # Only just before the first bed: later reconstructions and de-identification overwrite it.
        if earliest is None or timedelta(0) <= _acquired(earliest) - started < timedelta(hours=3):
            return started
    earliest = earliest or first
    acquired, offset = _acquired(earliest), earliest.get("FrameReferenceTime")
    _needed(offset is not None, "the start of the scan", "SeriesTime or FrameReferenceTime")
    # GE counts to the frame's start, the others to its mean activity.
    within_frame = timedelta(0) if maker.startswith("GE") else _time_to_mean_activity(earliest, half_life)
    return acquired + within_frame - timedelta(milliseconds=float(offset))


def _since_injection(frame: Frame, tracer: Any, moment: datetime, half_life: float) -> float:
    stamp, time = tracer.get("RadiopharmaceuticalStartDateTime"), tracer.get("RadiopharmaceuticalStartTime")
    if half_life < _SAME_DAY_HALF_LIFE:
        # Times of day alone, since de-identification often shifts some dates and not others.
        _needed(time or stamp, "the time of injection", "RadiopharmaceuticalStartTime")
        injected = _moment(None, time) if time else _local(stamp, frame)
        elapsed = ((moment - injected).total_seconds() + _DAY / 2) % _DAY - _DAY / 2
    else:
        injected = _local(_needed(stamp, "the date of injection", "RadiopharmaceuticalStartDateTime"), frame)
        elapsed = (moment - injected).total_seconds()
    # A dynamic scan starts a little before the injection.
    if not -600 <= elapsed <= 10 * half_life:
        _refuse(f"the injection at {injected:%H:%M} is {elapsed / _HOUR:.1f} hours before the scan at {moment:%H:%M}")
    return elapsed
