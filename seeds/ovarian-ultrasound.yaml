# Eight kinds of ovarian finding on ultrasound (MMOTU), as in the study "Radiomics from ovarian ultrasound".
# Add --cohort-column for the official split.
inputs:
  image:
    lengths: px
    params:
      setting: {binWidth: 16}
      featureClass: {shape2D: , firstorder: , glcm: , glrlm: }
validation: {folds: 5}
steps:
  - variance
  - scale
  - mutual-information: {share: 0.25}
classifiers:
  dummy:
  logistic: {max_iter: 1200, steps: [class-weights]}
  random-forest: {n_estimators: 250, min_samples_leaf: 2, class_weight: balanced_subsample}
  xgboost: {n_estimators: 120, max_depth: 3, learning_rate: 0.05, subsample: 0.85, colsample_bytree: 0.85}
seed: 42
