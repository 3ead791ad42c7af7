# The paper's protocol. Change it with --config, or with a file of your own that holds only what differs.
# README.md, beside this file, describes every key.

results_dir: results
banner: ""
require_all_data: false
only_datasets: []
only_methods: []

seeds: 30
test_share: 0.2
bandwidths: {low: 0.1, high: 20, count: 10}
n_targets: null  # The marginal comes from all training targets.

# Which pairs are compared: random, rounds (per_item), close (window) or groups (groups).
n_pairs: 5000
pairing: random
per_item: null
window: 0.1
groups: 10

# The judges are exact until one of these is set.
flip: 0.0
blur: 0.0
tie_gap: 0.0
shared_error: 0.0
judge: null

metrics: [mse]
coverage: 0.9
significance: 0.05
ranks: {experiment: beyond, reference: ""}

# A cell replicates if it is this close to the printed mean; `verify` allows a far smaller difference.
replication_tolerance: 0.05
verify_tolerance: 0.001

download: {timeout: 8, attempts: 3}
blocks: {seconds: 45, max: 20}

# An experiment's methods are those that it lists, and those that list it.
experiments:
  replay:
    section: &benchmark The benchmark
    title: The printed Table 1, replayed
    caption: Mean (sd) of the test MSE, as printed and as computed again with the authors' draws and faults.
    study: uncoupled.experiments.studies.replay
    data: paper
    methods: [LR, SVMRank, RA, TT]
    cost: 0.4
    figure: false
  table1:
    section: *benchmark
    title: "Table 1: The methods as the paper describes them"
    figure: table1_seeds
  replication:
    section: *benchmark
    title: Our Table 1 beside the printed one
    caption: Mean (sd) of the test MSE. A variant stands beside its base method's printed figure.
    table: uncoupled.experiments.tables.replication.cells
    figure: false
  pairs:
    section: *benchmark
    title: Error against the number of comparisons
    max_seeds: 10
    vary: {n_pairs: &doubling [20, 40, 80, 160, 320, 640, 1280, 2560, 5120, 10240]}

  synthetic:
    default: false
    section: Synthetic data
    title: Learning curves on generated data
    caption: The marginal is exact. RA's line is exact for a uniform target only.
    data: synthetic
    vary: {n_pairs: *doubling}
  ecdf:
    default: false
    section: &sample Only a sample of targets
    title: The empirical CDF in place of the KDE
    figure: false
  targets:
    default: false
    section: *sample
    title: Error against the size of the target sample
    caption: Half of the training rows are unlabeled, and the sample comes from the other half.
    vary: {n_targets: [10, 20, 40, 80, 160, 320, 640, 1280]}

  beyond:
    default: false
    section: &beyond Beyond the paper
    title: Calibrated ranking beside the other methods
    caption: >-
      The splits and pairs are Table 1's. CR's constants were chosen on synthetic data and on other seeds of
      these same datasets.
    figure: beyond_seeds
  stress:
    default: false
    section: *beyond
    title: Harder settings
    caption: >-
      A share of the verdicts is flipped (flip), the comparisons are few (n_pairs), or each item is compared
      only once (per_item).
    vary: {flip: [0.2], n_pairs: [100], per_item: [1]}
    figure: false
  beyond_pairs:
    default: false
    section: *beyond
    title: CR against the number of comparisons
    max_seeds: 10
    vary: {n_pairs: [20, 80, 320, 1280, 5120, 10240]}
  flips:
    default: false
    section: *beyond
    title: Error against the share of flipped comparisons
    caption: Flips shrink RA and TT toward the mean, whereas CR estimates their share.
    max_seeds: 10
    vary: {flip: [0.0, 0.1, 0.2, 0.3]}
  privacy:
    default: false
    section: *beyond
    title: What comparisons give away
    caption: >-
      The leak is the share of the variance of the training items' own targets that comparisons, features and
      marginal recover. The own leak is that less the R² on unseen rows. Items that are compared often are not
      private.
    max_seeds: 10
    vary: {per_item: [1, 2, 4, 8, 32]}
    metrics: [leak, own_leak]
  robustness:
    default: false
    section: &surveys Off the protocol
    title: Robustness of calibrated ranking
    caption: >-
      Simulated surveys that depart from the benchmark's protocol: how far CR's reported accuracy exceeds that
      on fresh items, the coverage of its intervals, and its error against simpler fits.
    study: uncoupled.experiments.studies.robustness
    data: scenarios
    methods: [CR, CR-linear]
    max_seeds: 10
    params: {n_items: 300, n_fresh: 1000, n_known: 30}
    cost: 12
    figure: false
  adaptive:
    default: false
    section: *surveys
    title: Chosen pairs against random ones
    caption: >-
      CR spends a budget of comparisons in rounds, and chooses the pairs of each from the answers so far. The
      splits are Table 1's, and the simulated judge answers only what is asked.
    study: uncoupled.experiments.studies.adaptive
    methods: [CR]
    max_seeds: 10
    params:
      budgets: [1000, 5000]
      rounds: 5
      side_seeds: 10
      more_random: [2500, 15000, 45000]
      flip: 0.1
    needs: [beyond]
    cost: 12

  ladder:
    default: false
    section: Deviations
    title: From printed to correct
    caption: The mean test MSE, from the replay to our Table 1 a step at a time.
    study: uncoupled.experiments.studies.ladder
    data: paper
    methods: [SVMRank, RA, TT]
    needs: [replay, table1]
    cost: 0.4
    figure: false
  deviations:
    default: false
    section: Deviations
    title: One choice at a time
    caption: The mean test MSE of variants that each change one thing in our methods.
    table: uncoupled.experiments.tables.replication.variants
    needs: [replay]
    figure: false

