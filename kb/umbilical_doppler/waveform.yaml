# The phase-space network of Yu's paper. It learnt from simulated traces, and has no part in the assessment.
findings:
  waveform_class:
    label: the waveform network
    model: waveform_net
    applies_when: trace_flow == "present"  # it met no other kind of trace
