# Bone marrow invasion in lymphoma on FDG PET/CT. The pelvic bones are outlined on the CT and carried over to the PET.
# The study's bin widths are in a supplement, so these are ours.
inputs:
  PET:
    modality: PT
    unit: SUV
    params:
      preprocessing: {centreGridOnRoi: true}
      setting: {binCount: 32, resampledPixelSpacing: [3, 3, 3], interpolator: sitkNearestNeighbor}
      imageType: &filters
        {Original: {}, Wavelet: {}, LoG: {sigma: [1.0, 2.0, 3.0]}, LBP3D: {}, Square: {}, SquareRoot: {}, Logarithm: {},
         Exponential: {}, Gradient: {}}
  CT:
    modality: CT
    unit: HU
    params:
      preprocessing: {window: {level: -400, width: 1200}, centreGridOnRoi: true}
      setting: {binCount: 32, resampledPixelSpacing: [1, 1, 1], interpolator: sitkNearestNeighbor}
      imageType: *filters
outline: {segmenter: hips-and-spine-v1.2.0, inputs: [CT], segments: [left hip, right hip, sacrum], name: pelvis}
# One for the PET and one for the CT, trained anew in every fold. That needs a GPU; `network: null` leaves them out.
network: {depth: 50, epochs: 200, size: [64, 64, 48], learning_rate: 0.001}
validation: {test_fraction: 0.2, folds: 5}
steps:
  - scale
  - logistic-screen: {only: clinical}
  - significance
  - spearman: {maximum: 0.9}
  - mrmr: {count: 32}
  - lasso
classifiers:
  extra-trees: {max_depth: [3, 6]}
  svm: {C: [0.3, 3]}
  random-forest: {max_depth: [3, 6]}
