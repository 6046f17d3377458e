# radiomics-assist train lung-nodule-ct.yaml --cases lidc-nodules/cases.csv --outcome malignant --out FOLDER
extends: default
version: "2.0"
classes: {0: benign, 1: malignant}
clinical: []
inputs:
  image:
    modality: CT
    unit: HU
    recipe:
      anchor: roi
      params:
        setting: {resampledPixelSpacing: [1, 1, 1], interpolator: sitkLinear, binWidth: 25}
# Darker than this is aerated lung, not even ground glass.
roi_intensities: {image: [-750, null]}
card: |
  Estimates the probability that a lung nodule on CT is one that radiologists rated malignant. It takes a chest CT in
  Hounsfield units and the outline of one nodule.

  **The labels are radiologists' ratings, not pathology.** The model has learnt what looked suspicious to the LIDC-IDRI
  readers. Its output is not a risk of cancer.

  ## Limits

  - Size carries most of the prediction; shape and texture add little to it.
  - A third of the training nodules were rated malignant. In screening far fewer are.
  - They had pixels of 0.46 to 0.98 mm and slices of 0.45 to 2.5 mm. There is no external validation.
  - Other modalities are refused, and so is a case whose spacing, size, intensities or features are far from the
    training nodules', or whose ROI is nine tenths below -750 HU. That limit was chosen with half of the patients in view.
    A vessel or a scar that is outlined like a nodule still gets a number.
  - Seven variants with filtered images, the rim, other scales or other classifiers were compared on these same nodules
    and folds. Their AUCs were 0.943 to 0.948, so the plain model was kept.
  - Outlines drawn more or less generously than LIDC-IDRI's move the probability.

  ## Data and credit

  - LIDC-IDRI: Armato et al., Medical Physics 2011, doi:10.1118/1.3528204; The Cancer Imaging Archive,
    doi:10.7937/K9/TCIA.2015.LO9QL9SX. CC BY 3.0.
  - The LUNA16 challenge. CC BY 4.0.
  - Crops, masks and labels: course material of the Computer Vision Center, Universitat Autònoma de Barcelona, from the
    repository PabloLION/ct-slicing. That repository has a GPL-2.0 licence file and states no separate terms for them, nor
    the rule that turned the ratings into two classes.
