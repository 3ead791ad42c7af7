import numpy as np
import pytest
from numpy.testing import assert_allclose

from uncoupled import BracketMarginal, EmpiricalMarginal, PercentileMarginal
from uncoupled.files.distribution import read_marginal
from uncoupled.files.errors import InputError

SAMPLE = EmpiricalMarginal([1, 2.5, 7])
BRACKETS = BracketMarginal([None, 10000, 20000], [10000, 19999, None], [1500, 400, 100])
PERCENTILES = PercentileMarginal([10, 50, 90], [1, 2.5, 7])


@pytest.mark.parametrize(
    ("content", "flags", "expected"),
    [
        ("7\n1\n2.5\n", {}, SAMPLE),
        ("income\n7\nNA\n1\n2,5\n", {}, SAMPLE),
        ("id,y,town\n1,7,a\n2,1,b\n3,2.5,c\n", {}, SAMPLE),
        ("person,y\np1,7\np2,1\np3,2.5\n", {}, SAMPLE),
        (",0\n0,7\n1,1\n2,2.5\n", {}, SAMPLE),
        ("x,y\n1,7\n2,1\n3,2.5\n", {"sample": "Y"}, SAMPLE),
        ("value,count\n1,2\n2.5,2\n7,2\n", {}, SAMPLE),
        ("lower,upper,count\n20000,inf,100\n-inf,10000,1500\n10000,19999,400\n", {}, BRACKETS),
        ("min,max,share\n,10000,75%\n10000,19999,20%\n20000,,5%\nTotal,,100%\n", {}, BRACKETS),
        ("p,q,r\n,10000,15\n10000,19999,4\n20000,,1\n", {"brackets": ["p", "q", "r"]}, BRACKETS),
        (
            "Income;Households\nLess than $10,000;1,500\n$10,000 to $19,999;400\n$20,000 or more;100\n",
            {},
            BRACKETS,
        ),
        (
            "fips,bin_min,bin_max,adults\n1,,10000,15\n1,10000,19999,4\n1,20000,,1\n2,0,5,9\n",
            {"where": ["fips=1"]},
            BRACKETS,
        ),
        ("percentile,wage\n90,7\n10,1\n50,2.5\n", {}, PERCENTILES),
        ("quantile,value\n0.1,1\n0.5,2.5\n0.9,7\n", {}, PERCENTILES),
        ("statistic,value\n10th percentile,1\nMedian,2.5\n90%,7\n", {}, PERCENTILES),
        ("what,wage\np10,1\np50,2.5\np90,7\n", {}, PERCENTILES),
        ("job,p10,median,p90\nnurse,1,2.5,7\n", {}, PERCENTILES),
        ("u,v\n10,1\n50,2.5\n90,7\n", {"percentiles": ["u", "v"]}, PERCENTILES),
    ],
)
def test_kinds(table, content, flags, expected):
    levels = np.linspace(0.01, 0.99, 12)
    assert_allclose(read_marginal(table(content), **flags)[0].ppf(levels), expected.ppf(levels))


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("x,y\n1,2\n3,4\n", {}, "unclear.*--sample"),
        ("class,count\npoor,5\nrich,2\n", {}, "unclear"),
        ("y\n3\n3\n", {}, "constant"),
        ("lower,upper,count\n0,5,1\n0,5,2\n", {}, "line 3: the bracket overlaps.*--marginal-where"),
        ("lower,upper,count\n0,5,1\n9,6,2\n", {}, "line 3.*lower edge above"),
        ("lower,upper,count\n0,5,1\n5,9,\n", {}, "line 3.*not a count"),
        ("range,count\n0-5,1\n5-9,2\nrefused,3\n", {}, "line 4.*not a bracket"),
        ("percentile,value\n10,5\n50,4\n", {}, "must not decrease"),
        ("statistic,value\nmean,5\nmedian,4\n", {}, "line 2.*not a percentile"),
        ("p10,p50,p90\n1,2,3\n2,3,4\n", {}, "line 3.*--marginal-where"),
        ("g,y\na,1\na,2\n", {"where": ["g=b"]}, "no 'g' is 'b'"),
    ],
)
def test_refusals(table, content, flags, message):
    with pytest.raises(InputError, match=f"data.csv.*{message}"):
        read_marginal(table(content), **flags)


def test_the_published_county_table(real_file, table):
    counties = real_file("marginals/county_income_brackets.csv").read_bytes()
    marginal, reading = read_marginal(table(counties), where=["fips=1001"])
    assert reading.startswith("16 brackets")
    assert 50_000 < marginal.ppf(0.5) < 60_000
