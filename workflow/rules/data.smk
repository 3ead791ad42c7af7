rule download:
    """Fill data/raw if it can, and record the outcome. Local, as compute nodes often have no network."""
    input:
        own_file,
        dataset_code("datasets.download"),
    output:
        "data/status/{dataset}.json",
    log:
        "data/logs/download/{dataset}.log",
    benchmark:
        "data/benchmarks/download/{dataset}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=small_memory,
        runtime=small_runtime,
    params:
        settings=lambda w: as_json(name=DATASETS[w.dataset], dataset=dataset_of(w), download=DOWNLOAD),
    shell:
        "step datasets.download {log:q} {params.settings:q} --out {output:q}"


checkpoint manifest:
    """Check the methods, and list the datasets that are there. No fit is planned before this."""
    input:
        step_code("manifest"),
        statuses=STATUSES,
    output:
        MANIFEST,
    log:
        f"{RESULTS}/logs/manifest.log",
    benchmark:
        f"{RESULTS}/benchmarks/manifest.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=small_memory,
        runtime=small_runtime,
    params:
        settings=lambda w: as_json(settings=SETTINGS, require_all_data=REQUIRE_ALL_DATA),
    shell:
        "step manifest {log:q} {params.settings:q} --statuses {input.statuses:q} --out {output:q}"


rule preprocess:
    input:
        dataset_code("datasets.preprocess"),
        status=rules.download.output[0],
    output:
        "data/processed/{dataset}.csv",
    log:
        "data/logs/preprocess/{dataset}.log",
    benchmark:
        "data/benchmarks/preprocess/{dataset}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=data_memory,
        runtime=small_runtime,
    params:
        settings=lambda w: as_json(name=DATASETS[w.dataset], dataset=dataset_of(w)),
    shell:
        "step datasets.preprocess {log:q} {params.settings:q} --status {input.status:q} --out {output:q}"


rule split:
    input:
        step_code("split"),
        table=rules.preprocess.output[0],
    output:
        splits=f"{RESULTS}/splits/{{design}}/{{dataset}}.npz",
        labels=f"{RESULTS}/splits/{{design}}/{{dataset}}.labels.npz",
    log:
        f"{RESULTS}/logs/split/{{design}}/{{dataset}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/split/{{design}}/{{dataset}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=data_memory,
        runtime=data_runtime,
    params:
        settings=split_settings,
    shell:
        "step split {log:q} {params.settings:q}"
        " --table {input.table:q} --splits {output.splits:q} --labels {output.labels:q}"
