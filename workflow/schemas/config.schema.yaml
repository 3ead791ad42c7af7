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
  n_pairs_list: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/n_pairs"}}
  variations:
    type: object
    additionalProperties: false
    properties:
      n_pairs: {$ref: "#/$defs/n_pairs_list"}
      flip: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/flip"}}
      per_item: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/count"}}
      n_targets: {type: array, minItems: 1, uniqueItems: true, items: {type: integer, minimum: 2}}
  protocol: {type: object, additionalProperties: false, properties: {}}
  varied:
    type: object
    additionalProperties: false
    properties:
      max_seeds: {$ref: "#/$defs/count"}
      vary: {$ref: "#/$defs/variations"}

properties:
  results_dir: {type: string, description: a folder whose name has no braces, pattern: "^[^{}]+$"}
  banner: {type: string}
  require_all_data: {type: boolean}
  only_datasets: {$ref: "#/$defs/texts"}
  only_methods: {$ref: "#/$defs/texts"}
  seeds: {$ref: "#/$defs/seeds"}
  test_share: {$ref: "#/$defs/share"}
  n_pairs: {$ref: "#/$defs/n_pairs"}
  flip: {$ref: "#/$defs/flip"}
  coverage: {$ref: "#/$defs/share"}
  significance: {$ref: "#/$defs/share"}
  replication_tolerance: {$ref: "#/$defs/positive"}
  verify_tolerance: {$ref: "#/$defs/positive"}
  bandwidths:
    type: object
    additionalProperties: false
    properties:
      low: {$ref: "#/$defs/positive"}
      high: {$ref: "#/$defs/positive"}
      count: {$ref: "#/$defs/count"}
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
    additionalProperties: false
    properties:
      table1: {$ref: "#/$defs/protocol"}
      replication: {$ref: "#/$defs/protocol"}
      beyond: {$ref: "#/$defs/protocol"}
      ecdf: {$ref: "#/$defs/protocol"}
      deviations: {$ref: "#/$defs/protocol"}
      pairs: {$ref: "#/$defs/varied"}
      stress: {$ref: "#/$defs/varied"}
      beyond_pairs: {$ref: "#/$defs/varied"}
      flips: {$ref: "#/$defs/varied"}
      privacy: {$ref: "#/$defs/varied"}
      targets: {$ref: "#/$defs/varied"}
      synthetic: {$ref: "#/$defs/varied"}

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
          additionalProperties: false
          required: [import]
          properties:
            import: {$ref: "#/$defs/import"}
            params: {type: object}
          default: sample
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
            fingerprint: {$ref: "#/$defs/sha256"}
