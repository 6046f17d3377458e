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
card: |
  Ranks eight kinds of ovarian finding on a 2D ultrasound picture, from the picture and the outline of one lesion or ovary.
  The features of `ovarian-ultrasound` vote with those of a frozen DINOv2-base.

  **On blocked folds of all 1,469 images: accuracy 0.700 (0.656 to 0.743), macro-F1 0.578, macro AUC 0.891.**
  The data name no patients, but number each one's images in a row, so a fold is every fifth block of 50 numbers. The
  carcinomas fall in only two of those folds. The predictions are pooled, and include five images that it would refuse.

  | Class | Share called correctly |
  | --- | --- |
  | Normal ovary | 89% |
  | Teratoma | 82% |
  | Chocolate cyst | 81% |
  | Serous cystadenoma | 62% |
  | Simple cyst | 45% |
  | Theca cell tumor | 38% |
  | Mucinous cystadenoma | 32% |
  | High-grade serous carcinoma | 21% |

  Calibration on those folds: the likeliest class gets 68% on average, and the expected calibration error is 0.030.

  ## Limits

  - **It misses four carcinomas in five**, and must not be used to rule one out.
  - The "validation set" below is the official one. It shares patients and near-duplicate pictures with the training
    set, so its figures are optimistic. The "patients" below are blocks of 50 images, or of 5 for carcinomas.
  - All pictures are from one hospital, in 8 bits and without a pixel size. There is no external validation. Colour is
    read as grey. The lesion's size counts in pixels; an image's number and size are no features.
  - Calipers, lines or words are burned in on or beside 90% of the lesions. Of 100 such left-out pictures, 67% were called
    correctly as they are, 61% with the marks erased, and 64% with those of a picture of another class, which gained
    0.5 points of probability. Erasing changed 8 calls, mostly for the worse: it may lean on the marks a little.
  - Settings were chosen among over 150 on blocked folds of the 1,000 training images, where these score 0.687,
    0.564 and 0.885.
    Those images are two thirds of the ones above. The validation set and the folds of all images were scored only afterwards.
  - Other layers, a second, wider view and a ResNet-50 added nothing. Mirrored views added under a point with DINOv2-small,
    for twice the time. The encoder was not fine-tuned.

  ## Data and credit

  - MMOTU OTU_2d, with its labels and outlines: Q. Zhao, S. Lyu, W. Bai et al., Beijing Shijitan Hospital,
    arXiv:2207.06799. Its creators state no licence for the data. Their code is under Apache-2.0, and others report
    CC BY 4.0 for third-party deposits. The images, outlines and split are from third-party copies.
  - DINOv2: Meta AI, `facebook/dinov2-base`, Apache-2.0. It is not in this file.
