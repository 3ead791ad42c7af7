$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's settings, after the user's are laid over config/config.yaml.
type: object
additionalProperties: false

$defs:
  name:
    description: a name of at most 60 printable characters that starts with a letter or digit
    pattern: '^[^\W_]([^\x00-\x1f\x7f]{0,58}[^\s\x00-\x1f\x7f])?\Z'
  text: {type: string, minLength: 1}
  texts: {type: array, items: {type: string}, uniqueItems: true}
  count: {type: integer, minimum: 1}
  positive: {type: number, exclusiveMinimum: 0}
  share: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  flip: {type: number, minimum: 0, maximum: 0.5}
  n_pairs: {type: integer, minimum: 1, maximum: 10000000}
  url: {type: string, description: "an http or https address", pattern: "^https?://"}
  sha256: {type: string, description: 64 hexadecimal digits in lower case, pattern: "^[0-9a-f]{64}$"}
  import:
    type: string
    description: an import path such as package.module.Class
    pattern: '^\w+(\.\w+)*[.:]\w+$'
  seeds:
    description: a number of seeds, counted from 0, or a list of them
    type: [integer, array]
    minimum: 1
    maximum: 100000
    minItems: 1
    uniqueItems: true
    items: {type: integer, minimum: 0, maximum: 4294967295}
  sd: {type: number, minimum: 0}
  per_item: {type: [integer, "null"], minimum: 1}
  n_targets: {type: [integer, "null"], minimum: 2}
  groups: {type: [integer, string], description: a number of groups or a feature's name, minimum: 1}
  bandwidths:
    type: object
    additionalProperties: false
    required: [low, high, count]
    properties:
      low: {$ref: "#/$defs/positive"}
      high: {$ref: "#/$defs/positive"}
      count: {$ref: "#/$defs/count"}
  pairing:
    description: random, rounds, close, groups, or an import path with params
    type: [string, object]
    pattern: "^(random|rounds|close|groups)$"
    <<: &declaration
      additionalProperties: false
      required: [import]
      properties:
        import: {$ref: "#/$defs/import"}
        params: {type: object}
  judge:
    description: >-
      null or {import: ..., params: ...}; the built-in judges are set by flip, blur, tie_gap and shared_error
    type: [object, "null"]
    <<: *declaration
  metric:
    description: mse, mae, r2, spearman, or a function's import path
    type: [string, object]
    pattern: '^(mse|mae|r2|spearman|\w+(\.\w+)*[.:]\w+)$'
    additionalProperties: false
    required: [import]
    properties:
      import: {$ref: "#/$defs/import"}
      params: {type: object}
      name: {$ref: "#/$defs/identifier"}
      greater_is_better: {type: boolean}
  identifier:
    type: string
    description: a name of at most 60 ASCII letters, digits and underscores that starts with a letter
    pattern: '^[A-Za-z][A-Za-z0-9_]{0,59}\Z'

  experiment:
    type: object
    additionalProperties: false
    properties:
      methods: {$ref: "#/$defs/texts"}
      max_seeds: {$ref: "#/$defs/count"}
      data: {enum: [datasets, paper, synthetic, scenarios], default: datasets}
      settings:
        type: object
        additionalProperties: false
        properties: &protocol
          n_pairs: &n_pairs {$ref: "#/$defs/n_pairs"}
          test_share: &share {$ref: "#/$defs/share"}
          bandwidths: &bandwidths {$ref: "#/$defs/bandwidths"}
          coverage: *share
          n_targets: &n_targets {$ref: "#/$defs/n_targets"}
          pairing: &pairing {$ref: "#/$defs/pairing"}
          per_item: &per_item {$ref: "#/$defs/per_item"}
          window: *share
          groups: &groups {$ref: "#/$defs/groups"}
          flip: &flip {$ref: "#/$defs/flip"}
          blur: &sd {$ref: "#/$defs/sd"}
          tie_gap: *sd
          shared_error: *sd
          judge: &judge {$ref: "#/$defs/judge"}
      vary:
        type: object
        additionalProperties: false
        patternProperties:
          '^params\.\w+(\.params\.\w+)*$': &values {type: array, minItems: 1, uniqueItems: true}
        properties:
          n_pairs: {<<: *values, items: *n_pairs}
          test_share: {<<: *values, items: *share}
          bandwidths: {<<: *values, items: *bandwidths}
          coverage: {<<: *values, items: *share}
          n_targets: {<<: *values, items: *n_targets}
          pairing: {<<: *values, items: *pairing}
          per_item: {<<: *values, items: *per_item}
          window: {<<: *values, items: *share}
          groups: {<<: *values, items: *groups}
          flip: {<<: *values, items: *flip}
          blur: {<<: *values, items: *sd}
          tie_gap: {<<: *values, items: *sd}
          shared_error: {<<: *values, items: *sd}
          judge: {<<: *values, items: *judge}
      metrics:
        <<: *values
        items:
          type: string
          description: a metric's name. Declare a function under the top-level metrics, and name it here
          pattern: '^\w+$'
      default: {type: boolean, default: true}
      section: {type: string, minLength: 1, default: Your experiments}
      title: {$ref: "#/$defs/text"}
      caption: {type: string}
      figure: {anyOf: [{const: false}, {$ref: "#/$defs/identifier"}]}
      table: {$ref: "#/$defs/import"}
      needs: {$ref: "#/$defs/texts"}
      study: {type: string, description: a module's import path, pattern: '^\w+(\.\w+)*$'}
      params: {type: object}
      cost: {$ref: "#/$defs/positive"}

properties:
  results_dir: {type: string, description: a folder whose name has no braces, pattern: "^[^{}]+$"}
  banner: {type: string}
  require_all_data: {type: boolean}
  only_datasets: {$ref: "#/$defs/texts"}
  only_methods: {$ref: "#/$defs/texts"}
  seeds: {$ref: "#/$defs/seeds"}
  <<: *protocol
  metrics: {<<: *values, items: {$ref: "#/$defs/metric"}}
  ranks:
    type: object
    additionalProperties: false
    properties:
      experiment: {type: string}
      reference: {type: string}
  significance: {$ref: "#/$defs/share"}
  replication_tolerance: {$ref: "#/$defs/positive"}
  verify_tolerance: {$ref: "#/$defs/positive"}
  download:
    type: object
    additionalProperties: false
    properties:
      timeout: {$ref: "#/$defs/positive"}
      attempts: {type: integer, minimum: 1, maximum: 10}
  blocks:
    type: object
    additionalProperties: false
    properties:
      seconds: {$ref: "#/$defs/positive"}
      max: {$ref: "#/$defs/count"}

  experiments:
    type: object
    propertyNames: {$ref: "#/$defs/identifier"}
    additionalProperties: {$ref: "#/$defs/experiment"}

  synthetic:
    type: object
    additionalProperties: false
    properties:
      targets: {type: array, minItems: 1, uniqueItems: true, items: {enum: [normal, uniform, lognormal]}}
      seeds: {$ref: "#/$defs/seeds"}
      n_unlabeled: {type: integer, minimum: 10}
      n_test: {$ref: "#/$defs/count"}
      d: {$ref: "#/$defs/count"}
      noise: {$ref: "#/$defs/positive"}

  theorems:
    description: The keyword arguments of each experiment's `run`.
    type: object

  methods:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [import]
      properties:
        import: {$ref: "#/$defs/import"}
        params: {type: object, default: {}}
        supervised: {type: boolean, default: false}
        marginal:
          description: sample, kde, or an import path with params
          type: [string, object]
          pattern: "^(sample|kde)$"
          <<: *declaration
          default: sample
        batch: {$ref: "#/$defs/text"}
        cost: {type: number, exclusiveMinimum: 0, default: 0.01}
        experiments: {$ref: "#/$defs/texts"}

  datasets:
    description: a table of definitions; to run some of them, use only_datasets
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [target]
      dependentRequired: {file: [sha256, urls, layout], package: [layout]}
      properties:
        path: {$ref: "#/$defs/text"}
        url: {$ref: "#/$defs/url"}
        sha256: {$ref: "#/$defs/sha256"}
        target: {$ref: "#/$defs/text"}
        drop: {$ref: "#/$defs/texts"}
        one_hot: {$ref: "#/$defs/texts"}
        decimal: {enum: [".", ","]}
        encoding: {$ref: "#/$defs/text"}
        sheet: {$ref: "#/$defs/text"}
        rows: {$ref: "#/$defs/count"}
        source: {type: string}
        credit: {type: string}
        file: {type: string, description: a file's name with no folder, pattern: '^\w[\w.-]*$'}
        urls: {type: array, items: {$ref: "#/$defs/url"}}
        layout:
          type: object
          additionalProperties: false
          required: [columns]
          dependentRequired: {member_sha256: [member]}
          properties:
            columns: {$ref: "#/$defs/texts"}
            separator: {$ref: "#/$defs/text"}
            header: {type: boolean}
            member: {$ref: "#/$defs/text"}
            member_sha256: {$ref: "#/$defs/sha256"}
        package:
          type: object
          additionalProperties: false
          required: [import, fingerprint]
          properties:
            import: {$ref: "#/$defs/import"}
            params: {type: object}
            columns: {$ref: "#/$defs/texts"}
            decimals: {$ref: "#/$defs/count"}
            dropped: {$ref: "#/$defs/count"}
            fingerprint: {$ref: "#/$defs/sha256"}
