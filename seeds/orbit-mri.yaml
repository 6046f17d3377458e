# Ocular adnexal lymphoma against orbital inflammation on MRI: 3 scalings x 2 reductions x 4 rankings x 10 sizes
# x 10 classifiers make 2,400 pipelines. Each sequence gets a model too; 'compare: []' spares that time.
inputs:
  T1: &sequence
    modality: MR
    params:
      preprocessing: {rescale: [0, 1024]}
      setting: {binCount: 32}
      imageType: {Original: {}, Wavelet: {}, LBP3D: {}, Square: {}, SquareRoot: {}, Logarithm: {}, Exponential: {},
                  Gradient: {}, LBP2D: {}}
  T2: *sequence
  T1CE: *sequence
validation: {test_fraction: 0.3, folds: 5}
steps:
  - scale: {method: [z-score, min-max, mean]}
  - smote
  - [pearson: {maximum: 0.99}, pca]
  - - anova: &one_to_ten {count: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}
    - relief: *one_to_ten
    - rfe: *one_to_ten
    - kruskal-wallis: *one_to_ten
classifiers:
  logistic:
  svm: {kernel: linear}
  random-forest:
  lasso-logistic:
  lda:
  adaboost:
  mlp:    # The study's "autoencoder".
  naive-bayes:
  gaussian-process:
  decision-tree:
combine: one-standard-error
compare: [inputs, prefixes]
