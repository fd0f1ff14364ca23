# The networks of Vedenyapin and Losev. They learnt from simulated calves, and have no part in the advice from Wells.
findings:
  venous_pattern:
    label: the venous pattern
    source: Simulated calves; the method of Vedenyapin and Losev
    cascade:
      - {ask: post_thrombotic_net, then: post_thrombotic}
      - {ask: thrombosis_net, then: acute_thrombosis}
      - {ask: varicose_net, then: varicose}
      # The paper ends in "healthy" once and in "thrombosis" once. Ours is no pattern only if the general net agrees.
      - {ask: illness_net, then: indeterminate}
    otherwise: no_pattern
    note: >
      Against the other calf, the skin stands out most at point {skin_warmest_point_standing}
      ({skin_greatest_excess_standing}, standing), and the depth at point {deep_warmest_point_lying}
      ({deep_greatest_excess_lying}, lying). Thermometry never rules out a thrombosis.

  calf_health:
    label: healthy or ill
    source: Simulated calves; the method of Vedenyapin and Losev
    classify: illness_net
    bands: {healthy: at most 0.5, ill: above 0.5}

  post_thrombotic_net: {label: the post-thrombotic net, model: venous_post_thrombotic, working: true}
  thrombosis_net: {label: the thrombosis net, model: venous_acute_thrombosis, working: true}
  varicose_net: {label: the varicose net, model: venous_varicose, working: true}
  illness_net: {label: the healthy-or-ill net, model: calf_ill, working: true}
