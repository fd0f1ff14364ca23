format: 1
title: Umbilical artery Doppler
use: A single fetus of 20 weeks or more, from the velocity envelope or from the indices that the scanner gave.
do_not_use: >
  To time a delivery. The typical beat hides flow that is absent in only a few beats. No clinician has reviewed this pack.

# The ranges are ours. A value from the scanner wins over one from the trace, except that the worse flow counts.
inputs:
  gestational_age:
    type: number
    unit: wk
    range: [4, 45]
    label: the gestational age
    ask: What is the gestational age, in exact weeks (36 weeks 4 days is 36.57)?

  reported_end_diastolic_flow:
    type: choice
    of: [present, absent, reversed]
    label: the reported end-diastolic flow
    ask: Is end-diastolic flow present, absent or reversed?
    assume: {value: trace_flow, because: The flow is that seen in the trace.}
  pulsatility_index:
    type: number
    range: [0, 50]
    label: the scanner's PI
    ask: What is the pulsatility index?
    assume: {value: trace_pi, because: The PI is that of the trace.}
  resistance_index:
    type: number
    range: [0, 5]
    label: the scanner's RI
    ask: What is the resistance index?
    assume: {value: trace_ri, because: The RI is that of the trace.}
  systolic_diastolic_ratio:
    type: number
    range: [1, 1000]
    label: the scanner's S/D
    ask: What is the S/D ratio?
    assume: {value: trace_sd, because: The S/D is that of the trace.}
  reported_heart_rate:
    type: number
    unit: /min
    range: [20, 400]
    label: the scanner's heart rate
    ask: What is the fetal heart rate?
    assume: {value: trace_heart_rate, because: The heart rate is that of the trace.}

  velocity:
    type: series
    unit: cm/s
    range: [-1000, 1000]
    max_length: 120000
    label: the trace
    ask: What is the maximum-velocity envelope, with forward flow positive?
  sample_rate:
    type: number
    unit: Hz
    range: [50, 2000]
    label: the sample rate
    ask: How many samples a second does the trace have?

constraints:
  - refuse: length(velocity) > 60 * sample_rate
    because: A trace may last up to 60 s.

findings:
  assessment:
    label: the assessment
    source: Absent or reversed flow; a PI above the 95th centile of INTERGROWTH-21st
    applies_when: not (known(gestational_age) and gestational_age < 20)
    rules:
      - when: end_diastolic_flow != "present"
        then: urgent
        because: That is urgent, whatever else is found.
      - {when: pi_centile > 95, then: raised}
      - {when: end_diastolic_flow == "present" and pi_centile <= 95, then: normal}

  end_diastolic_flow:
    label: end-diastolic flow
    source: The trace or the report, whichever is worse
    rules:
      - {when: has_usable_trace and trace_flow == "reversed", then: reversed}
      - {when: reported_end_diastolic_flow == "reversed", then: reversed}
      - {when: has_usable_trace and trace_flow == "absent", then: absent}
      - {when: reported_end_diastolic_flow == "absent", then: absent}
      - {when: has_usable_trace and trace_flow == "present", then: present}
      - {when: reported_end_diastolic_flow == "present", then: present}

  pi: {label: the PI, source: &index The usual definition, evidence: published, formula: pulsatility_index}
  ri: {label: the RI, source: *index, evidence: published, formula: resistance_index}
  sd_ratio:
    label: the S/D
    source: *index
    evidence: published
    applies_when: end_diastolic_flow == "present"
    formula: systolic_diastolic_ratio
  heart_rate: {label: the heart rate, source: The trace or the scanner, formula: reported_heart_rate}
