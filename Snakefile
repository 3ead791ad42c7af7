from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/present.smk"
include: "workflow/rules/publish.smk"


report: "workflow/report/workflow.rst"


rule all:
    default_target: True
    input:
        STATUSES,
        rules.report.output,
        result_files(full=False),
    localrule: True


rule full:
    input:
        STATUSES,
        rules.full_report.output,
        result_files(full=True),
    localrule: True


onsuccess:
    print_summary()
