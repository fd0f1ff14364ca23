# What the temperatures show. The paper does not give its 39 functions of temperature, so these are ours. The networks
# read them, in training as in service.
findings:
  skin_asymmetry_lying:
    label: the skin asymmetry lying
    source: This calf minus the other
    formula: mean(skin_excess_lying)
    note: The greatest excess, {skin_greatest_excess_lying}, is at point {skin_warmest_point_lying}.
  skin_asymmetry_standing:
    label: the skin asymmetry standing
    source: This calf minus the other
    formula: mean(skin_excess_standing)
    note: The greatest excess, {skin_greatest_excess_standing}, is at point {skin_warmest_point_standing}.
  deep_asymmetry_lying:
    label: the deep asymmetry lying
    source: This calf minus the other
    formula: mean(deep_excess_lying)
    note: The greatest excess, {deep_greatest_excess_lying}, is at point {deep_warmest_point_lying}.
  deep_asymmetry_standing:
    label: the deep asymmetry standing
    source: This calf minus the other
    formula: mean(deep_excess_standing)
    note: The greatest excess, {deep_greatest_excess_standing}, is at point {deep_warmest_point_standing}.

  # The calf assessed, and how much warmer each of its points is than on the other calf
  skin_lying:
    label: the skin temperature lying
    working: true
    formula: left_skin_lying if assessed_leg == "left" else right_skin_lying
  skin_excess_lying:
    label: the skin excess lying
    working: true
    formula: skin_lying - (right_skin_lying if assessed_leg == "left" else left_skin_lying)
  skin_warmest_point_lying:
    label: the point of greatest skin excess lying
    working: true
    formula: where_highest(skin_excess_lying)
  skin_standing:
    label: the skin temperature standing
    working: true
    formula: left_skin_standing if assessed_leg == "left" else right_skin_standing
  skin_excess_standing:
    label: the skin excess standing
    working: true
    formula: skin_standing - (right_skin_standing if assessed_leg == "left" else left_skin_standing)
  skin_warmest_point_standing:
    label: the point of greatest skin excess standing
    working: true
    formula: where_highest(skin_excess_standing)
  deep_lying:
    label: the deep temperature lying
    working: true
    formula: left_deep_lying if assessed_leg == "left" else right_deep_lying
  deep_excess_lying:
    label: the deep excess lying
    working: true
    formula: deep_lying - (right_deep_lying if assessed_leg == "left" else left_deep_lying)
  deep_warmest_point_lying:
    label: the point of greatest deep excess lying
    working: true
    formula: where_highest(deep_excess_lying)
  deep_standing:
    label: the deep temperature standing
    working: true
    formula: left_deep_standing if assessed_leg == "left" else right_deep_standing
  deep_excess_standing:
    label: the deep excess standing
    working: true
    formula: deep_standing - (right_deep_standing if assessed_leg == "left" else left_deep_standing)
  deep_warmest_point_standing:
    label: the point of greatest deep excess standing
    working: true
    formula: where_highest(deep_excess_standing)

  # The point that most exceeds the other calf
  skin_greatest_excess_lying: {label: the greatest skin excess lying, working: true, formula: "max(skin_excess_lying)"}
  skin_greatest_excess_standing:
    label: the greatest skin excess standing
    working: true
    formula: max(skin_excess_standing)
  deep_greatest_excess_lying: {label: the greatest deep excess lying, working: true, formula: "max(deep_excess_lying)"}
  deep_greatest_excess_standing:
    label: the greatest deep excess standing
    working: true
    formula: max(deep_excess_standing)

  # The point that most falls short of it
  skin_least_excess: {label: the least skin excess, working: true, formula: "min(skin_excess_lying)"}
  deep_least_excess: {label: the least deep excess, working: true, formula: "min(deep_excess_lying)"}

  # How uneven the excess is
  skin_excess_range:
    label: the range of skin excess
    working: true
    formula: max(skin_excess_standing) - min(skin_excess_standing)
  deep_excess_range:
    label: the range of deep excess
    working: true
    formula: max(deep_excess_standing) - min(deep_excess_standing)

  # The excess low on the medial side
  skin_ankle_excess:
    label: the skin excess above the ankle
    working: true
    formula: mean(skin_excess_standing[9, 12])
  deep_ankle_excess:
    label: the deep excess above the ankle
    working: true
    formula: mean(deep_excess_standing[9, 12])

  # The excess down the middle of the calf
  deep_middle_excess: {label: the deep mid-calf excess, working: true, formula: "mean(deep_excess_lying[2, 5, 8])"}

  # Medial minus lateral
  skin_medial_lying:
    label: the medial skin gradient lying
    working: true
    formula: mean(skin_lying[3, 6, 9, 12] - skin_lying[1, 4, 7, 10])
  skin_medial_standing:
    label: the medial skin gradient standing
    working: true
    formula: mean(skin_standing[3, 6, 9, 12] - skin_standing[1, 4, 7, 10])
  deep_medial_lying:
    label: the medial deep gradient lying
    working: true
    formula: mean(deep_lying[3, 6, 9, 12] - deep_lying[1, 4, 7, 10])
  deep_medial_standing:
    label: the medial deep gradient standing
    working: true
    formula: mean(deep_standing[3, 6, 9, 12] - deep_standing[1, 4, 7, 10])

  # Top minus bottom
  skin_downward_lying:
    label: the downward skin gradient lying
    working: true
    formula: mean(skin_lying[1, 2, 3] - skin_lying[10, 11, 12])
  skin_downward_standing:
    label: the downward skin gradient standing
    working: true
    formula: mean(skin_standing[1, 2, 3] - skin_standing[10, 11, 12])
  deep_downward_lying:
    label: the downward deep gradient lying
    working: true
    formula: mean(deep_lying[1, 2, 3] - deep_lying[10, 11, 12])
  deep_downward_standing:
    label: the downward deep gradient standing
    working: true
    formula: mean(deep_standing[1, 2, 3] - deep_standing[10, 11, 12])

  # Range
  skin_range_lying: {label: the skin range lying, working: true, formula: "max(skin_lying) - min(skin_lying)"}
  skin_range_standing:
    label: the skin range standing
    working: true
    formula: max(skin_standing) - min(skin_standing)
  deep_range_lying: {label: the deep range lying, working: true, formula: "max(deep_lying) - min(deep_lying)"}
  deep_range_standing:
    label: the deep range standing
    working: true
    formula: max(deep_standing) - min(deep_standing)

  # The hottest point, above the calf's mean
  skin_hot_lying: {label: the skin hot spot lying, working: true, formula: "max(skin_lying) - mean(skin_lying)"}
  skin_hot_standing:
    label: the skin hot spot standing
    working: true
    formula: max(skin_standing) - mean(skin_standing)
  deep_hot_lying: {label: the deep hot spot lying, working: true, formula: "max(deep_lying) - mean(deep_lying)"}
  deep_hot_standing:
    label: the deep hot spot standing
    working: true
    formula: max(deep_standing) - mean(deep_standing)

  # The coldest point, below it
  skin_cold: {label: the skin cold spot, working: true, formula: "mean(skin_lying) - min(skin_lying)"}
  deep_cold: {label: the deep cold spot, working: true, formula: "mean(deep_lying) - min(deep_lying)"}

  # The mean deviation from it
  skin_scatter: {label: the skin scatter, working: true, formula: "mean(abs(skin_lying - mean(skin_lying)))"}
  deep_scatter: {label: the deep scatter, working: true, formula: "mean(abs(deep_lying - mean(deep_lying)))"}

  # Standing minus lying
  skin_on_standing: {label: the skin change on standing, working: true, formula: "mean(skin_standing - skin_lying)"}
  deep_on_standing: {label: the deep change on standing, working: true, formula: "mean(deep_standing - deep_lying)"}

  # Deep minus skin
  inward_lying: {label: the inward gradient lying, working: true, formula: "mean(deep_lying - skin_lying)"}
  inward_standing: {label: the inward gradient standing, working: true, formula: "mean(deep_standing - skin_standing)"}
