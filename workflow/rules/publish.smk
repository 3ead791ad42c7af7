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
    params:
        # The project's README shows the project's own results only.
        readme=ROOT / "README.md" if Path(RESULTS).resolve() == ROOT / "results" else None,
    script:
        "../scripts/publish_run.py"


rule verify:
    """Compare the default target's tables with the published ones."""
    input:
        table_files(CATALOG.scope(full=False), ["csv"]),
    log:
        f"{RESULTS}/logs/verify.log",
    localrule: True
    conda:
        conda_environment
    params:
        published=ROOT / "results/published/tables",
        tolerance=SETTINGS["verify_tolerance"],
    script:
        "../scripts/verify_run.py"


use rule verify as verify_full with:
    input:
        table_files(CATALOG.scope(full=True), ["csv"]),
    log:
        f"{RESULTS}/logs/verify_full.log",
