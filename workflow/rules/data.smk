# From the config to the splits. An input that is a marker comes from staleness.smk.


rule manifest:
    """Try the user's own code, and record the settings."""
    input:
        manifest_marker,
    output:
        MANIFEST,
    log:
        f"{RESULTS}/logs/manifest.log",
    priority: 2
    localrule: True
    conda:
        conda_environment
    threads: 1024  # It takes every core, so that no fit starts before it.
    params:
        settings=lambda w: SETTINGS,
        defaults=lambda w: DEFAULT_SETTINGS,
        digest=lambda w: PLAN.run_digest(),
        user_code=lambda w: PLAN.user_code(),
        sources=run_sources,
    script:
        "../scripts/write_manifest.py"


rule download:
    """Fill data/raw, and record the outcome. It is local, as compute nodes often have no network."""
    input:
        download_marker,
    output:
        DOWNLOAD,
    log:
        "data/logs/download/{dataset}.log",
    priority: 1
    localrule: True
    conda:
        conda_environment
    params:
        name=lambda w: PLAN.datasets[w.dataset],
        dataset=lambda w: PLAN.dataset(w.dataset),
        limits=lambda w: SETTINGS.download,
        digest=lambda w: PLAN.data_digest(w.dataset),
        sources=lambda w: PLAN.data_sources(w.dataset),
    script:
        "../scripts/download_dataset.py"


rule preprocess:
    """Turn a dataset's files into a table of numbers."""
    input:
        rules.download.output,
    output:
        table="data/processed/{dataset}.csv",
        survey="data/processed/{dataset}.survey.npz",
        file_rows=FILE_ROWS,
        status=STATUS,
    log:
        "data/logs/preprocess/{dataset}.log",
    priority: 1
    localrule: True
    conda:
        conda_environment
    params:
        name=lambda w: PLAN.datasets[w.dataset],
        dataset=lambda w: PLAN.dataset(w.dataset),
        digest=lambda w: PLAN.data_digest(w.dataset),
        sources=lambda w: PLAN.data_sources(w.dataset),
    script:
        "../scripts/preprocess_dataset.py"


rule split:
    """For each seed and setting, hold out the test rows, and draw and judge the pairs."""
    input:
        table=rules.preprocess.output.table,
        survey=rules.preprocess.output.survey,
        status=STATUS,
        marker=split_marker,
    output:
        splits=SPLITS,
        labels=LABELS,
    log:
        f"{RESULTS}/logs/split/{{design}}/{{dataset}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/split/{{design}}/{{dataset}}.tsv"
    conda:
        conda_environment
    resources:
        mem_mb=split_memory,
        runtime=split_runtime,
    params:
        seeds=lambda w: PLAN.seeds(w.design),
        conditions=lambda w: PLAN.conditions(w.design),
        is_from_paper=lambda w: PLAN.dataset(w.dataset).is_from_paper,
        data_digest=lambda w: PLAN.data_digest(w.dataset),
        digest=lambda w: PLAN.split_digest(w.design, w.dataset),
        sources=lambda w: PLAN.split_sources(w.design),
    script:
        "../scripts/split_dataset.py"
