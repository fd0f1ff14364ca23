format: 1
title: Bone health
use: Adults assessed for osteoporosis, with or without a DXA scan.
do_not_use: Children, or fractures caused by cancer or by another disease of bone. No clinician has reviewed this pack.

# The ranges are ours. They refuse the impossible, not the unusual.
inputs:
  age: {type: number, unit: a, range: [0, 120], label: the age, ask: "How old is the patient?"}
  sex: {type: choice, of: [female, male], label: the sex, ask: "Is the patient female or male?"}
  postmenopausal:
    type: boolean
    label: menopause
    ask: Is she in or past the menopausal transition (at the time of the scan, if she had one)?
    if_true: she is in or past menopause
    if_false: she is not yet in menopause
    assume:  # our choice
      when: sex == "female" and age_at_scan >= 60
      value: true
      because: A woman of 60 or more is past menopause.
  weight: {type: number, unit: kg, range: [10, 650], label: the weight, ask: "What does the patient weigh?"}
  height: {type: number, unit: cm, range: [50, 275], label: the height, ask: "How tall is the patient?"}

  # The scan. A T-score from the scanner wins over one worked out from BMD: our choice.
  femoral_neck_t:
    type: number
    range: [-10, 15]
    label: the femoral neck T-score
    at: the femoral neck
    ask: What is the T-score at the femoral neck, against young women?
    assume: {value: femoral_neck_t_from_bmd, because: The femoral neck T-score is the one worked out from BMD.}
  total_hip_t:
    type: number
    range: [-10, 15]
    label: the total hip T-score
    at: the total hip
    ask: What is the T-score at the total hip, against young women?
    assume: {value: total_hip_t_from_bmd, because: The total hip T-score is the one worked out from BMD.}
  lumbar_spine_t:
    type: number
    range: [-10, 15]
    label: the lumbar spine T-score
    at: the lumbar spine
    ask: What is the T-score at the lumbar spine, against young women?
    assume: {value: lumbar_spine_t_from_bmd, because: The lumbar spine T-score is the one worked out from BMD.}
  femoral_neck_bmd: {type: number, unit: g/cm2, range: [0.05, 3], label: the femoral neck BMD}
  total_hip_bmd: {type: number, unit: g/cm2, range: [0.05, 3], label: the total hip BMD}
  lumbar_spine_bmd: {type: number, unit: g/cm2, range: [0.05, 3], label: the lumbar spine BMD}
  scanner: {type: choice, of: [hologic, lunar, norland], label: the scanner's maker, ask: "Who made the DXA scanner?"}
  femoral_neck_z: {type: number, range: [-10, 15], label: the femoral neck Z-score, at: the femoral neck}
  total_hip_z: {type: number, range: [-10, 15], label: the total hip Z-score, at: the total hip}
  lumbar_spine_z: {type: number, range: [-10, 15], label: the lumbar spine Z-score, at: the lumbar spine}
  t_scores_against_men:
    type: boolean
    label: the reference for a man's T-score
    ask: Is his femoral neck T-score against young men, not young women?
    if_true: his T-score is against young men already
    if_false: his T-score is against young women
    assume: {value: false, because: T-scores are against young women.}
  age_at_scan:
    type: number
    unit: a
    range: [0, 120]
    label: the age at the scan
    ask: How old was the patient at the scan?
    assume: {value: age, because: The age at the scan is today's age.}

  # Fractures and falls
  fragility_fractures:
    type: integer
    range: [0, 100]
    label: the number of low-trauma fractures
    ask: How many low-trauma fractures in adult life?
  hip_or_vertebral_fracture:
    type: boolean
    label: a low-trauma hip or spine fracture
    ask: Was there a low-trauma fracture of the hip or spine?
    if_true: there was a low-trauma hip or spine fracture
    if_false: there was no low-trauma hip or spine fracture
  humerus_pelvis_or_forearm_fracture:
    type: boolean
    label: a low-trauma humerus, pelvis or forearm fracture
    ask: Was there a low-trauma fracture of the upper humerus, pelvis or distal forearm?
    if_true: there was a low-trauma humerus, pelvis or forearm fracture
    if_false: there was no low-trauma humerus, pelvis or forearm fracture
  fractures_since_50:
    type: integer
    range: [0, 100]
    label: the number of low-trauma fractures since 50
    ask: How many low-trauma fractures since the age of 50?
  previous_fracture:
    type: boolean
    label: an earlier fracture
    ask: Has the patient broken any bone but the spine, from any cause?
  falls: {type: integer, range: [0, 1000], label: the number of falls, ask: "How many falls in the last 12 months?"}

  # Risk factors
  smoker:
    type: boolean
    label: smoking
    ask: Does the patient smoke now?
    if_true: the patient smokes
    if_false: the patient does not smoke
  heavy_alcohol:
    type: boolean
    label: heavy drinking
    ask: Does the patient have three or more alcoholic drinks a day?
    if_true: the patient drinks heavily
    if_false: the patient does not drink heavily
  glucocorticoids:
    type: boolean
    label: glucocorticoid use
    ask: Has the patient taken oral glucocorticoids for three months or more?
    if_true: the patient has taken glucocorticoids
    if_false: the patient has not taken glucocorticoids
  parental_hip_fracture:
    type: boolean
    label: a parent's hip fracture
    ask: Did either parent break a hip?
    if_true: a parent broke a hip
    if_false: neither parent broke a hip
  physically_active:
    type: boolean
    label: physical activity
    ask: Does the patient do moderate or vigorous sport or exercise in a typical week?
  sedating_drugs:
    type: boolean
    label: sedating drugs
    ask: Does the patient take drugs that sedate or cause dizziness?
  impaired_vision:
    type: boolean
    label: poor sight
    ask: Does the patient have serious difficulty seeing, even with glasses?
  estrogen_use:
    type: boolean
    label: estrogen use
    ask: Does she take estrogen now?
    if_true: she takes estrogen
    if_false: she takes no estrogen
  back_pain:
    type: boolean
    ask: Does the patient have back pain?
    unused: The severity paper's interview asks it, but the NHANES tables that our model learnt from have no such item.

  # These count only if they are known.
  frax_major:
    type: number
    unit: "%"
    range: [0, 100]
    label: the FRAX risk of a major fracture
    ask: What is the FRAX 10-year risk of a major osteoporotic fracture, in percent?
  frax_hip:
    type: number
    unit: "%"
    range: [0, 100]
    label: the FRAX risk of a hip fracture
    ask: What is the FRAX 10-year risk of a hip fracture, in percent?
  prior_osteoporosis:
    type: boolean
    label: an earlier diagnosis of osteoporosis
    ask: Was osteoporosis diagnosed before?
    if_true: osteoporosis was diagnosed before
    if_false: osteoporosis was not diagnosed before

constraints:
  - refuse: hip_or_vertebral_fracture and fragility_fractures == 0
    because: A hip or vertebral fracture counts as a fragility fracture.
  - refuse: humerus_pelvis_or_forearm_fracture and fragility_fractures == 0
    because: A humerus, pelvis or forearm fracture counts as a fragility fracture.
  - refuse: fractures_since_50 > fragility_fractures
    because: Fractures since 50 are among the fragility fractures of adult life.
  - refuse: age_at_scan >= age + 1  # the age may be in whole years
    because: The scan cannot be in the future.
  - refuse: t_scores_against_men and known(femoral_neck_bmd) and not known(femoral_neck_t)
    because: A T-score worked out from BMD is against young women.
