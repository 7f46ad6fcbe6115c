import csv
import io
from datetime import datetime, timedelta

import numpy as np
import pytest

from edgegait.visits.share import FAULTLESS, Accuracy, Rate, share_of_women
from edgegait.visits.spelling import number

HEADER = ["start", "duration", "gender", "crossings", "dwell", "camera", "track"]
VISITS = [
    (datetime(2026, 5, 4, 9, 15, 2), 3.5, "female", "door:in door:out", "café bar:2.5s", "a", 1),
    (datetime(2026, 5, 4, 9, 59, 59), 4.25, "male", "door:in", "café bar:1.0s", "a", 2),
    (datetime(2026, 5, 4, 14, 0, 0), 1200.5, "unknown", "'=1+1:out", "", "a", 3),
    (datetime(2026, 5, 13, 0, 30, 0), 2.0, "female", "", "", "'007", 1),
]


def saved(path, time=datetime.isoformat, visits=VISITS, separator=",", encoding="utf-8", top=""):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(HEADER)
    for start, seconds, *rest in visits:
        decimal = "," if separator == ";" else "."
        writer.writerow([time(start), str(seconds).replace(".", decimal), *rest])
    path.write_bytes((top + text.getvalue()).encode(encoding))
    return path


@pytest.fixture
def report(edgegait, tmp_path):
    def make(*arguments):
        status, _, err = edgegait("report", *arguments, "-o", tmp_path / "out.html")
        assert status == 0, err
        with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file)), err

    return make


def test_the_table_counts_each_hour(report, tmp_path):
    rows, _ = report(saved(tmp_path / "a.csv"))
    columns = "date,hour,camera,visitors,female,unknown,door:in,door:out,'=1+1:out,café bar:seconds"
    assert [[row[column] for column in columns.split(",")] for row in rows] == [
        ["2026-05-04", "9", "a", "2", "1", "0", "2", "1", "0", "3.5"],
        ["2026-05-04", "14", "a", "1", "0", "1", "0", "0", "1", "0"],
        ["2026-05-13", "0", "'007", "1", "1", "0", "0", "0", "0", "0"],
    ]


@pytest.mark.parametrize(
    "how",
    [
        {"time": lambda t: f"{t.month}/{t.day}/{t:%Y} {t.hour}:{t:%M}", "encoding": "cp1252"},
        {"time": "{:%m/%d/%y %I:%M:%S %p}".format, "encoding": "utf-8-sig"},
        {"time": "{:%d/%m/%Y %H:%M}".format, "top": "Our visitors\n\n"},
        {"time": "{:%d.%m.%Y %H:%M:%S}".format, "separator": ";", "top": "sep=;\n"},
        {"time": "{:%Y/%m/%d %H:%M}".format, "separator": "\t", "encoding": "utf-16"},
        {"time": "{:%d-%b-%y %H:%M}".format},
        {"time": "{:%A, %B %d, %Y %I:%M %p}".format},
        {"time": "{:%Y-%m-%d %H:%M:%S}.250-07:00".format},
        {"time": lambda t: f"{(t - datetime(1899, 12, 30)) / timedelta(1):.8f}"},
    ],
)
def test_a_file_saved_again_gives_the_same_report(report, tmp_path, how):
    expected = report(saved(tmp_path / "a.csv")), (tmp_path / "out.html").read_text()
    assert (
        report(saved(tmp_path / "a.csv", **how)),
        (tmp_path / "out.html").read_text(),
    ) == expected


@pytest.mark.parametrize("text", ["1234.5", "1234,5", "1,234.5", "1.234,5", "1\xa0234,5 s"])
def test_numbers(text):
    assert number(text) == 1234.5


def test_an_ambiguous_date_is_asked_about(edgegait, report, tmp_path):
    path = saved(tmp_path / "a.csv", "{:%d/%m/%Y %H:%M}".format, VISITS[:1])
    status, _, err = edgegait("report", path, "-o", tmp_path / "out.html")
    assert (status, err.count("\n")) == (1, 1)
    assert "04/05/2026 is ambiguous: give --dates" in err
    assert report(path, "--dates", "month-first")[0][0]["date"] == "2026-04-05"


def test_repeats_count_once_and_bad_rows_are_named(report, tmp_path):
    first, second = saved(tmp_path / "a.csv"), saved(tmp_path / "b.csv", separator=";")
    first.write_bytes(first.read_bytes() * 2 + b",,,\n2026-05-1")
    rows, err = report(first, second)
    assert sum(int(row["visitors"]) for row in rows) == 4
    assert "counted once: 8" in err
    assert "a.csv: 1 row was left out, first at line 12" in err
    assert "a.csv: 1 row" in (tmp_path / "out.html").read_text()


def test_no_input_or_other_table_is_replaced(edgegait, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = saved(tmp_path / "visits.csv").read_bytes()
    saved(tmp_path / "older.csv")
    assert edgegait("report", "visits.csv", "-o", "visits.html")[0] == 0
    assert (tmp_path / "visits-hourly.csv").exists()
    for more in (["--csv", "visits.csv"], ["--csv", "older.csv"], ["-o", "visits.csv"]):
        assert edgegait("report", "visits.csv", *more)[0] == 1
    assert (tmp_path / "visits.csv").read_bytes() == (tmp_path / "older.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "no header row"),
        (b"start,gender\n", "no visits yet"),
        (b"start,gender\nnoon,male\n", "line 2: no date"),
        (b"start,gender,Gender\n", "two columns"),
        (b"PK\x03\x04", "save its sheet"),
        (b'start,gender\n"' + b"x" * 200_000, "line 2"),
    ],
    ids=range(7),
)
def test_a_bad_file_gets_one_line(edgegait, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.csv").write_bytes(content)
    status, _, err = edgegait("report", tmp_path / "a.csv", "-o", tmp_path / "out.html")
    assert (status, err.count("\n"), list(tmp_path.glob("*out*"))) == (1, 1, [])
    assert cause in err


def test_the_unknowns_may_be_of_either_kind():
    shares = share_of_women([(300, 300, 400), (0, 0, 5)], FAULTLESS)
    assert shares == [pytest.approx((0.5, 0.3, 0.7), abs=0.002), None]


@pytest.mark.parametrize("visitors", [3, 40, 5000])
def test_the_interval_holds_the_truth_and_the_middle_is_unbiased(visitors):
    from scipy.stats import beta

    rng, covered, errors = np.random.default_rng(0), [], []
    right = np.arange(81)[:, None]
    ends = beta.ppf([0.025, 0.975], right + 0.5, 80.5 - right)
    for _ in range(2000):
        true_rates = rng.uniform(0.75, 0.95, 2)
        rates = [Rate(right / 80, *ends[right]) for right in rng.binomial(80, true_rates)]
        women = rng.binomial(visitors, 0.2)
        female = rng.binomial([women, visitors - women], [true_rates[0], 1 - true_rates[1]]).sum()
        (share,) = share_of_women([(female, visitors - female, 0)], Accuracy(*rates, ""))
        covered.append(share.low <= women / visitors <= share.high)
        errors.append(share.value - women / visitors)
    assert np.mean(covered) > 0.93
    assert visitors < 5000 or abs(np.mean(errors)) < 0.01


@pytest.mark.parametrize("name", ["default", "open", "simulated"])
def test_the_shipped_models_state_their_errors(name):
    from edgegait import Model

    for rate in Accuracy.of(Model.load(name).manifest.scores)[:2]:
        assert 0 < rate.low < rate.value < rate.high <= 1
        assert rate.high - rate.low > 0.1, "one site's people say little of another camera"
