"""Finding, naming and downloading segmenters. None of it needs PyTorch."""

import io
import os
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.segmentation import download as downloading
from RadiomicsAssistLib.segmentation.download import URL_VARIABLE, download
from RadiomicsAssistLib.segmentation.library import NEEDS_DEEP, downloads_folder, find_segmenter, installed_segmenters
from reference import ROOT

HIPS = "hips-and-spine-v1.2.0"
LABELS = """LabelValue,Name,\
SegmentedPropertyTypeCodeSequence.CodeMeaning,SegmentedPropertyTypeModifierCodeSequence.CodeMeaning
1,hip_left,Hip,Left
2,hip_right,Hip,Right
3,sacrum
7,vertebrae_L1,L1 vertebra,
"""
FILES = {"labels.csv": LABELS, "model.pt": bytes(range(256)) * 10_000}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    return tmp_path


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def install(folder, files=FILES):
    zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(folder)
    return folder


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            local.requests.append(self.path)
            self.send_response(local.status)
            self.send_header("Content-Length", str(len(local.body) + local.missing))
            self.end_headers()
            self.wfile.write(local.body)

    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.requests, local.status, local.body, local.missing = [], 200, zipped(FILES), 0
        monkeypatch.setenv(URL_VARIABLE, f"http://127.0.0.1:{local.server_port}/mirror/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=local.serve_forever, args=(0.01,)).start()
        yield local
        local.shutdown()


def test_the_extensions_models_are_found_after_the_bundled_one():
    folder = install(downloads_folder() / HIPS / "inner")
    (downloads_folder() / "lungs-v2.0.1").mkdir()
    assert list(installed_segmenters()) == ["lung-nodule-outline", HIPS]
    hips, nodule = find_segmenter(HIPS), find_segmenter("lung-nodule-outline")
    assert (hips.folder, hips.modality, hips.needs_prompt) == (folder, "CT", False)
    assert (nodule.modality, nodule.needs_prompt) == ("CT", True)


def test_segments_are_found_by_name_term_or_number(home):
    segmenter = find_segmenter(install(home / "mine") / "model.pt")
    assert segmenter.modality is None
    assert segmenter.labels_named(["Left hip", "HIP-RIGHT", "Sacrum", "hipleft"]) == [1, 2, 3]
    assert segmenter.labels_named(["L1 vertebra", "2"]) == [7, 2]
    for unknown in ("hip", "", "4"):
        with pytest.raises(Refusal, match="hip_left, hip_right, sacrum"):
            segmenter.labels_named([unknown])


def test_what_is_no_segmenter_is_refused(home):
    install(home / "two" / "a"), install(home / "two" / "b")
    for wanted, complaint in [
        ("hips-and-spine-v1.1.0", "--download, or press Download"),
        ("hips", "lung-nodule-outline.*hips-and-spine-v1.2.0"),
        (install(home / "half", {"labels.csv": LABELS}), "is not a segmenter"),
        (home / "two", "several segmenters"),
        (install(home / "columns", {**FILES, "labels.csv": "id,name\n1,hip"}), "LabelValue"),
        (install(home / "large", {**FILES, "labels.csv": "LabelValue,Name\n300,hip"}), "1 to 255"),
    ]:
        with pytest.raises(Refusal, match=complaint):
            find_segmenter(wanted)


@pytest.mark.parametrize("model_id", [HIPS, "hips-and-spine-v1.1.0"])
def test_a_download_reports_progress_and_happens_once(server, model_id):
    (downloads_folder() / model_id).mkdir(parents=True)
    progress = []
    segmenter = download(model_id, lambda *state: progress.append(state))
    assert (segmenter.folder / "model.pt").read_bytes() == FILES["model.pt"]
    assert len(progress) > 2
    assert progress == sorted(progress)
    assert progress[-1] == (len(server.body),) * 2
    assert download(model_id, print) == segmenter
    assert server.requests == [f"/mirror/{model_id}.zip"]


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ({"status": 404}, "Not Found"),
        ({"missing": 100}, "cut off"),
        ({"missing": 2**32}, "larger than 2 GiB"),
        ({"body": b"<html>Sign in</html>"}, "not a zip"),
        ({"body": zipped(FILES).replace(bytes(range(256)), bytes(256), 1)}, "CRC"),
        ({"body": zipped({"labels.csv": LABELS})}, "lacks model.pt"),
        ({"body": zipped({**FILES, "labels.csv": "?"})}, "list of segments"),
        *(({"body": zipped({**FILES, name: "x"})}, "leads out") for name in ("../x", "a\\..\\..\\x", "C:x")),
    ],
)
def test_a_failed_download_leaves_nothing(server, home, fault, complaint):
    vars(server).update(fault)
    with pytest.raises(Refusal, match=complaint):
        download(HIPS, lambda *_: None)
    assert set(home.rglob("*")) == {downloads_folder(), downloads_folder().parent}


def test_an_unknown_name_and_an_oversized_archive_are_refused(server, monkeypatch):
    with pytest.raises(Refusal, match="not a published segmenter"):
        download(f"../{HIPS}", print)
    assert not server.requests
    monkeypatch.setattr(downloading, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(Refusal, match="unpacks to more than"):
        download(HIPS, print)


def test_a_killed_download_is_no_model_and_is_cleared_away_later(server):
    program = f"""import os, zipfile
from RadiomicsAssistLib.segmentation.download import download
extract = zipfile.ZipFile.extractall
zipfile.ZipFile.extractall = lambda *arguments: (extract(*arguments), os._exit(9))
download("{HIPS}", print)"""
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == 9
    assert not list(downloads_folder().iterdir())
    (leftover,) = set(downloads_folder().parent.iterdir()) - {downloads_folder()}
    os.utime(leftover, (0, 0))
    assert download(HIPS, print).name == HIPS
    assert not leftover.exists()


def test_the_library_needs_no_package_and_the_runner_names_the_missing_extra():
    program = """import sys
sys.modules.update(torch=None, monai=None)
from RadiomicsAssistLib.segmentation import download, library
segmenter = library.find_segmenter("lung-nodule-outline")
assert "numpy" not in sys.modules
from RadiomicsAssistLib.segmentation.runner import segment
segment(segmenter, [])"""
    result = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert result.stderr.strip().endswith(f"Refusal: {NEEDS_DEEP}")
