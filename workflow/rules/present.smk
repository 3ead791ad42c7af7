rule table:
    input:
        lambda w: measured(CATALOG.tables[w.name].needs),
        manifest=MANIFEST,
    output:
        csv=report(
            f"{RESULTS}/tables/{{name}}.csv",
            caption="../report/caption.rst",
            category=lambda w: CATALOG.tables[w.name].section,
            labels=lambda w: {"table": w.name},
        ),
        md=f"{RESULTS}/tables/{{name}}.md",
        tex=f"{RESULTS}/tables/{{name}}.tex",
    log:
        f"{RESULTS}/logs/table/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/table/{{name}}.tsv"
    localrule: True
    conda:
        conda_environment
    params:
        entry=lambda w: CATALOG.tables[w.name]._asdict(),
    script:
        "../scripts/write_table.py"


rule plot:
    input:
        lambda w: measured(CATALOG.figures[w.name].needs),
        manifest=MANIFEST,
    output:
        png=report(
            f"{RESULTS}/figures/{{name}}.png",
            caption="../report/caption.rst",
            category=lambda w: CATALOG.figures[w.name].section,
            labels=lambda w: {"figure": w.name},
        ),
        pdf=f"{RESULTS}/figures/{{name}}.pdf",
    log:
        f"{RESULTS}/logs/plot/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/plot/{{name}}.tsv"
    localrule: True
    conda:
        conda_environment
    params:
        entry=lambda w: CATALOG.figures[w.name]._asdict(),
    script:
        "../scripts/write_figure.py"


rule report:
    input:
        lambda w: result_files(CATALOG.scope(report_is_full())),
        manifest=MANIFEST,
    output:
        page=f"{RESULTS}/report.html",
        origin=f"{RESULTS}/provenance.json",
        summary=f"{RESULTS}/summary.txt",
    log:
        f"{RESULTS}/logs/report.log",
    benchmark:
        f"{RESULTS}/benchmarks/report.tsv"
    localrule: True
    conda:
        conda_environment
    params:
        full=lambda w: report_is_full(),
    script:
        "../scripts/write_report.py"
