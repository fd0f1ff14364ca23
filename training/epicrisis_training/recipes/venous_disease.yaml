# The networks of the venous_disease pack. The paper's patients are not public, so by default they learn from simulated
# ones. With --data they learn from a clinic's table instead, with a row for each calf: `id` (the patient), `assessed_leg`,
# the eight series of temperatures, `leg_pain`, `leg_edema`, `skin_change` and `diagnosis`.
format: 1
title: Leg veins
pack: venous_disease
seed: 1

data:
  description: Simulated calves; the method of Vedenyapin and Losev
  simulator:
    # The paper's 214 calves: healthy, post-thrombotic, acute thrombosis and varicose.
    patients: 107
    label: diagnosis
    counts: [88, 58, 12, 56]
    likeness: 0.5
    # The levels, and a difference of about 0.3 °C between healthy sides, are typical of a room at 20 to 24 °C. The chances,
    # the pattern over the calf and the effects of disease are our assumptions.
    signs:
      leg_pain: [0.15, 0.6, 0.85, 0.45]
      leg_edema: [0.1, 0.7, 0.8, 0.4]
      skin_change: [0.05, 0.55, 0.2, 0.3]
    pair:
      side_input: assessed_leg
      patient_spread: 0.7
      device_spread: 0.4
      side_spread: 0.24
      point_spread: 0.35
      readings:
        skin_lying:
          usual: &skin [32.2, 32.8, 32.2, 32.0, 32.2, 32.0, 31.7, 31.8, 31.7, 31.3, 31.2, 31.3]
          effects:
            - &none [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
            - &low_on_the_calf [0.1, 0.1, 0.2, 0.2, 0.2, 0.3, 0.3, 0.4, 0.7, 0.5, 0.6, 0.9]
            - &all_over [0.6, 0.7, 0.6, 0.7, 0.9, 0.7, 0.6, 0.8, 0.6, 0.5, 0.5, 0.5]
            - &faint_medial [0, 0, 0.3, 0, 0.1, 0.4, 0, 0.1, 0.4, 0, 0, 0.2]
        skin_standing:
          usual: *skin
          effects: [*none, *low_on_the_calf, *all_over, [0.1, 0.1, 0.7, 0.1, 0.3, 1.0, 0.1, 0.3, 0.9, 0.1, 0.1, 0.4]]
        deep_lying:
          usual: &deep [34.7, 35.0, 34.7, 34.6, 34.8, 34.6, 34.4, 34.5, 34.4, 34.1, 34.0, 34.1]
          effects: &deep_effects
            - *none
            - *low_on_the_calf
            - [0.8, 1.2, 0.8, 0.9, 1.4, 0.9, 0.8, 1.2, 0.8, 0.6, 0.7, 0.6]
            - *faint_medial
        deep_standing: {usual: *deep, effects: *deep_effects}

inputs:
  diagnosis: {type: choice, of: [healthy, post_thrombotic, acute_thrombosis, varicose], label: the diagnosis}

findings:
  health:
    label: whether the calf is healthy or ill
    rules:
      - {when: diagnosis == "healthy", then: healthy}
    otherwise: ill

tasks:
  calf:
    title: healthy or ill
    label: health
    features: &everything
      [deep_lying, skin_standing, leg_pain, leg_edema, skin_change, skin_asymmetry_lying, skin_asymmetry_standing,
       deep_asymmetry_lying, deep_asymmetry_standing, skin_greatest_excess_lying, skin_greatest_excess_standing,
       deep_greatest_excess_lying, deep_greatest_excess_standing, skin_least_excess, deep_least_excess,
       skin_excess_range, deep_excess_range, skin_ankle_excess, deep_ankle_excess, deep_middle_excess,
       skin_medial_lying, skin_medial_standing, deep_medial_lying, deep_medial_standing, skin_downward_lying,
       skin_downward_standing, deep_downward_lying, deep_downward_standing, skin_range_lying, skin_range_standing,
       deep_range_lying, deep_range_standing, skin_hot_lying, skin_hot_standing, deep_hot_lying, deep_hot_standing,
       skin_cold, deep_cold, skin_scatter, deep_scatter, skin_on_standing, deep_on_standing, inward_lying,
       inward_standing]
    clamp: all
    split: {by: patient, folds: each}
    models:
      net: {estimator: perceptron, cascade: [ill, healthy], hidden: 4-2, penalty: 0.3}
    compare:
      guess: {estimator: largest_class}

  venous:
    title: the venous pattern
    label: diagnosis
    features: *everything
    clamp: all
    split: {by: patient, folds: each}
    models:
      cascade:
        estimator: perceptron
        cascade: [post_thrombotic, acute_thrombosis, varicose, healthy]
        hidden: 4-2
        penalty: 0.3
        stage_features:
          post_thrombotic:
            [skin_asymmetry_lying, skin_asymmetry_standing, deep_asymmetry_lying, deep_asymmetry_standing,
             skin_ankle_excess, deep_ankle_excess, skin_medial_lying, skin_medial_standing, deep_medial_lying,
             skin_downward_lying, skin_downward_standing, deep_downward_lying, deep_downward_standing, skin_scatter]
          acute_thrombosis:
            [skin_asymmetry_lying, deep_asymmetry_lying, deep_asymmetry_standing, deep_greatest_excess_lying,
             deep_least_excess, deep_middle_excess, deep_hot_lying, deep_on_standing, inward_lying, inward_standing]
          varicose:
            [skin_asymmetry_standing, skin_greatest_excess_standing, skin_excess_range, skin_medial_standing,
             skin_range_standing, skin_hot_standing, skin_on_standing]
    compare:
      one_net: {estimator: perceptron, hidden: 4-2, penalty: 0.3}
      guess: {estimator: largest_class}
