import numpy as np
import pytest
from numpy.testing import assert_allclose

from uncoupled import BracketMarginal, EmpiricalMarginal, PercentileMarginal
from uncoupled.files.distribution import read_marginal
from uncoupled.files.errors import InputError

SAMPLE = EmpiricalMarginal([1, 2.5, 7])
BRACKETS = BracketMarginal([None, 10000, 20000], [10000, 19999, None], [1500, 400, 100])
QUARTILES = PercentileMarginal([25, 50, 75], [1, 2.5, 7])
DECILES = PercentileMarginal(range(10, 100, 10), range(1, 10))
PUBLISHED = """Table 1. Income,,
Label,Town!!Estimate,Town!!Margin of Error
Total:,"2,000",±50
Income in the past year,,
"    Less than $10,000","1,500",±20
"....$10,000 to  $19,999",400,±10
"$20,000 or more.....",100,±5
Median income (dollars),"8,000",±900
Share imputed,35%,(X)
Note: rounded,,
1 A footnote,,
"""
WEIGHTED = EmpiricalMarginal([1, 1, 2.5, 7])
NESTED = BracketMarginal([None, 10, 20, 30], [10, 20, 30, None], [1, 6, 2, 1])
AT_OR_OVER = """Group,Value
All workers (1),10
Workers with wages under $10 (1),1
Workers with wages of $10 and over (1),9
Workers with wages of $20 and over (1),3
Workers with wages of $30 and over (1),1
"""
PACKED = "quantile,area\\time\t2031 \t2030 \n" + "".join(
    f"D{k},{area}\t{k * size} e\t: \n"
    for area, size in (("HILL", 1), ("VALE", 2))
    for k in range(1, 10)
)
STACKED = """Table 1,,,,,,,,
,Number,,Yearly,,Yearly,Percentiles,,
Job,of jobs,Median,change,Mean,change,10,25,90
All,40,2.5,1.1,3,1.2,1,x,7
Cooks,9,2,1.0,2,1.0,1,1.5,3
"""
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
            (
                "Income;Households\nLess than $10,000;1,500\n$10,000 to $19,999;400\n$20,000 or"
                " more;100\n"
            ),
            {},
            BRACKETS,
        ),
        (
            "fips,bin_min,bin_max,adults\n1,,10000,15\n1,10000,19999,4\n1,20000,,1\n2,0,5,9\n",
            {"where": ["fips=1"]},
            BRACKETS,
        ),
        ("band,n\nunder 10.000,1.500\n10.000-19.999,400\n20.000+,100\n", {}, BRACKETS),
        (PUBLISHED, {}, BRACKETS),
        (
            "Band,Estimate,MOE\nunder 10000,15,1\n10000-19999,4,1\n20000+,1,1\nAll,20,2\n",
            {},
            BRACKETS,
        ),
        (
            "Band,All,,Hill,\n,N,Mean,N,Mean\n<10000,15,1,2,3\n10000-19999,4,1,2,3\n20000+,1,1,2,3\n",
            {"brackets": ["band", "All N"]},
            BRACKETS,
        ),
        ("lower,upper,cum_pct\n20000,,100\n,10000,75\n10000,19999,95\n", {}, BRACKETS),
        ("band,Cumulative count\n<10000,15\n10000-19999,19\n20000+,20\n", {}, BRACKETS),
        ("quartile,wage\n1,1\n2,2.5\n3,7\n", {}, QUARTILES),
        ("what,wage\n1st quartile,1\nMedian,2.5\n3rd quartile,7\n", {}, QUARTILES),
        ("what,wage\nQ1,1\nQ2,2.5\nQ3,7\n", {}, QUARTILES),
        ("decile,wage\n" + "".join(f"{k},{k}\n" for k in range(1, 10)), {}, DECILES),
        ("decile,wage\n" + "".join(f"{10 * k},{k}\n" for k in range(1, 10)), {}, DECILES),
        ("group,wage\n" + "".join(f"D{k},{k}\n" for k in range(1, 10)), {}, DECILES),
        ("decile,limit\n" + "".join(f"{k},{k}\n" for k in range(1, 10)) + "10,\n", {}, DECILES),
        ("percentile,wage\n90,7\n10,1\n50,2.5\n", {}, PERCENTILES),
        ("quantile,value\n0.1,1\n0.5,2.5\n0.9,7\n", {}, PERCENTILES),
        ("statistic,value\n10th percentile,1\nMedian,2.5\n90%,7\n", {}, PERCENTILES),
        ("what,wage\np10,1\np50,2.5\np90,7\n", {}, PERCENTILES),
        ("job,p10,median,p90\nnurse,1,2.5,7\n", {}, PERCENTILES),
        ("income,weight\n1,0.5\n2.5,0.5\n7,0.5\n9,0\n", {}, SAMPLE),
        ("income,hh_weight,age\n1,2,5\n2.5,1,6\n7,1,7\n", {"sample": "income"}, WEIGHTED),
        ("income,w\n1,2\n2.5,1\n7,1\n", {"sample_weight": "w"}, WEIGHTED),
        ("income,count\n1,2\n2.5,1\n7,1\n", {"sample": "income"}, WEIGHTED),
        (
            "height,weight\n1,60\n2.5,70\n7,80\n",
            {"sample": "height", "sample_weight": "nothing"},
            SAMPLE,
        ),
        ("name,y\nAnn,7\nBob,1\nCy,2.5\nDi,.a\nEd,#NULL!\n", {}, SAMPLE),
        (AT_OR_OVER, {}, NESTED),
        ("pay,Value\nunder 10,1\nunder 20,7\nunder 30,9\n30 or more,1\n", {}, NESTED),
        ("Year,2nd,3rd,4th,5th,6th,7th,8th,9th,10th\n2031,1,2,3,4,5,6,7,8,9\n", {}, DECILES),
        ("D1,D2,D3,D4,D5,D6,D7,D8,D9\n1,2,3,4,5,6,7,8,9\n", {}, DECILES),
        ("decile,lower limit\n" + "".join(f"{k + 1},{k}\n" for k in range(1, 10)), {}, DECILES),
        ("quantile,2031\n" + "".join(f"D{k},{k} bp\n" for k in range(1, 10)), {}, DECILES),
        (PACKED, {"where": ["area=HILL"]}, DECILES),
        (STACKED, {"where": ["Job=All"]}, PERCENTILES),
        ("group,threshold\np10p50,1\np50p90,2.5\np90p99,7\np90p100,7\n", {}, PERCENTILES),
        ("u,v\n10,1\n50,2.5\n90,7\n", {"percentiles": ["u", "v"]}, PERCENTILES),
    ],
)
def test_kinds(table, content, flags, expected):
    levels = np.linspace(0.01, 0.99, 12)
    marginal, _ = read_marginal(table(content, repeats=True), **flags)
    assert_allclose(marginal.ppf(levels), expected.ppf(levels))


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
        ("quantile,y\n1,1\n2,2\n3,5\n", {}, "from 1 to 3, which covers only one tail"),
        ("p90,p95,p99\n1,2,3\n", {}, "only one tail"),
        ("q1,q2,q3,q4\n1,2,3,4\n", {}, "may not be a quartile"),
        ("quartile,y\n1,1\n2,2\n3,5\n4,9\n", {}, "each of 4 groups"),
        ("group,y\nLowest quintile,1\nSecond,2\nThird,5\n", {}, "line 2.*not a percentile"),
        ("percentile,value\n10,1\n90,2\n10,3\n", {}, "line 4.*twice.*--marginal-where"),
        ("lower,upper,percent\n0,1,10\n1,2,60\n2,3,100\n", {}, "over 100%.*cumulative"),
        ("lower,upper,percent\n0,1,10\n1,2,50\n2,3,90\n", {}, "over 100%"),
        ("lower,upper,y\n0,1,10\n1,2,60\n2,3,100\n", {}, "over 100%.*cumulative"),
        ("lower,upper,share\n0,1,1\n1,2,0.6\n2,3,0.2\n", {}, "over 100%"),
        ("lower,upper,cumulative share\n0,1,0.1\n1,2,0.6\n", {}, "do not end at 100%"),
        ("lower,upper,cumulative\n0,1,5\n1,2,4\n", {}, "line 3.*below the cumulative"),
        (
            "band,number,part\n0-5,90,30\n5-9,90,60\n",
            {},
            "'number' is the same on every row.*'part'",
        ),
        ("decile,lower,upper\n1,0,5\n2,5,9\n", {}, "numbers the brackets"),
        ("band,total\n0-5,90\n5-9,90\n", {}, "like a total"),
        ("band,number,part\nTotal,,90\n0-5,90,30\n5-9,90,60\n", {}, "like a total"),
        (
            "band,estimate\n0-5,1\nfive to nine,2\nten or more,3\n",
            {},
            "line 3.*'five to nine' is not a bracket",
        ),
        ("band,estimate\n0 bis 5,1\n5 bis 9,2\n", {}, "line 2.*'0 bis 5' is not a bracket"),
        ("group,Value\nlow,10\nmiddle,30\nhigh,5\n", {}, "'group' describes the rows.*p10=12000"),
        (",Value\nUnder ten,10\nThe rest,30\n", {}, "describes the rows"),
        (
            "year,tramo,n2\n" + "a,de 1.000 y mas,3\nb,de 2.000 y mas,4\n" * 20,
            {},
            "describes the rows",
        ),
        ("grade,pupils\nA1,10\nA2,30\nB1,5\n", {}, "Grades must be"),
        ("mark\nA1\nB2\n", {}, "line 2.*number the grades"),
        ("y\n10\n-99\n30\n", {}, "line 3.*--missing -99"),
        ("y\n10\n20\n30\n40\n50\n9999\n", {}, "line 7.*--missing 9999"),
        ("y,age,weight\n1,2,3\n4,5,6\n", {"sample": "y"}, "--sample-weight nothing"),
        ("pay,Value\n10 and over,9\n20 and over,3\n", {}, "no row counts those beyond 10"),
        ("pay,Value\n0 and over,3\n20 and over,9\n", {}, "less than the count"),
        ("band;n\nunder 5,000;1.500\n5,000-9,000;400\n", {}, "line 2.*ambiguous"),
        ("band,n\n0-5,1.500\n5-9,400\n", {}, "line 2.*ambiguous"),
        ("low,high,share\n0,.5,.2\n.5,.9,.4\n.9,1,.4\n", {}, "no amounts"),
        ("percentile,value\np0p50,.2\np50p90,.4\np90p100,.4\n", {}, "no amounts"),
        ("percentile,mean\np0p50,2\np50p90,4\np90p100,9\n", {}, "thresholds"),
        ("g,y\na,1\na,2\n", {"where": ["g=b"]}, "no 'g' is 'b'"),
    ],
)
def test_refusals(table, content, flags, message):
    with pytest.raises(InputError, match=f"data.csv.*{message}"):
        read_marginal(table(content), **flags)


def test_every_column_is_named_in_the_reading(table):
    _, reading = read_marginal(table("id,y,town,weight\n1,7,a,1\n2,1,b,2\n"))
    for part in ("2 values in 'y'", "weighted by 'weight'", "not used: 'id', 'town'"):
        assert part in reading


def test_the_published_county_table(real_file, table):
    counties = real_file("marginals/county_income_brackets.csv").read_bytes()
    marginal, reading = read_marginal(table(counties), where=["fips=1001"])
    assert reading.startswith("16 brackets")
    assert 50_000 < marginal.ppf(0.5) < 60_000


@pytest.mark.parametrize("label", ["p{}p{}", "p{}_p{}", "{}-{}", "{}-{}%"])
def test_groups_that_the_user_calls_percentiles_start_at_their_thresholds(table, notes, label):
    rows = [f"{label.format(low, low + 25)},{1000 + low}" for low in range(0, 100, 25)]
    groups = table("\n".join(["group,threshold", *rows]))
    marginal, _ = read_marginal(groups, percentiles=["group", "threshold"])
    assert marginal.ppf([0.25, 0.5, 0.75]) == pytest.approx([1025, 1050, 1075])
    assert not notes()
