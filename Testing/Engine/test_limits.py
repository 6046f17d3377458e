"""What is too large is refused from what its header states, with little memory to spare."""

import gzip
import struct
import sys
import zipfile
import zlib
from contextlib import contextmanager

import nibabel
import numpy as np
import openpyxl
import psutil
import pytest

import dicom_files as dicom
from RadiomicsAssistLib import Refusal
from RadiomicsAssistLib.images.reading import read_scan
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.models.archive import read_archive
from RadiomicsAssistLib.tables.reading import ID_COLUMNS, read_table

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")


@contextmanager
def refused_under_cap(cause, spare=2**27):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + spare, limits[1]))
    try:
        with pytest.raises(Refusal, match=cause):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


def nifti_header():
    header = nibabel.Nifti1Header()
    header.set_data_shape((2000, 2000, 2000))
    return header.binaryblock + bytes(100)


def png_header():
    parts = [b"IHDR" + struct.pack(">IIBBBBB", 20_000, 20_000, 8, 0, 0, 0, 0), b"IDAT"]
    chunks = (struct.pack(">I", len(part) - 4) + part + struct.pack(">I", zlib.crc32(part)) for part in parts)
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


HEADERS = {
    "a.nrrd": b"NRRD0004\ntype: uchar\ndimension: 3\nsizes: 2000 2000 2000\nencoding: gzip\n\n",
    "a.mha": b"NDims = 3\nDimSize = 2000 2000 2000\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n",
    "a.nii.gz": gzip.compress(nifti_header()),
    "a.png": png_header(),
}


@pytest.mark.parametrize("name", HEADERS)
def test_an_image_or_a_mask_with_too_many_voxels(name, tmp_path):
    (path := tmp_path / name).write_bytes(HEADERS[name])
    for read in (read_scan, read_roi):
        with refused_under_cap("above the limit of (4,000,000,000|178,956,970)"):
            read(path)


def test_an_image_within_the_limit_that_the_free_memory_cannot_hold(tmp_path, monkeypatch):
    (path := tmp_path / "a.nrrd").write_bytes(HEADERS["a.nrrd"].replace(b"2000", b"1000"))
    memory = psutil.virtual_memory()._replace(available=1e9)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    with refused_under_cap(r"needs about 2\.0 GB"):
        read_scan(path)


@pytest.mark.parametrize("claim", [{"Rows": 60_000, "Columns": 60_000}, {"NumberOfFrames": 2**31 - 1}])
def test_dicom_that_claims_too_much(claim, tmp_path):
    for file in (files := dicom.slices_of(dicom.random_volume(0))):
        file.update(claim)
    dicom.write(files, tmp_path)
    with refused_under_cap("above the limit"):
        read_scan(tmp_path)


@pytest.mark.parametrize("far", [(3e8, 0, 0), (0, 1e6, 1e6)])
def test_a_contour_far_from_the_others(far, tmp_path):
    volume = dicom.random_volume(0)
    scan = read_scan(dicom.write(files := dicom.slices_of(volume), tmp_path))
    triangle = np.array([[1, 2, 2], [1, 2, 4], [1, 4, 2]])
    contours = [volume.grid.points(triangle * 2), volume.grid.points(triangle + far)]
    dicom.write([dicom.structure_set({"GTV": contours}, files[0])], tmp_path / "mask")
    with refused_under_cap("above the limit"):
        read_roi(tmp_path / "mask", None, scan)


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"a\n" * 2**20, 1) * 1000,
        gzip.compress(b"1," * 2**20, 1) * 1000,
        gzip.compress(",".join(["case_id", *map(str, range(2000))]).encode() + b"\na" * 30_000),
    ],
    ids=["rows", "cells", "short rows under a wide header"],
)
def test_a_table_that_unpacks_too_far(content, tmp_path):
    (path := tmp_path / "a.csv.gz").write_bytes(content)
    with refused_under_cap("above the limit of 1,048,576 rows"):
        read_table(path, ID_COLUMNS)


def test_a_table_file_that_is_too_long(tmp_path):
    with (path := tmp_path / "a.csv").open("wb") as file:
        file.truncate(2**30 + 1)
    with refused_under_cap("1 GiB"):
        read_table(path, ID_COLUMNS)


def test_a_stray_cell_that_makes_a_workbook_billions_of_cells(tmp_path):
    book = openpyxl.Workbook()
    for _ in range(4000):
        book.active.append(["a"])
    book.active["XFD100000"] = "stray"
    book.save(path := tmp_path / "a.xlsx")
    with refused_under_cap("stray cells"):
        read_table(path, ID_COLUMNS)


def claiming(path, size):
    """The zip's directory then states this size for its last entry."""
    content = bytearray(path.read_bytes())
    struct.pack_into("<I", content, content.rindex(b"PK\x01\x02") + 24, size)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(("name", "read"), [("a.ramodel", read_archive), ("a.xlsx", lambda p: read_table(p, None))])
def test_an_archive_that_states_too_much(name, read, tmp_path):
    with zipfile.ZipFile(path := tmp_path / name, "w") as archive:
        archive.writestr("model.json", "{}")
    with refused_under_cap("1 GiB"):
        read(claiming(path, 2**31))


@pytest.mark.parametrize(
    ("compression", "size", "cause"), [(zipfile.ZIP_DEFLATED, 2**26, "CRC"), (zipfile.ZIP_BZIP2, 100, "not deflate")]
)
def test_an_archive_that_holds_more_than_it_states(compression, size, cause, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.ramodel", "w", compression, compresslevel=1) as archive:
        archive.writestr("card.md", "")
        archive.writestr("model.json", bytes(size))
    claiming(path, 10)
    with refused_under_cap(f"is damaged.*{cause}", spare=2**24):
        read_archive(path)
