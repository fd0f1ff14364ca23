# Fitted by `epicrisis train`. Edit it freely, and then revise its evidence and its note.
findings:
  differential:
    label: the differential
    source: Simulated patients; the method of the Kursk paper (2014)
    evidence: simulated
    space: [differential_y1, differential_y2]
    fuzzy:
      none:
        minimum:
          - {over: differential_y1, points: [[-1.6, 1], [1.12, 0]]}
          - {over: differential_y2, points: [[-1.22, 1], [1.34, 0]]}
      intoxication:
        minimum:
          - {over: differential_y1, points: [[-1.6, 1], [1.12, 0]]}
          - {over: differential_y2, points: [[-1.22, 0], [1.34, 1]]}
      pneumoconiosis:
        minimum:
          - {over: differential_y1, points: [[-1.6, 0], [1.12, 1]]}
          - {over: differential_y2, points: [[-2.14, 0], [1.22, 1]]}
      chronic_bronchitis:
        minimum:
          - {over: differential_y1, points: [[-1.6, 0], [1.12, 1]]}
          - {over: differential_y2, points: [[-2.14, 1], [1.22, 0]]}
    trust: 0.9
    priority: [intoxication, pneumoconiosis, chronic_bronchitis, none]
    note: On 396 unseen simulated patients its answer was right for 69.7%.
  differential_y1:
    label: Y1
    source: Simulated patients; the method of the Kursk paper (2014)
    evidence: simulated
    working: true
    formula: |
      -1.18
      + 0.872 * count(long_cough)
      + 1.23 * count(small_opacities)
      - 0.344 * count(parkinsonism)
      - 0.284 * count(raised_manganese)
      - 0.54 * count(bright_pallidum)
      + 0.444 * count(breathlessness)
      + 0.766 * count(wheeze)
      + 1 * count(crackles)
      + 0.58 * count(airflow_obstruction)
      + 0.552 * count(restriction)
      + 0.226 * count(tremor)
      - 0.488 * count(mood_change)
      + 0.296 * count(fatigue)
  differential_y2:
    label: Y2
    source: Simulated patients; the method of the Kursk paper (2014)
    evidence: simulated
    working: true
    formula: |
      -1.22
      - 0.572 * count(long_cough)
      + 1.6 * count(small_opacities)
      + 0.852 * count(parkinsonism)
      + 0.806 * count(raised_manganese)
      + 0.696 * count(bright_pallidum)
      + 0.224 * count(breathlessness)
      - 0.726 * count(wheeze)
      + 0.458 * count(crackles)
      - 0.386 * count(airflow_obstruction)
      + 0.36 * count(restriction)
      + 0.444 * count(tremor)
      + 0.466 * count(mood_change)
      + 0.548 * count(fatigue)
