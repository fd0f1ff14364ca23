# The waveform network of the umbilical_doppler pack. The paper's traces are not public, so by default this learns from
# simulated ones. With --data it learns from a clinic's table instead: `id`, `velocity`, `sample_rate` and `condition`.
format: 1
title: Umbilical artery Doppler
pack: umbilical_doppler
seed: 1

data:
  description: Simulated traces; the method of Yu's paper
  simulator:
    patients: 600
    label: condition
    likeness: 0.3
    # Means for normal, low amniotic fluid, nuchal cord and malposition. The normal pulse matches the reference PI and RI;
    # every difference from it is our assumption, not a clinical figure.
    pulse:
      series: velocity
      rate_input: sample_rate
      rate: 200
      seconds: 4
      noise: 0.02
      per_minute: {means: [132, 132, 132, 132], spread: 10}
      peak: {means: [45, 42, 45, 45], spread: 8}
      end: {means: [0.39, 0.28, 0.35, 0.38], spread: 0.05}
      rise: {means: [0.25, 0.25, 0.25, 0.31], spread: 0.025}
      notch: {means: [0, 0, 0.1, 0], spread: 0.04}

inputs:
  condition: {type: choice, of: [normal, low_amniotic_fluid, nuchal_cord, malposition], label: the condition}

tasks:
  waveform:
    title: the waveform's class
    label: condition
    features: [window_at_200_hz]
    clamp: all
    split: {by: patient, test_share: 0.3}
    models:
      net: {estimator: whale_net, embedding: grid, hidden: 16-16-16, penalty: [0.03, 0.3], epochs: 100}
    compare:
      guess: {estimator: largest_class}
    notes:
      - It reads 400 samples at 200 Hz from the first clean beat's rise, as shares of the systolic velocity.
