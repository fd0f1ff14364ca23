format: 1
title: Vertebral column
do_not_use: For any patient. It tests the method.
seed: 1

data:
  description: UCI Vertebral Column (CC BY 4.0)
  patient: each row
  header: false

inputs:
  incidence: {type: number, label: the pelvic incidence}
  tilt: {type: number, label: the pelvic tilt}
  lordosis: {type: number, label: the lumbar lordosis angle}
  slope: {type: number, label: the sacral slope}
  radius: {type: number, label: the pelvic radius}
  slip: {type: number, label: the grade of spondylolisthesis}
  diagnosis: {type: choice, of: [NO, DH, SL]}  # normal, disc hernia, spondylolisthesis

tasks:
  condition:
    title: the condition of the spine
    label: diagnosis
    features: [incidence, tilt, lordosis, slope, radius, slip]
    split: {by: patient, folds: 10}
    models:
      polygons: {estimator: space, penalty: [0.1, 1]}
    compare:
      quadratic: {estimator: space, maps: quadratic, penalty: [0.1, 1]}
      skeletons: {estimator: space, shapes: skeletons, penalty: [0.1, 1]}
      axes: {estimator: space, shapes: axes, penalty: [0.1, 1]}
