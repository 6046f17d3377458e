"""Files that use rarer parts of their standards, or that try more than a file should."""

import html
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import highdicom
import numpy as np
import onnx
import pytest
from onnx import helper
from pydicom import uid
from pydicom.sr.codedict import codes

import dicom_files as dicom
from hospital import write_model
from RadiomicsAssistLib import Refusal
from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.files import files_in
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.images.scan import Scan
from RadiomicsAssistLib.models import graph_checks
from RadiomicsAssistLib.models.archive import read_archive, write_archive
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.models.prediction import predict
from RadiomicsAssistLib.study.journal import Journal
from RadiomicsAssistLib.tables.reading import ID_COLUMNS, read_table
from RadiomicsAssistLib.tables.writing import write_table
from RadiomicsAssistLib.training import card
from RadiomicsAssistLib.worker.protocol import encode
from test_suv import suv_of

WEIGHTS = {"original_firstorder_Mean": (0, 0.01)}


def external(tensor):
    Path("other.bin").write_bytes(tensor.raw_data)
    onnx.external_data_helper.set_external_data(tensor, "other.bin")
    tensor.ClearField("raw_data")
    return tensor


def as_constant(graph):
    tensor = external(graph.initializer.pop(0))
    graph.node.insert(0, helper.make_node("Constant", [], [tensor.name], value=tensor))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda graph: external(graph.initializer[0]), "refers to another file"),
        (as_constant, "refers to another file"),
        (lambda graph: setattr(graph.node[0], "domain", "com.microsoft"), "outside the ONNX standard"),
        (lambda graph: graph.node.append(helper.make_node("Loop", [], [], body=onnx.GraphProto())), "has loops"),
        (lambda graph: graph.sparse_initializer.add(dims=[2**40]), "sparse"),
    ],
)
def test_a_member_may_only_compute_with_what_it_holds(change, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content = read_archive(path := write_model(tmp_path / "a.ramodel", {"inputs": {"image": {}}}, WEIGHTS))
    change((member := onnx.load_from_string(content.graphs["only"])).graph)
    content.graphs["only"] = member.SerializeToString()
    write_archive(path, content)
    with pytest.raises(Refusal, match=cause):
        load_model(path)


def test_the_fields_that_are_checked_have_onnxs_numbers():
    for message, fields in graph_checks._MESSAGES.items():
        real = getattr(onnx, f"{message}Proto").DESCRIPTOR.fields_by_name
        assert {name: real[name].number for name in fields} == {name: field[0] for name, field in fields.items()}


@pytest.mark.parametrize("named", ["/home/someone/bones", "../bones", r"\\server\share\bones", "~/bones/"])
def test_a_model_names_its_segmenter_without_a_path(named, tmp_path):
    path = write_model(tmp_path / "a.ramodel", {"inputs": {"image": {}}, "outline": {"segmenter": named}}, WEIGHTS)
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(other := tmp_path / "b.ramodel", "w") as target:
        assert b'"segmenter": "bones"' in source.read("model.json")
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"bones", named.replace("\\", "\\\\").encode()))
    assert read_archive(other).manifest["intake"]["outline"]["segmenter"] == "bones"
    (tmp_path / "bones").mkdir()
    assert load_model(other).intake.outline.segmenter == str(tmp_path / "bones")


@pytest.mark.parametrize("high", [2000, 3000])
def test_one_image_for_two_inputs_is_refused_if_they_differed_in_training(high, tmp_path):
    weights = {f"{name}_original_firstorder_Mean": (0, 0.01) for name in ("T1", "T2")}
    content = read_archive(path := write_model(tmp_path / "a.ramodel", {"inputs": {"T1": {}, "T2": {}}}, weights))
    span = {"low": 0, "high": 2000, "below": 1, "above": 1}
    content.manifest["domain"] = {"traits": {"T1": {"bright": span}, "T2": {"bright": span | {"high": high}}}}
    write_archive(path, content)
    image = dicom.random_volume(0)
    case = Case(dict.fromkeys(["T1", "T2"], Scan(image)), {"T1": type(image)(image.voxels > 0, image.grid)})
    if high == 2000:
        assert predict(load_model(path), case, explained=False).warnings == ["T2: It is the same image as T1."]
    else:
        with pytest.raises(Refusal, match="T1 and T2 are the same image"):
            predict(load_model(path), case)


def test_a_modality_lookup_table_is_applied(tmp_path):
    volume = dicom.random_volume(0)
    table = dicom.item(LUTDescriptor=[2000, 0, 16], ModalityLUTType="US")
    table.add_new("LUTData", "US", list(range(0, 6000, 3)))
    for file in (files := dicom.slices_of(volume, intercept=-1000, ModalityLUTSequence=[table])):
        del file.RescaleSlope, file.RescaleIntercept
    assert np.array_equal(read_image(dicom.write(files, tmp_path)).voxels, 3 * (volume.voxels + 1000))


def test_a_private_functional_group_does_not_override_the_standard_ones(tmp_path):
    files = dicom.slices_of(volume := dicom.random_volume(0))
    file = highdicom.legacy.LegacyConvertedEnhancedCTImage(files, uid.generate_uid(), 1, uid.generate_uid(), 1)
    for groups in file.PerFrameFunctionalGroupsSequence:
        groups.private_block(0x2005, "MAKER", create=True).add_new(0x0F, "SQ", [dicom.item(RescaleSlope=7)])
    assert np.array_equal(read_image(dicom.write([file], tmp_path)).voxels, volume.voxels)


