rule report:
    input:
        lambda w: results_of(report_scope(w)),
        manifest=MANIFEST,
    output:
        html=f"{RESULTS}/report.html",
        origin=f"{RESULTS}/provenance.json",
        summary=f"{RESULTS}/summary.txt",
    log:
        f"{RESULTS}/logs/report.log",
    localrule: True
    conda:
        conda_environment
    params:
        scope=report_scope,
    script:
        "../scripts/write_report.py"


rule publish:
    """Copy a complete run to results/published."""
    input:
        publishable,
        origin=rules.report.output.origin,
        manifest=MANIFEST,
    log:
        f"{RESULTS}/logs/publish.log",
    localrule: True
    conda:
        conda_environment
    script:
        "../scripts/publish_run.py"


rule verify:
    """Compare the default target's tables with the published ones."""
    input:
        expand(f"{RESULTS}/tables/{{name}}.csv", name=PLAN.scope(full=False)),
    log:
        f"{RESULTS}/logs/verify.log",
    localrule: True
    conda:
        conda_environment
    params:
        published=workflow_root() / "results/published/tables",
        tolerance=SETTINGS.verify_tolerance,
    script:
        "../scripts/verify_run.py"


use rule verify as verify_full with:
    input:
        expand(f"{RESULTS}/tables/{{name}}.csv", name=PLAN.scope(full=True)),
    log:
        f"{RESULTS}/logs/verify_full.log",
