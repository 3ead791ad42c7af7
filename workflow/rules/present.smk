# From the runs to the tables and figures. Each experiment gets a rule of its own name, so that the
# name is a target.

RESULTS_OF_EXPERIMENT = {}

for name, experiment in SETTINGS.experiments.items():
    table = f"{RESULTS}/tables/{name}"
    figures = [f"{RESULTS}/figures/{figure}" for figure in SETTINGS.figures_of(name)]
    # For Snakemake's own report.
    caption = f"{experiment.title or name}. {experiment.caption}"
    listing = dict(caption="../report/caption.rst", category=experiment.section)

    rule:
        """Make an experiment's table, its figures and its section of the report."""
        name:
            name
        input:
            runs_of([name, *experiment.needs]),
            predictions_of([name, *experiment.needs]),
            expand(STATUS, dataset=PLAN.datasets_of(name)),
            manifest=MANIFEST,
        output:
            csv=report(f"{table}.csv", labels={"table": name}, **listing),
            md=f"{table}.md",
            tex=f"{table}.tex",
            section=f"{RESULTS}/sections/{name}.md",
            png=[
                report(f"{figure}.png", labels={"figure": Path(figure).name}, **listing)
                for figure in figures
            ],
            pdf=[f"{figure}.pdf" for figure in figures],
        log:
            f"{RESULTS}/logs/present/{name}.log",
        localrule: True
        conda:
            conda_environment
        params:
            name=name,
            # In plain text, Snakemake would take any braces for wildcards.
            caption=lambda w, caption=caption: caption,
            sources=run_sources,
        script:
            "../scripts/present_runs.py"

    presented = getattr(rules, name).output
    RESULTS_OF_EXPERIMENT[name] = [*runs_of([name]), *predictions_of([name]), *presented]
