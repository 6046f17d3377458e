import pytest
import SimpleITK as sitk

from RadiomicsAssistLib.cli.main import main
from RadiomicsAssistLib.images.itk import to_itk
from RadiomicsAssistLib.images.phantom import LARGE_NODULE, chest_phantom
from RadiomicsAssistLib.models.model import load_model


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
