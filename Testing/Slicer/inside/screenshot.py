"""The README's picture: both nodules of the phantom, analysed in the real panel. `screenshot.py OUT.png [W H]`."""

import sys
from pathlib import Path

import slicer


def main(path, width=1600, height=950):
    sys.path.insert(0, str(Path(__file__).parent))
    from driver import Driver, settle

    slicer.util.mainWindow().resize(int(width), int(height))
    slicer.util.setDataProbeVisible(False)
    slicer.util.setApplicationLogoVisible(False)
    driver = Driver(Path(path).parent)
    settle(1)
    driver.load_phantom()
    driver.segmentation.GetDisplayNode().SetOpacity2DFill(0)
    driver.analyze(driver.small)
    driver.analyze(driver.large)
    driver.screenshot(path)


main(*(argument for argument in sys.argv[1:] if argument != "--"))
