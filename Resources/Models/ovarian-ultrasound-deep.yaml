# python Testing/Benchmarks/ovarian_models.py train ovarian-ultrasound-deep FOLDER --download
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
    encoders:
      - name: facebook/dinov2-base
        revision: f9e44c814b77203eaa57a6bdbbd535f21ede1415
        window: [0, 255]
        layers: [6, 10]
        pools: [roi, edge, spread]
clinical: []
validation: {folds: 5, keep_duplicates: true}
classifiers:
  radiomic: {kind: kernel-ridge, alpha: 0.1, reach: 1, steps: [keep: {kind: radiomics}, scale: {method: robust}]}
  deep: {kind: kernel-ridge, alpha: 0.1, reach: 3, steps: [keep: {kind: deep}, scale]}
combine: vote
compare: []
