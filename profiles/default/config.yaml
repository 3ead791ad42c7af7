# Always applied, and over any other profile: so no cores and no resources here.
scheduler: greedy
rerun-incomplete: true
