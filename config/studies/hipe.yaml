description: >-
  German newspapers of HIPE-2020, from HIPE-2022 v2.1 (Ehrmann, Romanello, Doucet and Clematide;
  annotated by the impresso project; CC BY-NC-SA 4.0).
corpus:
  published: hipe
  twitter: false
train_periods:
  - {name: 1790-1829, start: 1790, end: 1829}
  - {name: 1830-1859, start: 1830, end: 1859}
  - {name: 1860-1879, start: 1860, end: 1879}
  - {name: 1880-1909, start: 1880, end: 1909}
  - {name: 1910-1929, start: 1910, end: 1929}
test_period: {name: 1930-1949, start: 1930, end: 1949}
# Articles double in length over time, so equal numbers of them would fake drift.
unit: tokens
embeddings: [mbert]
experiments: [strategies, periods, matrix]
seeds: 5
