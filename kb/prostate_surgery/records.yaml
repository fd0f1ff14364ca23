# Where a health record holds the inputs. The shelf life is ours.
records:
  ipss: {observation: [loinc 80891-5], within: 1 year, unit_spellings: [score, points]}
