# An example to replace with your own topic. After each edit, run `epicrisis check` on this folder.
format: 1
title: $title
use: Postmenopausal women, and men of 50 or more, who have had a DXA scan.
do_not_use: For patients. This is an example, and no clinician has reviewed it.

# What is known of a patient. An input that is left out is unknown, never zero or no.
inputs:
  t_score:
    type: number
    range: [-10, 15]  # our choice: it refuses the impossible, not the unusual
    label: the T-score
    ask: What is the lowest T-score?
  fracture:
    type: boolean
    label: a low-trauma fracture
    ask: Has there been a low-trauma fracture?
    if_true: there was a low-trauma fracture
    if_false: there was no low-trauma fracture

# What the pack concludes. A finding may use any input, and any other finding.
findings:
  density:
    label: the bone density
    source: WHO Technical Report Series 843 (1994)
    evidence: guideline
    classify: t_score
    bands:  # every value must be in exactly one
      osteoporosis: at most -2.5
      low_bone_mass: above -2.5 and below -1.0
      normal: at least -1.0

  refer:
    label: referral
    source: An example of a clinic's own policy
    rules:  # the first that holds wins
      - when: density == "osteoporosis"
        then: true
      - when: fracture
        then: true
        because: The clinic sees everyone who has had one.
    otherwise: false
