# Our own protocol, for any cohort. Nothing is searched: on a few hundred cases a search mostly finds noise,
# and a vote of unlike classifiers at several sizes does better.
steps:
  - variance
  - scale: {method: robust}
  - spearman: {maximum: 0.95}
  - class-weights
classifiers:
  logistic-16: {kind: logistic, C: 0.1, steps: [mrmr: {count: 16}]}
  logistic-64: {kind: logistic, C: 0.03, steps: [anova: {count: 64}]}
  logistic-256: {kind: logistic, C: 0.01, steps: [anova: {count: 256}]}
  extra-trees: {min_samples_leaf: 2, steps: [anova: {count: 64}]}
  xgboost: {n_estimators: 100, max_depth: 2, learning_rate: 0.05, subsample: 0.7, colsample_bynode: 0.2, max_bin: 32,
            steps: [anova: {count: 256}]}
combine: vote
