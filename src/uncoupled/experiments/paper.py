"""The figures that are printed in Table 1 of Xu, Honda, Niu and Sugiyama (NeurIPS 2019)."""

N_SEEDS = 30
METHODS = ("LR", "SVMRank", "RA", "TT")
# Mean (sd) of the test MSE, as text: the number of printed digits matters.
_TABLE1 = {
    "housing": ("24.5 (5.0)", "110.3 (29.5)", "29.5 (6.9)", "22.5 (6.2)"),
    "diabetes": ("3041.9 (219.8)", "8575.9 (883.1)", "3087.3 (256.3)", "3127.3 (278.8)"),
    "airfoil": ("23.3 (2.2)", "62.1 (7.6)", "23.7 (2.0)", "22.7 (2.2)"),
    "concrete": ("109.5 (13.3)", "322.9 (45.8)", "111.7 (13.2)", "139.1 (17.9)"),
    "powerplant": ("20.6 (0.9)", "372.2 (34.8)", "21.8 (1.1)", "22.0 (1.0)"),
    "mpg": ("12.1 (2.04)", "125 (15.1)", "12.8 (2.16)", "10.3 (2.08)"),
    "redwine": ("0.412 (0.0361)", "1.28 (0.112)", "0.442 (0.0473)", "0.466 (0.0412)"),
    "whitewine": ("0.574 (0.0325)", "1.58 (0.0691)", "0.597 (0.0382)", "0.644 (0.0414)"),
    "abalone": ("5.05 (0.375)", "20.9 (1.44)", "5.26 (0.372)", "5.54 (0.424)"),
}
DATASETS = tuple(_TABLE1)


def cell(dataset: str, method: str) -> tuple[str, str]:
    """The mean and the sd of a method's test MSE on a dataset, as they are printed."""
    mean, sd = _TABLE1[dataset][METHODS.index(method)].split()
    return mean, sd.strip("()")
