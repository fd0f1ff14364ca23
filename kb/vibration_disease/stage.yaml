# Fitted by `epicrisis train`. Edit it freely, and then revise its evidence and its note.
findings:
  stage:
    label: the stage
    source: Simulated patients; the method of the Kursk paper (2014)
    evidence: simulated
    space: [stage_y1, stage_y2]
    fuzzy:
      healthy: {over: stage_y2, points: [[-0.72, 0], [2.3, 1]]}
      early:
        minimum:
          - {over: stage_y2, points: [[-0.72, 1], [2.3, 0]]}
          - {over: stage_y1, points: [[-1.18, 1], [1.78, 0]]}
      clinical:
        minimum:
          - {over: stage_y2, points: [[-0.72, 1], [2.3, 0]]}
          - {over: stage_y1, points: [[-1.18, 0], [1.78, 1]]}
    trust: 0.9
    priority: [clinical, early, healthy]
    note: On 297 unseen simulated patients its answer was right for 77.1%.
  stage_y1:
    label: Y1
    source: Simulated patients; the method of the Kursk paper (2014)
    evidence: simulated
    working: true
    formula: |
      -1.84
      + 0.286 * count(long_exposure)
      - 0.266 * count(hand_tingling)
      + 0.11 * count(hand_pain)
      - 0.072 * count(cold_hands)
      + 0.346 * count(morning_stiffness)
      + 0.372 * count(finger_cramps)
      + 0.386 * count(disturbed_sleep)
      + 0.582 * count(finger_discolouration)
      - 0.242 * count(mottled_hands)
      - 0.128 * count(cool_fingers)
      - 0.146 * count(sweaty_hands)
      + 0.842 * count(trophic_changes)
      + 0.3 * count(glove_sensory_change)
      + 0.162 * count(reduced_vibration_sense)
      + 0.512 * count(capillary_spasm)
      - 0.124 * count(thermal_asymmetry)
      + 0.098 * count(cold_test_cyanosis)
      + 0.63 * count(raynaud_attacks)
      + 0.332 * count(slow_rewarming)
      + 0.768 * count(weak_grip)
      + 0.362 * count(peripheral_predominance)
      + 0.082 * count(bone_changes)
      + 0.606 * count(arm_neuritis)
      - 0.058 * count(coronary_insufficiency)
  stage_y2:
    label: Y2
    source: Simulated patients; the method of the Kursk paper (2014)
    evidence: simulated
    working: true
    formula: |
      3.66
      - 0.52 * count(long_exposure)
      - 0.786 * count(hand_tingling)
      - 0.29 * count(hand_pain)
      - 0.626 * count(cold_hands)
      - 0.478 * count(morning_stiffness)
      - 0.238 * count(finger_cramps)
      + 0.062 * count(disturbed_sleep)
      - 0.208 * count(finger_discolouration)
      - 0.58 * count(mottled_hands)
      - 0.558 * count(cool_fingers)
      - 0.594 * count(sweaty_hands)
      - 0.152 * count(trophic_changes)
      - 0.146 * count(glove_sensory_change)
      - 0.396 * count(reduced_vibration_sense)
      - 0.788 * count(capillary_spasm)
      - 0.37 * count(thermal_asymmetry)
      - 0.428 * count(cold_test_cyanosis)
      - 0.004 * count(raynaud_attacks)
      - 0.236 * count(slow_rewarming)
      - 0.464 * count(weak_grip)
      - 0.292 * count(peripheral_predominance)
      + 0.296 * count(bone_changes)
      + 0.054 * count(arm_neuritis)
      + 0.234 * count(coronary_insufficiency)
