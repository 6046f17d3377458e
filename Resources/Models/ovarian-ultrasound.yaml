# python Testing/Benchmarks/ovarian_models.py train ovarian-ultrasound FOLDER
inputs:
  image:
    modality: US
    lengths: px
    params: {featureClass: {shape2D: }}
    zones:
      names: [lesion, core, wall, rim, around, above, below]
      radius: 48
      params:
        setting: {binCount: 32, preCrop: true, padDistance: 10}
        imageType: {Original: {binCount: null, binWidth: 8}, LoG: {sigma: [1.0, 3.0]}, Gradient: {}, Logarithm: {}}
        featureClass: {firstorder: [10Percentile, Median, 90Percentile, Skewness], glcm: [Correlation, Idm, Imc1]}
clinical: []
validation: {folds: 5, keep_duplicates: true}
steps: [scale: {method: robust}]
classifiers:
  kernel-ridge: {alpha: 0.1, reach: 1}
compare: []
