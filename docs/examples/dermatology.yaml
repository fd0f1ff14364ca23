format: 1
title: Dermatology
do_not_use: For any patient. It tests the method.
seed: 1

data:
  description: UCI Dermatology (CC BY 4.0)
  patient: each row
  header: false

inputs:
  erythema: &graded {type: integer, range: [0, 3]}
  scaling: *graded
  definite_borders: *graded
  itching: *graded
  koebner: *graded
  polygonal_papules: *graded
  follicular_papules: *graded
  oral_mucosa: *graded
  knee_and_elbow: *graded
  scalp: *graded
  family_history: {type: boolean}
  melanin_incontinence: *graded
  eosinophils: *graded
  pnl_infiltrate: *graded
  papillary_fibrosis: *graded
  exocytosis: *graded
  acanthosis: *graded
  hyperkeratosis: *graded
  parakeratosis: *graded
  ridge_clubbing: *graded
  ridge_elongation: *graded
  thin_epidermis: *graded
  spongiform_pustule: *graded
  munro_microabscess: *graded
  hypergranulosis: *graded
  lost_granular_layer: *graded
  basal_damage: *graded
  spongiosis: *graded
  saw_tooth_ridges: *graded
  horn_plug: *graded
  perifollicular_parakeratosis: *graded
  mononuclear_infiltrate: *graded
  band_infiltrate: *graded
  age: {type: number, unit: a}
  code: {type: integer, range: [1, 6]}

findings:
  diagnosis:
    classify: code
    bands:
      psoriasis: exactly 1
      seborrheic_dermatitis: exactly 2
      lichen_planus: exactly 3
      pityriasis_rosea: exactly 4
      chronic_dermatitis: exactly 5
      pityriasis_rubra_pilaris: exactly 6

tasks:
  disease:
    title: the skin disease
    label: diagnosis
    features:
      [erythema, scaling, definite_borders, itching, koebner, polygonal_papules, follicular_papules, oral_mucosa,
       knee_and_elbow, scalp, family_history, melanin_incontinence, eosinophils, pnl_infiltrate, papillary_fibrosis,
       exocytosis, acanthosis, hyperkeratosis, parakeratosis, ridge_clubbing, ridge_elongation, thin_epidermis,
       spongiform_pustule, munro_microabscess, hypergranulosis, lost_granular_layer, basal_damage, spongiosis,
       saw_tooth_ridges, horn_plug, perifollicular_parakeratosis, mononuclear_infiltrate, band_infiltrate, age]
    split: {by: patient, folds: 10}
    models:
      polygons: {estimator: space, penalty: [0.1, 1]}
    compare:
      skeletons: {estimator: space, shapes: skeletons, penalty: [0.1, 1]}
      axes: {estimator: space, shapes: axes, penalty: [0.1, 1]}
