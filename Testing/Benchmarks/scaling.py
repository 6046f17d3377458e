"""How time and memory grow with the ROI: the liver with wavelets, on one thread."""

import json
import tempfile
from pathlib import Path

from features import measure, write_cases
from workloads import LIVER, WAVELETS, organ

print("| ROI voxels | Time | Per million voxels | Peak memory |\n|---|---|---|---|")
for voxels in (700_000, 2_100_000, 7_000_000):
    with tempfile.TemporaryDirectory() as name:
        write_cases([organ(LIVER, voxels)], Path(name))
        Path(name, "job.json").write_text(json.dumps({"params": {"imageType": WAVELETS}}))
        result = measure("ours", name)
    print(
        f"| {voxels:,} | {result['seconds']:.2f} s | {result['seconds'] / voxels * 1e6:.2f} s "
        f"| {result['megabytes']:,.0f} MB |"
    )
