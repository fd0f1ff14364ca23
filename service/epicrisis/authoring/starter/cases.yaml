# Patients, and what you expect of each. `epicrisis check` runs them, and says what they never reach.
cases:
  - name: a T-score of exactly -2.5 is osteoporosis
    given: {t_score: -2.5}
    expect: {density: osteoporosis, refer: yes}

  - name: a fracture is referred at any density
    given: {t_score: -1.8, fracture: yes}
    expect: {density: low_bone_mass, refer: yes}

  - name: a T-score of exactly -1.0 is normal
    given: {t_score: -1.0, fracture: no}
    expect: {density: normal, refer: no}

  - name: without the history, the referral waits for it
    given: {t_score: 0}
    unknown: [refer]
    asks: [fracture]
