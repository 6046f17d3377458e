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
card: |
  Ranks eight kinds of ovarian finding on a 2D ultrasound picture, from the picture and the outline of one lesion or ovary.
  It reads the shape, and intensities and textures of seven zones in and around it. It needs no PyTorch.

  **On blocked folds of all 1,469 images: accuracy 0.647 (0.605 to 0.691), macro-F1 0.520, macro AUC 0.846.**
  The data name no patients, but number each one's images in a row, so a fold is every fifth block of 50 numbers. The
  carcinomas fall in only two of those folds. The predictions are pooled, and include five images that it would refuse.

  | Class | Share called correctly |
  | --- | --- |
  | Normal ovary | 85% |
  | Teratoma | 79% |
  | Chocolate cyst | 76% |
  | Serous cystadenoma | 53% |
  | Simple cyst | 32% |
  | Theca cell tumor | 31% |
  | Mucinous cystadenoma | 28% |
  | High-grade serous carcinoma | 19% |

  Calibration on those folds: the likeliest class gets 62% on average, and the expected calibration error is 0.028.

  ## Limits

  - **It misses four carcinomas in five**, and must not be used to rule one out.
  - The "validation set" below is the official one. It shares patients and near-duplicate pictures with the training
    set, so its figures are optimistic. The "patients" below are blocks of 50 images, or of 5 for carcinomas.
  - All pictures are from one hospital, in 8 bits and without a pixel size. There is no external validation. Colour is
    read as grey. The lesion's size counts in pixels; an image's number and size are no features.
  - Calipers, lines or words are burned in on or beside 90% of the lesions. Of 100 such left-out pictures, 57% were called
    correctly as they are, 56% with the marks erased, and 55% with those of a picture of another class, which gained
    0.7 points of probability. Erasing changed 9 calls. The marks so move single cases, but hardly the accuracy.
  - Settings were chosen among over 150 on blocked folds of the 1,000 training images, where these score 0.643,
    0.514 and 0.839.
    Those images are two thirds of the ones above. The validation set and the folds of all images were scored only afterwards.
  - More features, linear classifiers, trees and an MLP did no better.

  ## Data and credit

  - MMOTU OTU_2d, with its labels and outlines: Q. Zhao, S. Lyu, W. Bai et al., Beijing Shijitan Hospital,
    arXiv:2207.06799. Its creators state no licence for the data. Their code is under Apache-2.0, and others report
    CC BY 4.0 for third-party deposits. The images, outlines and split are from third-party copies.
