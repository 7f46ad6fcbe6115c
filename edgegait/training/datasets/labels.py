"""Who is female or male, and who is kept for testing."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from edgegait.errors import InputError
from edgegait.training.datasets.tables import Row, plain, read_rows

NUMBERED = ("subjectid", "personid", "participantid", "subjectno", "subjectnumber")
NAMED = ("person", "subject", "participant", "volunteer")
GENDER = ("gender", "sex", "label", "性别", "性別")
LABEL_HEADINGS = {"person": (*NUMBERED, *NAMED, "id", "name"), "gender": GENDER}
SPLIT_HEADINGS = {
    "train": ("trainingsubjectid", "training", "train", "trainid", "trainingid"),
    "test": ("testingsubjectid", "testing", "test", "testid", "testingid", "testsubjectid"),
}

WORDS = {
    **dict.fromkeys(("f", "female", "woman", "w", "女"), True),
    **dict.fromkeys(("m", "male", "man", "男"), False),
}
NO_LABEL = {"", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "u", "x"}
NO_LABEL |= {"other", "non-binary", "nonbinary"}
PAPER_CODES = {"1": False, "-1": True}

# What each code in a gender column means: True is female.
Codes = Mapping[str, bool]


def parse_codes(text: str) -> Codes:
    """Read a mapping such as "0=female,1=male"."""
    pairs = [[plain(side) for side in pair.split("=")] for pair in text.split(",")]
    codes = {pair[0]: WORDS[pair[1]] for pair in pairs if len(pair) == 2 and pair[1] in WORDS}
    if len(codes) < len(pairs):
        raise InputError(f"--genders must look like 0=female,1=male, not {text!r}")
    return codes


def label_rows(path: Path) -> list[Row]:
    """The rows of a label file. One with no header holds the person, then the gender."""

    def is_data(row: list[str]) -> bool:
        return len(row) > 1 and plain(row[1]) in {*WORDS, *PAPER_CODES, "0", "2"}

    return list(read_rows(path, LABEL_HEADINGS, ("person", "gender"), is_data))


def genders(rows: Iterable[Row], people: Collection[str], codes: Codes | None) -> dict[str, bool]:
    """Whether each of `people` who has a label is female."""
    labels = [
        (row, plain(row.cells["person"]), plain(row.cells["gender"]).rstrip(".")) for row in rows
    ]
    used = {value for _, _, value in labels}
    if codes is None:
        # Without a -1 in sight, 1 could as well be the 1 of 0/1 or 1/2.
        codes = PAPER_CODES if "-1" in used and used.isdisjoint({"0", "2"}) else {}
    meanings = {**WORDS, **codes}
    female: dict[str, bool] = {}
    places: dict[str, str] = {}
    for row, person, value in labels:
        if person not in people or (value in NO_LABEL and value not in meanings):
            continue
        if value not in meanings:
            raise InputError(f"{row.place}: {_unclear(row.cells['gender'], used)}")
        if female.setdefault(person, meanings[value]) != meanings[value]:
            raise InputError(
                f"person {row.cells['person']} is both female and male: "
                f"see {places[person]} and {row.place}"
            )
        places.setdefault(person, row.place)
    return female


def _unclear(value: str, used: set[str]) -> str:
    if not plain(value).lstrip("-").isdigit():
        return f"the gender {value!r} is neither female nor male: correct it, or use --genders"
    one, other = ("1", "2") if "2" in used else ("0", "1")
    return (
        f"the gender {plain(value)} is ambiguous: say which is which with "
        f"--genders {one}=female,{other}=male or --genders {one}=male,{other}=female"
    )


def assign(sides: dict[str, bool], person: str, tested: bool, place: str) -> None:
    """Put someone on the training or the testing side, and never on both."""
    if sides.setdefault(person, tested) != tested:
        raise InputError(f"{place}: person {person} is listed for both training and testing")


def read_split(path: Path) -> dict[str, bool]:
    """Whether each person of an ID_list.csv is kept for testing."""
    sides: dict[str, bool] = {}
    for row in read_rows(path, SPLIT_HEADINGS, ("train", "test")):
        for side, cell in row.cells.items():
            if (person := plain(cell)) not in ("", "-"):
                assign(sides, person, side == "test", row.place)
    if len(set(sides.values())) < 2:
        raise InputError(f"{path} must list people both for training and for testing")
    return sides
