# Response of uterine fibroids to focused ultrasound, from T2 MRI: reproducible features, a LASSO Rad-score, and an SVM
# that also gets the clinical values. Add --centre-column and --external for a second hospital.
# The study's bin width and grid are in a supplement, so these are ours.
inputs:
  T2:
    modality: MR
    params:
      preprocessing: {biasCorrection: true, centreGridOnRoi: true}
      setting: {normalize: true, normalizeScale: 100, binCount: 32, resampledPixelSpacing: [1, 1, 1]}
      imageType: {Original: {}, Wavelet: {}}
validation: {test_fraction: 0.27, folds: 10}
steps:
  - icc: {minimum: 0.8}
  - scale
  - lasso: {only: radiomics}
classifiers:
  linear-svm: {kind: svm, kernel: linear, C: [0.01, 0.1, 1]}
  svm: {C: [0.1, 1, 10], gamma: [0.01, 0.1]}
