# From the tables and figures to the report, and to the published results.

from uncoupled.locations import workflow_root

REPORT = {
    "html": f"{RESULTS}/report.html",
    "origin": f"{RESULTS}/provenance.json",
    "summary": f"{RESULTS}/summary.txt",
}


rule report:
    """Write the report on the default experiments."""
    input:
        results_of(PLAN.scope(full=False)),
        manifest=MANIFEST,
    output:
        **REPORT,
    log:
        f"{RESULTS}/logs/report.log",
    localrule: True
    conda:
        conda_environment
    params:
        scope=PLAN.scope(full=False),
        files=REPORT,
        sources=run_sources,
    script:
        "../scripts/write_report.py"


rule extend_report:
    """Write the report again, with every experiment in it."""
    input:
        results_of(PLAN.scope(full=True)),
        REPORT.values(),
        manifest=MANIFEST,
    output:
        # Only one rule can have the report as its output, so this one has a flag.
        touch(f"{RESULTS}/.report-is-full"),
    log:
        f"{RESULTS}/logs/extend_report.log",
    localrule: True
    conda:
        conda_environment
    params:
        scope=PLAN.scope(full=True),
        files=REPORT,
        sources=run_sources,
    script:
        "../scripts/write_report.py"


rule publish:
    """Copy a complete run to results/published."""
    input:
        full_report_if_publishable,
        origin=rules.report.output.origin,
        manifest=MANIFEST,
    log:
        f"{RESULTS}/logs/publish.log",
    localrule: True
    conda:
        conda_environment
    params:
        sources=run_sources,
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
        sources=run_sources,
    script:
        "../scripts/verify_run.py"


# The same for the tables of every experiment.
use rule verify as verify_full with:
    input:
        expand(f"{RESULTS}/tables/{{name}}.csv", name=PLAN.scope(full=True)),
    log:
        f"{RESULTS}/logs/verify_full.log",
