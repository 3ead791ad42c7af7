# From the splits to the runs and the predictions of each experiment.

FIT_JOB = "{design}/{datasets}/{batch}.{digest}.{block}"


rule fit:
    """Measure a dataset, or a few, with a batch of methods, for a block of seeds."""
    input:
        splits=split_files(SPLITS),
        labels=split_files(LABELS),
    output:
        scores=f"{RESULTS}/fits/{FIT_JOB}.csv",
        predictions=f"{RESULTS}/fits/{FIT_JOB}{PREDICTIONS_SUFFIX}",
    log:
        f"{RESULTS}/logs/fit/{FIT_JOB}.log",
    benchmark:
        f"{RESULTS}/benchmarks/fit/{FIT_JOB}.tsv"
    conda:
        conda_environment
    resources:
        mem_mb=fit_memory,
        runtime=fit_runtime,
    params:
        bundle=fit_bundle,
        sources=fit_sources,
    script:
        "../scripts/fit_cases.py"


rule aggregate:
    """Join the scores of an experiment's fit jobs, which gives its runs."""
    input:
        fit_files,
        MANIFEST,
    output:
        f"{RESULTS}/runs/{{experiment}}.csv",
    log:
        f"{RESULTS}/logs/aggregate/{{experiment}}.log",
    localrule: True
    conda:
        conda_environment
    params:
        fits=lambda w: PLAN.fits(w.experiment),
        methods=methods_to_keep,
        on_failure=SETTINGS.on_failure,
        sources=run_sources,
    script:
        "../scripts/aggregate_fits.py"


rule predictions:
    """Join the predictions of an experiment's fit jobs."""
    input:
        rules.aggregate.output,
        fit_prediction_files,
        lambda w: file_rows(w).values(),
    output:
        f"{RESULTS}/predictions/{{experiment}}.parquet",
    log:
        f"{RESULTS}/logs/predictions/{{experiment}}.log",
    localrule: True
    conda:
        conda_environment
    params:
        fits=lambda w: PLAN.fits(w.experiment),
        file_rows=file_rows,
        methods=methods_to_keep,
        sources=run_sources,
    script:
        "../scripts/join_predictions.py"
