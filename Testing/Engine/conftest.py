import json
import tarfile
from functools import cache

import pytest
import SimpleITK as sitk

from hospital import write_all
from RadiomicsAssistLib.cli.main import main
from RadiomicsAssistLib.images.itk import to_itk
from RadiomicsAssistLib.images.phantom import LARGE_NODULE, chest_phantom
from RadiomicsAssistLib.models.model import load_model
from reference import data
from studies import FakeClock, new_study, write_cohort


@pytest.fixture(scope="session")
def lung_model():
    return load_model("lung-nodule-ct")


@pytest.fixture(scope="session")
def phantom():
    return chest_phantom()


@pytest.fixture
def nodule(phantom):
    """The phantom's large nodule with its surroundings, as SimpleITK images."""
    image, labels = phantom
    box = labels.where(LARGE_NODULE).box.grown(4)
    return to_itk(image.cropped(box).detached()), to_itk(labels.cropped(box).detached())


@pytest.fixture
def save(tmp_path):
    def write(image, name):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        sitk.WriteImage(image, tmp_path / name)
        return tmp_path / name

    return write


@pytest.fixture
def cli(capfd):
    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capfd.readouterr()

    return run


@pytest.fixture
def answer(cli):
    """The JSON of a command that succeeds."""

    def run(*arguments):
        status, out, err = cli(*arguments, "--json")
        assert status == 0, err
        return json.loads(out)

    return run


@pytest.fixture
def refused(cli):
    """The message of a command that gives no result."""

    def run(*arguments):
        status, out, err = cli(*arguments, "--json")
        assert (status, out) == (1, "")
        assert "Traceback" not in err
        return err

    return run


@pytest.fixture(scope="session")
def _hospital_folder(tmp_path_factory):
    return write_all(tmp_path_factory.mktemp("hospital") / "Hôpital Nord")


@pytest.fixture
def hospital(_hospital_folder, monkeypatch):
    """The synthetic patient's folder, as the working directory."""
    monkeypatch.chdir(_hospital_folder)
    return _hospital_folder


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    @cache
    def unpack(*parts):
        with tarfile.open(data(*parts)) as archive:
            archive.extractall(folder := tmp_path_factory.mktemp(parts[0]), filter="data")
        return folder

    return unpack


@pytest.fixture(scope="session")
def cohort(tmp_path_factory):
    return write_cohort(tmp_path_factory.mktemp("cohort"))


@pytest.fixture
def fake():
    return FakeClock()


@pytest.fixture
def study(cohort, tmp_path, fake):
    return new_study(cohort, tmp_path / "study", fake.clock)
