# The differential of the welding_disease pack. The paper only names the three diseases, so by default this fits simulated
# patients. With --data it fits a clinic's table instead: `id`, the inputs listed under `signs`, and `main_diagnosis`.
format: 1
title: Welders' diseases
pack: welding_disease
seed: 1

data:
  description: Simulated patients; the method of the Kursk paper (2014)
  simulator:
    patients: 1200
    label: main_diagnosis
    likeness: 0.5
    # The chance of each sign with none of them, intoxication, pneumoconiosis and chronic bronchitis. These are our
    # assumptions, not clinical figures.
    signs:
      cough_months: {chances: [0.05, 0.05, 0.3, 0.95], absent: 0, present: 4}
      ilo_profusion: {chances: [0.02, 0.05, 0.95, 0.05], absent: 0/0, present: 1/1}
      parkinsonism: [0.01, 0.75, 0.02, 0.02]
      raised_manganese: [0.1, 0.8, 0.15, 0.1]
      bright_pallidum: [0.05, 0.75, 0.1, 0.05]
      breathlessness: [0.1, 0.1, 0.75, 0.6]
      wheeze: [0.05, 0.05, 0.15, 0.7]
      crackles: [0.02, 0.02, 0.5, 0.15]
      airflow_obstruction: [0.05, 0.05, 0.2, 0.7]
      restriction: [0.03, 0.05, 0.6, 0.05]
      tremor: [0.05, 0.6, 0.05, 0.05]
      mood_change: [0.08, 0.7, 0.1, 0.1]
      fatigue: [0.2, 0.8, 0.5, 0.4]

inputs:
  main_diagnosis:
    type: choice
    of: [none, intoxication, pneumoconiosis, chronic_bronchitis]
    label: the main diagnosis

tasks:
  differential:
    title: the differential
    label: main_diagnosis
    features:
      [long_cough, small_opacities, parkinsonism, raised_manganese, bright_pallidum, breathlessness, wheeze, crackles,
       airflow_obstruction, restriction, tremor, mood_change, fatigue]
    split: {by: patient, test_share: 0.33}
    models:
      space: {estimator: space, shapes: axes, penalty: [0.3, 1, 3]}
    priority: [intoxication, pneumoconiosis, chronic_bronchitis, none]  # ours
    trust: 0.9  # ours
