# Our own protocol, for any cohort. Nothing is searched: on a few hundred cases a search mostly finds noise,
# and a vote of unlike classifiers at several sizes does better.
steps:
  - variance
  - scale: {method: robust}
  - spearman: {maximum: 0.95}
  - class-weights
classifiers:
  logistic-few: {kind: logistic, C: 0.1, steps: [anova: {count: 8}]}
  logistic-many: {kind: logistic, C: 0.02, steps: [anova: {count: 64}]}
  extra-trees: {n_estimators: 150, min_samples_leaf: 3, steps: [anova: {count: 64}]}
combine: vote
