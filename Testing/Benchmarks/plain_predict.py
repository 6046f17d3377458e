"""The usual script for an explained prediction, as the peer of a cold `predict`: `plain_predict.py IMAGE MASK`.

The bundled ensemble is stored as ONNX, so our loader stands in for unpickling its scikit-learn and xgboost members.
Without arguments it only imports.
"""

import sys

import numpy as np
import shap
import sklearn.ensemble  # noqa: F401
import xgboost  # noqa: F401
from radiomics.featureextractor import RadiomicsFeatureExtractor

if sys.argv[1:]:
    from RadiomicsAssistLib.models.model import load_model

    model = load_model("lung-nodule-ct")
    extractor = RadiomicsFeatureExtractor(model.intake.inputs["image"].recipe.params.model_dump(exclude_unset=True))
    extractor.addProvenance(False)
    features = extractor.execute(*sys.argv[1:])
    case = np.array([[features[name] for name in model.manifest.vote.features]], np.float32)
    shap.explainers.Permutation(model.ensemble.probabilities, model.ensemble.background)(case, silent=True)
    print(model.ensemble.probabilities(case)[0, 1])
