rule publish:
    """Copy a complete run to results/published."""
    input:
        STATUSES,
        publishable,
        manifest=MANIFEST,
    log:
        f"{RESULTS}/logs/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=runs_memory,
        runtime=small_runtime,
    params:
        settings=lambda w: as_json(),
        readme=own_readme(),
        origin=rules.full_report.output.origin,
    shell:
        "step publish {log:q} {params.settings:q}"
        " --manifest {input.manifest:q} --origin {params.origin:q} --readme {params.readme:q}"


rule verify:
    """Compare the default target's tables with the published ones."""
    input:
        STATUSES,
        tables=table_files(full=False, suffixes=["csv"]),
    log:
        f"{RESULTS}/logs/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=small_memory,
        runtime=small_runtime,
    params:
        settings=lambda w: as_json(tolerance=SETTINGS["verify_tolerance"]),
        published=str(ROOT / "results/published/tables"),
    shell:
        "step verify {log:q} {params.settings:q}"
        " --tables {input.tables:q} --published {params.published:q}"


use rule verify as verify_full with:
    input:
        STATUSES,
        tables=table_files(full=True, suffixes=["csv"]),
    log:
        f"{RESULTS}/logs/verify_full.log",
