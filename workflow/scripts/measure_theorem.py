from uncoupled.atomic import write_text
from uncoupled.experiments.common import logged, read_json, resolve

with logged(snakemake.log[0]):
    measure = resolve(f"uncoupled.experiments.theorems.{snakemake.wildcards.name}.run")
    write_text(snakemake.output[0], measure(**read_json(snakemake.input[0])["values"]).to_csv(index=False))