def test_a_label_map_with_a_palette_gives_its_labels(tmp_path):
    files = dicom.slices_of(volume := dicom.random_volume(0))
    labels = (volume.voxels > 900).astype(np.uint8)
    palette = highdicom.PaletteColorLUTTransformation.from_colors(
        ["black", "red"], palette_color_lut_uid=uid.generate_uid()
    )
    segment = highdicom.seg.SegmentDescription(1, "GTV", codes.SCT.Tissue, codes.SCT.Tissue, "MANUAL")
    identity = [uid.generate_uid(), 1, uid.generate_uid(), 1, *"abcd"]
    file = highdicom.seg.Segmentation(
        files, labels, "LABELMAP", [segment], *identity, palette_color_lut_transformation=palette
    )
    assert read_roi(dicom.write([file], tmp_path)).voxels.sum() == labels.sum()


def test_an_injection_in_another_time_zone_is_converted(tmp_path):
    tracer = {"RadiopharmaceuticalStartTime": None, "RadiopharmaceuticalStartDateTime": "20200101090000+0000"}
    assert suv_of(tmp_path, tracer=tracer, TimezoneOffsetFromUTC="+0100") == pytest.approx(1)


def test_a_date_is_not_taken_for_midnight_nor_uncorrected_enhanced_pet_for_suv(tmp_path):
    with pytest.raises(Refusal, match="lacks its time of day"):
        suv_of(tmp_path, tracer={"RadiopharmaceuticalStartTime": None, "RadiopharmaceuticalStartDateTime": "20200101"})
    with pytest.raises(Refusal, match="not corrected for attenuation"):
        suv_of(tmp_path, CorrectedImage=None, AttenuationCorrected="NO")


def test_a_private_time_is_read_from_its_creators_block(tmp_path):
    volume = dicom.random_volume(0)
    files = dicom.slices_of(volume, "PT", **dicom.pet_tags(Manufacturer="GE MEDICAL SYSTEMS", SeriesTime="110000"))
    for file in files:
        file.private_block(0x0009, "ANOTHER", create=True).add_new(0x0D, "DT", "20200101103000")
        file.private_block(0x0009, "GEMS_PETD_01", create=True).add_new(0x0D, "DT", "20200101115000")
    assert read_image(dicom.write(files, tmp_path)).voxels == pytest.approx(volume.voxels / dicom.BQ_PER_SUV)


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_links_that_lead_in_a_circle_are_followed_once(tmp_path):
    for name in "ab":
        (tmp_path / name).symlink_to(tmp_path)
    (tmp_path / "file").touch()
    assert files_in(tmp_path) == [tmp_path / "file"]


@pytest.mark.parametrize(
    "script",
    [
        "DROP TRIGGER no_update; UPDATE entries SET text = CAST(x'ff' AS TEXT)",
        "ALTER TABLE entries RENAME TO other; CREATE VIEW entries AS SELECT * FROM other",
    ],
)
def test_a_journal_with_broken_text_or_a_query_of_its_own_is_refused(script, tmp_path):
    Journal.create(path := tmp_path / "a.sqlite", [(0, "note", {})])
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    with pytest.raises(Refusal, match="is damaged"):
        Journal.open(path)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_names_come_back_from_our_own_tables_as_they_were(name, tmp_path):
    names = ["=1+1", "-5", '@"a", <b>', "'t Hart"]
    write_table(tmp_path / name, [{"case_id": case, "+ve": 1} for case in names])
    table = read_table(tmp_path / name, ID_COLUMNS)
    assert (table.cells("case_id"), table.columns) == (names, ["case_id", "+ve"])


def test_names_stay_text_in_a_card():
    name = "<b>a|b</b> *[x](y)* _z_ &lt;"
    assert html.unescape(written := card._text(name)) == name
    assert not set(written) & set("<>|*[]_")
    assert card._text("CA_125 (U/ml)") == "CA_125 (U/ml)"


def test_a_wide_table_with_semicolons_is_read(tmp_path):
    titles = [f"PET_wavelet-LLH_glszm_LargeAreaHighGrayLevelEmphasis{number}" for number in range(3000)]
    (path := tmp_path / "a.csv").write_text(";".join(["case_id", *titles]) + "\na" + ";1" * 3000)
    assert len(read_table(path, ID_COLUMNS).columns) == 3001


def test_the_workers_log_tells_where_it_failed_and_not_on_what():
    script = """
import os
from RadiomicsAssistLib.worker.server import serve
def fails(report, name):
    os.write(2, name.encode())
    try: open(name)
    except OSError: int(name)
serve({"fails": fails})
"""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], cwd=Path(__file__).parents[2], **pipes) as worker:
        worker.stdin.writelines(encode({"id": 1, "operation": "fails", "arguments": {"name": "Synthetic^Phantom"}}))
        worker.stdin.flush()
        assert b"Phantom" in worker.stdout.readline()
        log = worker.communicate()[1].decode()
    assert "Phantom" not in log
    assert all(part in log for part in ("in fails", "ValueError", "FileNotFoundError"))
