format: 1
title: Cardiotocography tutorial
do_not_use: For any patient. It shows how training works, and has been tested on one clinic's recordings only.
seed: 1

data:
  description: UCI Cardiotocography (Ayres de Campos et al., Porto; CC BY 4.0)
  sheet: Raw Data
  patient: FileName  # a recording gives several rows, which must stay on one side of the split

# Each input is a column of the table. The columns `A` to `SUSP` and `CLASS` are labels too, so they stay out.
inputs:
  LB: {type: number, label: the baseline}
  AC: {type: integer, label: accelerations}
  FM: {type: integer, label: fetal movements}
  UC: {type: integer, label: contractions}
  DL: {type: integer, label: light decelerations}
  DP: {type: integer, label: prolonged decelerations}
  ASTV: {type: number, unit: "%", range: [0, 100], label: time with abnormal short-term variability}
  MSTV: {type: number, label: mean short-term variability}
  ALTV: {type: number, unit: "%", range: [0, 100], label: time with abnormal long-term variability}
  MLTV: {type: number, label: mean long-term variability}
  Mean: {type: number, label: the mean rate}
  Variance: {type: number, label: the variance of the rate}
  NSP: {type: integer, range: [1, 3]}

findings:
  verdict:
    label: the obstetricians' verdict
    classify: NSP
    bands: {normal: exactly 1, suspect: exactly 2, pathologic: exactly 3}

tasks:
  fetal_state:
    title: the fetal state
    label: verdict
    features: [LB, AC, FM, UC, DL, DP, ASTV, MSTV, ALTV, MLTV, Mean, Variance]
    clamp: all
    split: {by: patient, test_share: 0.3}
    models:
      cascade: {estimator: perceptron, cascade: [pathologic, suspect, normal], hidden: [4, 16], penalty: [0.3, 1]}
    compare:
      one_net: {estimator: perceptron, hidden: [4, 16], penalty: [0.3, 1]}
