# A made-up trace, with no accelerations and little variability.
id: trace-1
LB: 144
AC: 0
FM: 0
UC: 2
DL: 0
DP: 0
ASTV: 64
MSTV: 0.4
ALTV: 35
MLTV: 7
Mean: 145
Variance: 1
