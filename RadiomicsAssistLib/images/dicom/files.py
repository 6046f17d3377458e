"""Finding and parsing DICOM files."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import pydicom
from pydicom.uid import ImplicitVRLittleEndian

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import files_in
from RadiomicsAssistLib.images.dicom import is_dicom_file
from RadiomicsAssistLib.images.scan import Facts

# Larger values stay on disk until they are needed, so that listing a folder reads no pixels.
_DEFERRED_BYTES = 2**12


@contextmanager
def reading(path: object) -> Iterator[None]:
    """pydicom parses a value when it is first used, so any use of a file can find it damaged."""
    try:
        # It warns of each departure from the standard, and few real files have none.
        with warnings.catch_warnings(action="ignore"):
            yield
    except (Refusal, MemoryError):
        raise
    except Exception as error:  # noqa: BLE001 (its errors share no narrower base class)
        cause = str(error).partition("\n")[0].rstrip(".:")
        raise Refusal(
            f"The DICOM data in {path} cannot be read: it is damaged, incomplete or of an unusual kind ({cause}). "
            "Export it again."
        ) from None


def read_files(paths: Iterable[Path]) -> list[pydicom.FileDataset]:
    """The DICOM files among these files and, at any depth, in these folders."""
    datasets = []
    for path in chain.from_iterable(map(files_in, paths)):
        with reading(path):
            if not is_dicom_file(path):
                continue
            dataset = pydicom.dcmread(path, defer_size=_DEFERRED_BYTES, force=True)
            if dataset.preamble is None and "SOPClassUID" not in dataset:
                continue
            dataset.file_meta.setdefault("TransferSyntaxUID", ImplicitVRLittleEndian)
            kind = dataset.file_meta.get("MediaStorageSOPClassUID")
            # Were a cut-off slice skipped, a series could lose its end unnoticed.
            if kind and "Image Storage" in kind.name and not has_pixels(dataset):
                raise ValueError("it has no pixels")
            datasets.append(dataset)
    return datasets


def has_pixels(dataset: pydicom.Dataset) -> bool:
    return "PixelData" in dataset or "FloatPixelData" in dataset or "DoubleFloatPixelData" in dataset


def text(dataset: pydicom.Dataset, keyword: str) -> str:
    return str(dataset.get(keyword) or "").strip()


def facts_of(dataset: pydicom.Dataset) -> Facts:
    return Facts(
        modality=text(dataset, "Modality"),
        patient=text(dataset, "PatientID") or text(dataset, "PatientName"),
        frame=text(dataset, "FrameOfReferenceUID"),
        series=text(dataset, "SeriesInstanceUID"),
    )
