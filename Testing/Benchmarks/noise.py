"""Each protocol's nested estimate on pure noise of 166 x 5,064: `python noise.py TABLES [NAME...]`."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT), str(ROOT / "Testing" / "Engine")]

import numpy as np

from RadiomicsAssistLib.training.protocol import load_protocol
from RadiomicsAssistLib.training.seeds import seed_protocols
from synthetic_cohorts import build, dataset, nested_auc

for name in sys.argv[2:] or seed_protocols():
    protocol, estimates = load_protocol(name), []
    for seed in range(int(sys.argv[1])):
        data = dataset(seed, 166, 5064, signal=0)
        built = build(data, protocol.steps, protocol.classifiers, protocol.combine, protocol.vote_size, folds=3)
        estimates.append(nested_auc(data, built))
    best = max(row["inner_auc"] for row in built.result.search)
    print(
        f"{name}: mean {np.mean(estimates):.3f} of {np.round(estimates, 2)}; the last search's winner {best:.3f}",
        flush=True,
    )
