rule table:
    input:
        step_code("tables.write"),
        behind(TABLES),
        manifest=MANIFEST,
    output:
        csv=update(
            report(
                f"{RESULTS}/tables/{{name}}.csv",
                caption="../report/caption.rst",
                category=lambda w: TABLES[w.name].section,
                labels=lambda w: {"table": w.name},
            )
        ),
        md=update(f"{RESULTS}/tables/{{name}}.md"),
        tex=update(f"{RESULTS}/tables/{{name}}.tex"),
    log:
        f"{RESULTS}/logs/table/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/table/{{name}}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=runs_memory,
        runtime=small_runtime,
    params:
        settings=lambda w: as_json(name=w.name),
        entry=lambda w: TABLES[w.name]._asdict(),
    shell:
        "step tables.write {log:q} {params.settings:q}"
        " --manifest {input.manifest:q} --csv {output.csv:q} --md {output.md:q} --tex {output.tex:q}"


rule plot:
    input:
        step_code("figures.write"),
        behind(FIGURES),
        manifest=MANIFEST,
    output:
        png=update(
            report(
                f"{RESULTS}/figures/{{name}}.png",
                caption="../report/caption.rst",
                category=lambda w: FIGURES[w.name].section,
                labels=lambda w: {"figure": w.name},
            )
        ),
        pdf=update(f"{RESULTS}/figures/{{name}}.pdf"),
    log:
        f"{RESULTS}/logs/plot/{{name}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/plot/{{name}}.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=runs_memory,
        runtime=small_runtime,
    params:
        settings=lambda w: as_json(name=w.name),
        entry=lambda w: FIGURES[w.name]._asdict(),
    shell:
        "step figures.write {log:q} {params.settings:q}"
        " --manifest {input.manifest:q} --png {output.png:q} --pdf {output.pdf:q}"


rule report:
    input:
        report_inputs(full=False),
        manifest=MANIFEST,
    output:
        page=update(f"{RESULTS}/report.html"),
        origin=update(f"{RESULTS}/provenance.json"),
        summary=update(f"{RESULTS}/summary.txt"),
    log:
        f"{RESULTS}/logs/report.log",
    benchmark:
        f"{RESULTS}/benchmarks/report.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=runs_memory,
        runtime=small_runtime,
    params:
        settings=lambda w: report_settings(full=False),
    shell:
        "step report.write {log:q} {params.settings:q}"
        " --manifest {input.manifest:q} --page {output.page:q} --origin {output.origin:q} --summary {output.summary:q}"


rule full_report:
    """Write the report again, with every section. The page is `report`'s output, as a file can have one rule only."""
    input:
        report_inputs(full=True),
        manifest=MANIFEST,
        page=rules.report.output.page,
    output:
        origin=update(f"{RESULTS}/full/provenance.json"),
        summary=update(f"{RESULTS}/full/summary.txt"),
    log:
        f"{RESULTS}/logs/full_report.log",
    benchmark:
        f"{RESULTS}/benchmarks/full_report.tsv"
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=runs_memory,
        runtime=small_runtime,
    params:
        settings=lambda w: report_settings(full=True),
    shell:
        "step report.write {log:q} {params.settings:q}"
        " --manifest {input.manifest:q} --page {input.page:q} --origin {output.origin:q} --summary {output.summary:q}"
