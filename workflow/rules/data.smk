rule download:
    """Fill data/raw if it can, and record the outcome. Local, as compute nodes often have no network."""
    input:
        lambda w: unless_stored(f"data/downloads/{w.dataset}.json", download_request(w.dataset)["digest"]),
    output:
        "data/downloads/{dataset}.json",
    log:
        "data/logs/download/{dataset}.log",
    benchmark:
        "data/benchmarks/download/{dataset}.tsv"
    localrule: True
    conda:
        conda_environment
    params:
        name=lambda w: PLAN.datasets[w.dataset],
        dataset=lambda w: PLAN.declaration(w.dataset),
        request=lambda w: download_request(w.dataset),
    script:
        "../scripts/download_dataset.py"


rule preprocess:
    input:
        rules.download.output,
    output:
        table="data/processed/{dataset}.csv",
        status="data/status/{dataset}.json",
    log:
        "data/logs/preprocess/{dataset}.log",
    benchmark:
        "data/benchmarks/preprocess/{dataset}.tsv"
    localrule: True
    conda:
        conda_environment
    params:
        name=lambda w: PLAN.datasets[w.dataset],
        dataset=lambda w: PLAN.declaration(w.dataset),
    script:
        "../scripts/preprocess_dataset.py"


rule check:
    """Try whatever the config declares. It takes every core, so that no fit starts before it has passed."""
    input:
        lambda w: unless_stored(f"{RESULTS}/settings/checked.json", PLAN.run_digest),
    output:
        f"{RESULTS}/settings/checked.json",
    log:
        f"{RESULTS}/logs/check.log",
    priority: 2
    localrule: True
    conda:
        conda_environment
    threads: 1024
    params:
        settings=lambda w: SETTINGS,
        digest=lambda w: PLAN.run_digest,
    script:
        "../scripts/check_config.py"


rule manifest:
    """Record the run's settings, and which datasets it has. Every table and figure is made from this."""
    input:
        rules.check.output,
        statuses=expand(rules.preprocess.output.status, dataset=PLAN.datasets),
    output:
        MANIFEST,
    log:
        f"{RESULTS}/logs/manifest.log",
    priority: 1
    localrule: True
    conda:
        conda_environment
    params:
        settings=lambda w: SETTINGS,
        digest=lambda w: run_digest(),
        require_all_data=REQUIRE_ALL_DATA,
    script:
        "../scripts/write_manifest.py"


rule settings:
    """Record what a design's splits or a theorem's measurements depend on."""
    input:
        lambda w: unless_stored(f"{RESULTS}/settings/{w.step}/{w.name}.json", step_settings(w)["digest"]),
    output:
        f"{RESULTS}/settings/{{step}}/{{name}}.json",
    log:
        f"{RESULTS}/logs/settings/{{step}}/{{name}}.log",
    localrule: True
    conda:
        conda_environment
    params:
        settings=step_settings,
    script:
        "../scripts/write_settings.py"


rule split:
    input:
        settings=f"{RESULTS}/settings/split/{{design}}.json",
        table=rules.preprocess.output.table,
    output:
        splits=f"{RESULTS}/splits/{{design}}/{{dataset}}.npz",
        labels=f"{RESULTS}/splits/{{design}}/{{dataset}}.labels.npz",
    log:
        f"{RESULTS}/logs/split/{{design}}/{{dataset}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/split/{{design}}/{{dataset}}.tsv"
    conda:
        conda_environment
    resources:
        mem_mb=data_memory,
        runtime=split_runtime,
    params:
        built_in=lambda w: PLAN.is_built_in(w.dataset),
    script:
        "../scripts/split_dataset.py"
