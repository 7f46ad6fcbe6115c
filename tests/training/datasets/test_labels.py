import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgegait.errors import InputError
from edgegait.training.datasets.labels import genders, label_rows, parse_codes, read_split
from edgegait.training.datasets.tables import plain

EXPECTED = {"1": False, "2": True, "10": True}


def read(tmp_path, content, codes=None, name="labels.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return genders(label_rows(path), EXPECTED, codes)


@pytest.mark.parametrize(
    "content",
    [
        "ID,gender,age\n1,M,-\n2,F,30\n10,F,4\n",
        "subject;SEX\r\n001;male\r\n002;FEMALE\r\n010; Female \r\n",
        "Subject ID\tGender\tHeight(cm)\n001\tm\t170\n002\tf\t160\n010\tf\t150",
        "\ufeffperson,gender\r00001,1\r00002,-1\r00010,\u22121\r",
        "Our volunteers\n\nsep=,\nGender (M/F),Age,ID\n,,\nM,3,1.0\nF,4,2.0\nF,5,10.0\nTotal,12,\n",
        "# id, gender\nid gender\n1  M\n# away\n2  F\nid gender\n10 F\n",
        "# id,gender\n1.000e+00,1.000e+00\n2.000e+00,-1.000e+00\n1.000e+01,-1.000e+00\n",
        "001,M\n002,F\n010,F\n",
        'id,gender\n="001",M\n="002",F\n="010",F\n1,male\n99,?\n',
        "id\tgender\tname\n1\tM\tJosé\n2\tF\tZoë\n10\tF\tÅsa\n".encode("utf-16"),
        "id;gender;name\n1;M;José\n2;F;Zoë\n10;F;Åsa\n".encode("cp1252"),
    ],
)
def test_labels_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


def test_a_workbook_with_a_cover_sheet_and_numeric_ids(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for title, rows in {"Men": [["001", "M"]], "Women": [[2, "F"], [10.0, "F"]]}.items():
        sheet = book.create_sheet(title)
        for row in [["Spring"], [], ["Subject ID", "Gender"], *rows]:
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    assert genders(label_rows(tmp_path / "book.xlsx"), EXPECTED, None) == EXPECTED


def test_casias_own_sheet_agrees_with_its_csv(data):
    people = {str(number) for number in range(1, 125)}
    sheet, text = (
        genders(label_rows(path), people, None)
        for path in sorted((data / "casia-b-labels").iterdir())
    )
    assert sheet == text
    assert (len(sheet), sum(sheet.values())) == (124, 31)


@pytest.mark.parametrize("values", ["100", "122", "111"])
def test_numeric_codes_need_a_mapping(tmp_path, values):
    content = "id,gender\n1,{}\n2,{}\n10,{}\n".format(*values)
    with pytest.raises(InputError, match=r"row 2: .* ambiguous.*--genders"):
        read(tmp_path, content)


def test_the_mapping_is_followed_either_way(tmp_path):
    content = "id,gender\n1,1\n2,0\n10,0\n"
    assert read(tmp_path, content, parse_codes("0=female, 1=M")) == EXPECTED
    flipped = read(tmp_path, content, parse_codes("1=f,0=male"))
    assert flipped == {person: not female for person, female in EXPECTED.items()}
    with pytest.raises(InputError, match="must look like"):
        parse_codes("0=female,0=male")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,gender\n1,M\n2,F\n001,F\n", "person 001 is both.*row 2 and .*row 4"),
        ("id,gender\n1,M\n2,femal\n", "row 3: the gender 'femal'"),
        ("id,gender,gender\n1,M,F\n", "two columns are named gender"),
        ("who,what\nme,that\n", "no header row that names person and gender"),
        ("", "no header row"),
    ],
)
def test_bad_labels_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_a_damaged_workbook(tmp_path):
    with pytest.raises(InputError, match="not a readable spreadsheet"):
        read(tmp_path, b"PK\x03\x04 cut short", name="labels.xlsx")


@given(st.integers(0, 10**6), st.sampled_from(["{}", "{:07}", "{}.0", " {} ", "'{:05}", "{:,}"]))
def test_an_id_is_its_number_however_written(number, form):
    assert plain(form.format(number)) == str(number)


def test_the_split_file(tmp_path):
    path = tmp_path / "ID_list.csv"
    path.write_text(
        "# For training, testing\n\nTraining subject ID, Testing subject ID\n1,2\n,00003\n"
    )
    assert read_split(path) == {"1": False, "2": True, "3": True}
    path.write_text("train,test\n1,2\n2,3\n")
    with pytest.raises(InputError, match="row 3: person 2 is listed for both"):
        read_split(path)
