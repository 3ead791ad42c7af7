rule fit:
    input:
        step_code("fit"),
        method_code,
        splits=rules.split.output.splits,
        labels=rules.split.output.labels,
    output:
        f"{RESULTS}/fits/{{design}}/{{dataset}}/{{method}}/{{block}}.csv",
    log:
        f"{RESULTS}/logs/fit/{{design}}/{{dataset}}/{{method}}/{{block}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/fit/{{design}}/{{dataset}}/{{method}}/{{block}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=data_memory,
        runtime=fit_runtime,
    params:
        settings=lambda w: fit_settings(
            w, w.design, dataset=DATASETS[w.dataset], coverage=SETTINGS["coverage"]
        ),
    shell:
        "step fit {log:q} {params.settings:q}"
        " --splits {input.splits:q} --labels {input.labels:q} --out {output:q}"


rule fit_synthetic:
    input:
        step_code("fit_synthetic"),
        method_code,
    output:
        f"{RESULTS}/fits/synthetic/{{dataset}}/{{method}}/{{block}}.csv",
    log:
        f"{RESULTS}/logs/fit/synthetic/{{dataset}}/{{method}}/{{block}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/fit/synthetic/{{dataset}}/{{method}}/{{block}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=data_memory,
        runtime=fit_runtime,
    params:
        settings=lambda w: fit_settings(w, "synthetic", dataset=w.dataset, sizes=synthetic_sizes()),
    shell:
        "step fit_synthetic {log:q} {params.settings:q} --out {output:q}"


rule aggregate:
    input:
        step_code("aggregate"),
        fits=fits_of,
    output:
        update(f"{RESULTS}/runs/{{experiment}}.csv"),
    log:
        f"{RESULTS}/logs/aggregate/{{experiment}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/aggregate/{{experiment}}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=small_memory,
        runtime=small_runtime,
    params:
        settings=lambda w: as_json(),
    shell:
        "step aggregate {log:q} {params.settings:q} --fits {input.fits:q} --out {output:q}"


rule theorem:
    input:
        step_code("theorem"),
        lambda w: theorem_code([w.name]),
    output:
        f"{RESULTS}/theorems/{{name}}.csv",
    log:
        f"{RESULTS}/logs/theorem/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/theorem/{{name}}.tsv"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=theorem_memory,
        runtime=small_runtime,
    params:
        settings=lambda w: as_json(name=w.name, arguments=SETTINGS["theorems"][w.name]),
    shell:
        "step theorem {log:q} {params.settings:q} --out {output:q}"
