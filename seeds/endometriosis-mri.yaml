# Deep infiltrating endometriosis on pelvic MRI: no outline, clinical values, and a vote of the three best classifiers.
# The study does not print its grids, so these are ours.
inputs:
  T1: &whole_sequence
    modality: MR
    region: whole
    params:
      preprocessing: {biasCorrection: true}
      setting: {normalize: true, normalizeScale: 100, binCount: 32, resampledPixelSpacing: [1, 1, 1]}
      imageType: {Original: {}, Wavelet: {}, LoG: {sigma: [1.0, 3.0]}}
      featureClass: {firstorder: , glcm: , glrlm: , glszm: , gldm: , ngtdm: }
  T2: *whole_sequence
  DWI: *whole_sequence
validation: {test_fraction: 0.3, folds: 5}
steps:
  - variance
  - icc: {minimum: 0.75}
  - scale
  - spearman: {maximum: 0.9}
  - significance
  - lasso
  - class-weights
classifiers:
  logistic: {C: [0.1, 1]}
  svm: {C: [0.3, 3]}
  random-forest: {max_depth: [3, 8]}
  xgboost: {n_estimators: 300, learning_rate: 0.05, max_depth: [2, 4], early_stopping_rounds: 20}
  catboost: {iterations: 300, learning_rate: 0.05, depth: [3, 5], early_stopping_rounds: 20}
combine: vote
vote_size: 3
