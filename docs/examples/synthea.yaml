# Synthea sends every T-score under the forearm's code. This reads it as the femoral neck's.
format: 1
packs:
  osteoporosis:
    femoral_neck_t: {observation: [loinc 38265-5]}
