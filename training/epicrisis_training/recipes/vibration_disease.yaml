# The stage of the vibration_disease pack. The paper's maps and patients are lost, so by default this fits simulated
# ones. With --data it fits a clinic's table instead: `id`, the 24 signs and `diagnosed_stage`.
format: 1
title: Hand-arm vibration disease
pack: vibration_disease
seed: 1

data:
  description: Simulated patients; the method of the Kursk paper (2014)
  simulator:
    patients: 900
    label: diagnosed_stage
    likeness: 0.5
    # The chance of each sign in the healthy, early and clinical stage. These are our assumptions, not clinical figures:
    # symptoms and disturbed function come first, and lasting damage later.
    signs:
      long_exposure: [0.35, 0.6, 0.9]
      hand_tingling: [0.1, 0.8, 0.9]
      hand_pain: [0.1, 0.7, 0.9]
      cold_hands: [0.15, 0.75, 0.85]
      morning_stiffness: [0.1, 0.5, 0.7]
      finger_cramps: [0.05, 0.3, 0.6]
      disturbed_sleep: [0.05, 0.25, 0.75]
      finger_discolouration: [0.05, 0.25, 0.8]
      mottled_hands: [0.05, 0.35, 0.6]
      cool_fingers: [0.15, 0.65, 0.8]
      sweaty_hands: [0.15, 0.55, 0.6]
      trophic_changes: [0.02, 0.05, 0.5]
      glove_sensory_change: [0.03, 0.2, 0.85]
      reduced_vibration_sense: [0.1, 0.55, 0.9]
      capillary_spasm: [0.1, 0.6, 0.85]
      thermal_asymmetry: [0.1, 0.45, 0.65]
      cold_test_cyanosis: [0.05, 0.3, 0.7]
      raynaud_attacks: [0.02, 0.08, 0.7]
      slow_rewarming: [0.1, 0.6, 0.9]
      weak_grip: [0.05, 0.12, 0.6]
      peripheral_predominance: [0.1, 0.4, 0.7]
      bone_changes: [0.1, 0.15, 0.55]
      arm_neuritis: [0.02, 0.05, 0.35]
      coronary_insufficiency: [0.05, 0.08, 0.2]

inputs:
  diagnosed_stage: {type: choice, of: [healthy, early, clinical], label: the diagnosed stage}

tasks:
  stage:
    title: the stage
    label: diagnosed_stage
    features:
      [long_exposure, hand_tingling, hand_pain, cold_hands, morning_stiffness, finger_cramps, disturbed_sleep,
       finger_discolouration, mottled_hands, cool_fingers, sweaty_hands, trophic_changes, glove_sensory_change,
       reduced_vibration_sense, capillary_spasm, thermal_asymmetry, cold_test_cyanosis, raynaud_attacks,
       slow_rewarming, weak_grip, peripheral_predominance, bone_changes, arm_neuritis, coronary_insufficiency]
    split: {by: patient, test_share: 0.33}
    models:
      space: {estimator: space, shapes: axes, penalty: [0.3, 1, 3]}
    priority: [clinical, early, healthy]
    trust: 0.9  # ours