synthetic:
  targets: [normal, uniform, lognormal]
  seeds: 100
  n_unlabeled: 100000
  n_test: 20000
  d: 5
  noise: 0.1

# Methods of one batch share a job, as they take less time to fit than to import.
methods:
  LR:
    import: sklearn.linear_model.LinearRegression
    supervised: true
    batch: linear
    cost: 0.002
    experiments: [table1, replication, pairs, beyond, stress, beyond_pairs, flips, ecdf, targets, synthetic]
  SVMRank:
    import: uncoupled.SVMRank
    marginal: kde
    batch: linear
    experiments: [table1, replication, pairs, deviations, synthetic]
  RA:
    import: uncoupled.RiskApproximation
    marginal: kde
    batch: linear
    experiments: &everywhere
      [table1, replication, pairs, beyond, stress, beyond_pairs, flips, ecdf, deviations, synthetic]
  TT:
    import: uncoupled.TargetTransformation
    marginal: kde
    batch: linear
    experiments: *everywhere
  CR:
    import: uncoupled.CalibratedRanking
    cost: 0.8
    experiments: [beyond, stress, beyond_pairs, flips, privacy]
  CR-linear:
    import: uncoupled.CalibratedRanking
    params: {regressor: linear}
    cost: 0.02
    experiments: [beyond, stress, beyond_pairs, flips, synthetic]

  # Uncoupled rivals.
  Logistic:
    import: uncoupled.experiments.methods.rivals.LogisticRanking
    batch: variants
    experiments: [beyond]
  RA-trees:
    import: uncoupled.RiskApproximation
    params:
      # A share of the rows, so that a leaf holds about as many comparisons on every dataset.
      regressor: &trees {import: sklearn.ensemble.ExtraTreesRegressor, params: {min_samples_leaf: 0.002}}
    marginal: kde
    batch: rivals
    cost: 0.2
    experiments: [beyond]
  Rank-trees:
    import: uncoupled.experiments.methods.rivals.RankThenRegress
    params: {regressor: *trees, C: 10}
    batch: rivals
    cost: 0.2
    experiments: [beyond]

  # References, which get the labels.
  RF:
    import: sklearn.ensemble.RandomForestRegressor
    supervised: true
    batch: trees
    cost: 0.5
    experiments: [beyond]
  GB:
    import: sklearn.ensemble.HistGradientBoostingRegressor
    supervised: true
    batch: trees
    cost: 0.15
    experiments: [beyond]
  ET:
    import: sklearn.ensemble.ExtraTreesRegressor
    supervised: true
    batch: trees
    cost: 0.3
    experiments: [beyond]
  Ensemble:
    import: uncoupled.experiments.methods.references.SupervisedEnsemble
    supervised: true
    cost: 0.6
    experiments: [beyond]

  # Each of these changes one thing in a method of the paper. RA-released has all of the released code's choices.
  RA-ecdf:
    import: uncoupled.RiskApproximation
    batch: variants
    experiments: [ecdf, targets, deviations]
  TT-ecdf:
    import: uncoupled.TargetTransformation
    batch: variants
    experiments: [ecdf, targets, deviations]
  RA-released:
    import: uncoupled.RiskApproximation
    params: {line: least_squares, tail: 0, n_grid: 1000, lam: released}
    marginal: kde
    batch: linear
    experiments: [replication, deviations]
  RA-squares:
    import: uncoupled.RiskApproximation
    params: {line: least_squares}
    marginal: kde
    batch: variants
    experiments: [deviations]
  RA-small-lambda:
    import: uncoupled.RiskApproximation
    params: {lam: released}
    marginal: kde
    batch: variants
    experiments: [deviations]
  RA-best-lambda:
    import: uncoupled.RiskApproximation
    params: {lam: optimal}
    marginal: kde
    batch: variants
    experiments: [deviations]
  RA-wide:
    import: uncoupled.RiskApproximation
    marginal: &wide {import: uncoupled.KDEMarginal, params: {bandwidth: 2.31}}  # the grid's second value
    batch: variants
    experiments: [deviations]
  TT-wide:
    import: uncoupled.TargetTransformation
    marginal: *wide
    batch: variants
    experiments: [deviations]
  RA-upper-rank:
    import: uncoupled.RiskApproximation
    marginal: {import: uncoupled.experiments.methods.variants.UpperRankMarginal}
    batch: variants
    experiments: [deviations]
  SVMRank-argsort:
    import: uncoupled.experiments.methods.variants.ArgsortSVMRank
    marginal: kde
    batch: variants
    experiments: [deviations]

