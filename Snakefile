from pathlib import Path

from snakemake.utils import min_version

min_version("9.27")

ROOT = Path(workflow.snakefile).resolve().parent


configfile: ROOT / "config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/workarounds.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/present.smk"
include: "workflow/rules/publish.smk"


rule all:
    default_target: True
    input:
        rules.report.output,
        result_files(CATALOG.scope(full=False)),
    localrule: True


rule full:
    input:
        rules.report.output,
        result_files(CATALOG.scope(full=True)),
    localrule: True


use rule full as full_report


# Each experiment and each table is a target by its name.
for target in CATALOG.tables:

    rule:
        name:
            target
        input:
            result_files(CATALOG.belonging_to(target)),
        localrule: True


onstart:
    shorten_output(logger)


onsuccess:
    print_summary()
