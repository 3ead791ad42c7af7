# A job fits a batch of methods to one dataset, for a block of seeds.
JOB = "{design}/{dataset}/{batch}.{digest}.{block}"


rule fit:
    input:
        splits=fit_input(rules.split.output.splits),
        labels=fit_input(rules.split.output.labels),
    output:
        f"{RESULTS}/fits/{JOB}.csv",
    log:
        f"{RESULTS}/logs/fit/{JOB}.log",
    benchmark:
        f"{RESULTS}/benchmarks/fit/{JOB}.tsv"
    conda:
        conda_environment
    resources:
        mem_mb=data_memory,
        runtime=fit_runtime,
    params:
        job=fit_job,
    script:
        "../scripts/fit_methods.py"


rule fit_synthetic:
    output:
        f"{RESULTS}/fits/{JOB}.synthetic.csv",
    log:
        f"{RESULTS}/logs/fit/{JOB}.synthetic.log",
    benchmark:
        f"{RESULTS}/benchmarks/fit/{JOB}.synthetic.tsv"
    conda:
        conda_environment
    resources:
        mem_mb=data_memory,
        runtime=fit_runtime,
    params:
        job=fit_job,
    script:
        "../scripts/fit_synthetic.py"


rule fit_study:
    """An experiment with a procedure of its own, such as the replay."""
    input:
        fit_input(rules.preprocess.output.table),
    output:
        f"{RESULTS}/fits/{JOB}.study.csv",
    log:
        f"{RESULTS}/logs/fit/{JOB}.study.log",
    benchmark:
        f"{RESULTS}/benchmarks/fit/{JOB}.study.tsv"
    conda:
        conda_environment
    resources:
        mem_mb=data_memory,
        runtime=fit_runtime,
    params:
        job=fit_job,
    script:
        "../scripts/fit_study.py"


rule aggregate:
    input:
        lambda w: [file for files in PLAN.fits(w.experiment).values() for file in files],
        splits_behind,
        manifest=MANIFEST,
    output:
        f"{RESULTS}/runs/{{experiment}}.csv",
    log:
        f"{RESULTS}/logs/aggregate/{{experiment}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/aggregate/{{experiment}}.tsv"
    localrule: True
    conda:
        conda_environment
    params:
        fits=lambda w: PLAN.fits(w.experiment),
    script:
        "../scripts/aggregate_fits.py"


rule theorem:
    input:
        f"{RESULTS}/settings/theorem/{{name}}.json",
    output:
        f"{RESULTS}/theorems/{{name}}.csv",
    log:
        f"{RESULTS}/logs/theorem/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/theorem/{{name}}.tsv"
    conda:
        conda_environment
    resources:
        mem_mb=lambda w, attempt: 2 * needs.memory_mb(0, attempt),
        runtime=lambda w, attempt: needs.runtime_minutes(60, attempt),
    script:
        "../scripts/measure_theorem.py"
