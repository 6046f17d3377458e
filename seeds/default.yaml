# Our own protocol, for any cohort. Nothing is searched: on a few hundred cases a search mostly finds noise,
# and a vote of unlike classifiers does better.
steps:
  - variance
  - scale: {method: robust}
  - spearman: {maximum: 0.95}
  - class-weights
classifiers:
  logistic: {C: 0.2, steps: [anova: {count: 64}]}
  sparse-logistic: {kind: logistic, C: 0.05, steps: [anova: {count: 128}, rfe: {count: 32}]}
  extra-trees: {min_samples_leaf: 2, steps: [anova: {count: 64}]}
combine: vote
