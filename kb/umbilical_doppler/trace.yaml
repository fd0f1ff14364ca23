# What the envelope shows. A flat, short, artefact-ridden or upside-down trace makes all of it not applicable.
findings:
  beats: {label: the number of beats measured, formula: "pulse_beats(velocity, sample_rate)", working: true}
  systolic: {label: the systolic velocity, formula: "pulse_peak(velocity, sample_rate)", working: true}
  diastolic: {label: the end-diastolic velocity, formula: "pulse_end(velocity, sample_rate)", working: true}
  mean_velocity: {label: the mean velocity, formula: "pulse_mean(velocity, sample_rate)", working: true}
  trace_heart_rate: {label: the heart rate, formula: "pulse_rate(velocity, sample_rate)", working: true}

  trace_pi: {label: the PI, formula: (systolic - diastolic) / mean_velocity, working: true}
  trace_ri: {label: the RI, formula: (systolic - diastolic) / systolic, working: true}
  trace_sd: {label: the S/D, applies_when: trace_flow == "present", formula: systolic / diastolic, working: true}

  trace_flow:
    label: the flow at the end of the trace's typical beat
    working: true
    classify: diastolic / systolic
    bands:  # A trace is never exactly zero. Calling 4% of the peak zero is our choice.
      reversed: below -0.04
      absent: at least -0.04 and at most 0.04
      present: above 0.04

  has_usable_trace:
    label: a usable trace
    if_true: the trace is usable
    if_false: there is no usable trace
    working: true
    formula: known(velocity) and known(sample_rate) and applies(trace_flow)

  # What the network reads. It was trained on this rate and length, so a change here needs a new one.
  window_at_200_hz:
    label: the trace's first two seconds
    working: true
    formula: pulse_window(velocity, sample_rate, 200, 400) / systolic