datasets:
  housing:
    rows: 506
    file: housing.data
    sha256: baadf72995725d76efe787b664e1f083388c79ba21ef9a7990d87f774184735a
    urls:
      - https://archive.ics.uci.edu/ml/machine-learning-databases/housing/housing.data
      - https://raw.githubusercontent.com/aamini/evidential-deep-learning/d1d8e395fb083308d14fa92c5ce766e97b2a066a/neurips2020/data/uci/boston-housing/boston_housing.txt
    layout:
      separator: whitespace
      columns: [CRIM, ZN, INDUS, CHAS, NOX, RM, AGE, DIS, RAD, TAX, PTRATIO, B, LSTAT, MEDV]
    target: MEDV
    package:
      import: mlxtend.data.boston_housing_data
      fingerprint: 65bbbf24d6f69a662a9a05ef752ea93ca07fc3bdc63bb658f5a0fed3ea97ad9b
    source: UCI Repository
    credit: >-
      Harrison and Rubinfeld, 1978. No known licence. Its column B builds in the assumption that racial
      segregation raises prices; it is here only because the paper uses it
  diabetes:
    rows: 442
    layout:
      columns: [age, sex, bmi, bp, s1, s2, s3, s4, s5, s6, progression]
    target: progression
    package:
      import: sklearn.datasets.load_diabetes
      params: {return_X_y: true}
      fingerprint: 091d04a47eb1e3f6d01acb93211995873ddf489aad660d8659ad955c5d92e503
    source: Efron et al. (2004)
    credit: Efron, Hastie, Johnstone and Tibshirani, 2004, as carried by scikit-learn
  airfoil:
    rows: 1503
    file: airfoil_self_noise.dat
    sha256: 74c75fd71783f1e6b71f8a622b993dc592897a97cd689c5090a07147a1b097b3
    urls:
      - https://archive.ics.uci.edu/ml/machine-learning-databases/00291/airfoil_self_noise.dat
      - https://archive.ics.uci.edu/static/public/291/airfoil+self+noise.zip
      - https://raw.githubusercontent.com/ryantibs/conformal/15c51c66e3e5cab578a5c4ebd7494685efa83788/tibshirani2019/airfoil.txt
    layout:
      separator: whitespace
      columns: [frequency, angle, chord, velocity, thickness, sound_level]
    target: sound_level
    source: UCI Repository
    credit: Brooks, Pope and Marcolini, 1989. doi:10.24432/C5VW2C, CC BY 4.0
  concrete:
    rows: 1030
    file: Concrete_Data.xls
    sha256: 710076c66b9ca3f8050e7942f3dcbdbe04013534daeb0077ffd3079a52d8e0c4
    urls:
      - https://archive.ics.uci.edu/ml/machine-learning-databases/concrete/compressive/Concrete_Data.xls
      - https://archive.ics.uci.edu/static/public/165/concrete+compressive+strength.zip
      - https://raw.githubusercontent.com/aamini/evidential-deep-learning/d1d8e395fb083308d14fa92c5ce766e97b2a066a/neurips2020/data/uci/concrete/Concrete_Data.xls
    layout:
      header: true
      columns: [cement, slag, fly_ash, water, plasticizer, coarse, fine, age, strength]
    target: strength
    source: UCI Repository
    credit: Yeh, 1998. doi:10.24432/C5PK67, CC BY 4.0
  powerplant:
    rows: 9568
    file: CCPP.zip
    sha256: cc7b2a4977c0a44e8221c91d9a7e5746b3c68186cff7e5c61c70af6432b98c7a
    urls:
      - https://archive.ics.uci.edu/ml/machine-learning-databases/00294/CCPP.zip
      - https://archive.ics.uci.edu/static/public/294/combined+cycle+power+plant.zip
      - https://raw.githubusercontent.com/aamini/evidential-deep-learning/d1d8e395fb083308d14fa92c5ce766e97b2a066a/neurips2020/data/uci/power-plant/Folds5x2_pp.xlsx
    layout:
      member: CCPP/Folds5x2_pp.xlsx
      member_sha256: ccd490981db2a2f079963b3d9f0aea30d9d338900a0285428dfc6385396f4651
      header: true
      columns: [AT, V, AP, RH, PE]
    target: PE
    source: UCI Repository
    credit: Tüfekci and Kaya, 2014. doi:10.24432/C5002N, CC BY 4.0
  mpg:
    rows: 392
    file: auto-mpg.data
    sha256: 48b830e11feee5572525f8f1691ddb9d38d3d7b7063edcd8fca672c2a5e17d8d
    urls:
      - https://archive.ics.uci.edu/ml/machine-learning-databases/auto-mpg/auto-mpg.data
      - https://archive.ics.uci.edu/static/public/9/auto+mpg.zip
    layout:
      separator: whitespace
      columns: [mpg, cylinders, displacement, horsepower, weight, acceleration, year, origin, name]
    target: mpg
    drop: [name]
    package:
      import: mlxtend.data.autompg_data
      columns: [cylinders, displacement, horsepower, weight, acceleration, year, origin, name, mpg]
      dropped: 6  # The package has already dropped the rows with no horsepower.
      fingerprint: cc10ef9ec597e00b4f79d26dcbad2c2ea70848d6e689a1984f504ce8e7762ed2
    source: UCI Repository
    credit: Quinlan, 1993. doi:10.24432/C5859H, CC BY 4.0
  redwine:
    rows: 1599
    file: winequality-red.csv
    sha256: 4a402cf041b025d4566d954c3b9ba8635a3a8a01e039005d97d6a710278cf05e
    urls:
      - https://archive.ics.uci.edu/ml/machine-learning-databases/wine-quality/winequality-red.csv
      - https://archive.ics.uci.edu/static/public/186/wine+quality.zip
      - https://raw.githubusercontent.com/zygmuntz/wine-quality/5896f43e4ef7f64ac83a8e85a93fcc03293c0347/winequality/winequality-red.csv
    layout: &wine
      separator: ";"
      header: true
      columns: [fixed_acidity, volatile_acidity, citric_acid, sugar, chlorides, free_so2, total_so2, density,
                pH, sulphates, alcohol, quality]
    target: quality
    source: UCI Repository
    credit: Cortez, Cerdeira, Almeida, Matos and Reis, 2009. doi:10.24432/C56S3T, CC BY 4.0
  whitewine:
    rows: 4898
    file: winequality-white.csv
    sha256: 76c3f809815c17c07212622f776311faeb31e87610d52c26d87d6e361b169836
    urls:
      - https://archive.ics.uci.edu/ml/machine-learning-databases/wine-quality/winequality-white.csv
      - https://archive.ics.uci.edu/static/public/186/wine+quality.zip
      - https://raw.githubusercontent.com/zygmuntz/wine-quality/5896f43e4ef7f64ac83a8e85a93fcc03293c0347/winequality/winequality-white.csv
    layout: *wine
    target: quality
    source: UCI Repository
    credit: Cortez, Cerdeira, Almeida, Matos and Reis, 2009. doi:10.24432/C56S3T, CC BY 4.0
  abalone:
    rows: 4177
    file: abalone.data
    sha256: de37cdcdcaaa50c309d514f248f7c2302a5f1f88c168905eba23fe2fbc78449f
    urls:
      - https://archive.ics.uci.edu/ml/machine-learning-databases/abalone/abalone.data
      - https://archive.ics.uci.edu/static/public/1/abalone.zip
    layout:
      separator: ","
      columns: [sex, length, diameter, height, whole, shucked, viscera, shell, rings]
    target: rings
    one_hot: [sex]
    package:
      import: sklego.datasets.load_abalone
      params: {as_frame: true}
      decimals: 4
      fingerprint: 59f71ec34ee18f72940e7829bad8d82754e982d6fa627d04220077200244b55e
    source: UCI Repository
    credit: Nash, Sellers, Talbot, Cawthorn and Ford, 1994. doi:10.24432/C55C7W, CC BY 4.0

theorems:
  lemma1: {seed: 0, n_pairs: 500000, noise: 0.1}
  theorem1: {seed: 0, n_unlabeled: 1000000, d: 5, noise: 0.1, n_pilot_pairs: 2000000, n_pairs: 50, n_repeats: 100000}
  lemma2: {seed: 0, n_hypotheses: 40, n_pairs: 5000, n_repeats: 100, noise: 0.1}
  theorem2:
    seed: 0
    d: 5
    noise: 0.1
    n_population: 1000000
    n_large: 50000
    n_pairs: [20, 40, 80, 160, 320, 640, 1280, 2560, 5120, 10240]
    n_unlabeled: [20, 40, 80, 160, 320, 640, 1280]
    n_repeats: 25
  theorem3: {seed: 0, n_pairs: 2000000}
  theorem4: {seed: 0, n_population: 500000, n_grid: 2001, sigmas: [0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4]}
  theorem5: {seed: 0, n_targets: [16, 64, 256, 1024, 4096, 16384], n_repeats: 400, n_quadrature: 200000}
