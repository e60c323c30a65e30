"""`access: script` in a table or in our own YAML is read, or the inventory is refused."""

import subprocess

import openpyxl
import pytest
import xlsxwriter

from sitesweep.inventory.load import load_inventory
from tests.support.cli import sitesweep
from tests.support.inventories import never_contacted, refusal, written
from tests.support.lab import running_lab
from tests.support.needs import program
from tests.support.sweeps import switch

HEADER = ["host", "access", "notes"]


def workbook(folder, rows, merged=(), hidden=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    sheet = book.create_sheet("more")
    sheet.sheet_state = "hidden"
    for row in hidden:
        sheet.append(row)
    book.save(folder / "site.xlsx")
    return folder / "site.xlsx"


@pytest.mark.parametrize(
    "heading",
    ["Access Method", "access_type", "ACCESS (ssh or script)", "Method of access", "SSH access"],
)
def test_other_headings_are_read(tmp_path, heading):
    assert never_contacted(written(tmp_path, f"host,{heading}\na,Script\nb,ssh\nc,\n")) == ["a"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("host,Access Method\na,console\n", "row 2: unknown access 'console'"),
        ("host,access\na,scirpt\n", "did you mean 'script'"),
        ("host,access\na,#N/A\n", "row 2: unknown access '#N/A'"),
        ("access,host\n#REF!,a\n", "row 2: unknown access '#REF!'"),
        ("host,access\na,=B1\n", "row 2: unknown access"),
        ("host,Zugang\na,script\n", "row 2: column 'Zugang' may forbid a login"),
        ("host,Acess Methd\na,scrpt\n", "row 2: column 'Acess Methd' may forbid"),
        ("host,Remote access allowed\na,no\n", "may forbid a login"),
        ("host,access,Access Method\na,ssh,script\n", "column 'Access Method' may forbid"),
        ("host,Access Type,Access Mode\na,,script\n", "could be the access"),
        ("host,owner,access\na,script\n", "row 2: column 'owner' may forbid"),
        ("host,,port\na,script,22\n", "row 2: column 2 may forbid"),
        ("host,notes\na,Ask Storage first (access: script)\n", "column 'notes' may forbid"),
        (
            "name,host,port,transport,access\nx,a,,,script\ny,a,443,redfish,\n",
            "row 3: 'y' would be logged in to",
        ),
        (
            "name,host,port,transport,access\nx,a,443,redfish,script\ny,a,,,\n",
            "row 3: 'y' would be logged in to",
        ),
        ("host,port\na,22,script\n", "more cells than the header"),
        ("Access:,script\nhost,port\na,22\n", "row 1: says 'script', but is not read"),
        ("a,script\nhost,port\na,22\n", "row 1: says 'script' for 'a'"),
        ("a  # script only\nb\n", "line 1: the comment says 'script'"),
        ("name,host,access\nx,a,script\ny,A,\n", "row 3: 'y' would be logged in to"),
        ("host,access,jump\na,script,\nb,,me@a\n", "'b' is reached by logging in to a"),
        ("devices:\n- {host: a, acces: script}\n", "did you mean 'access'"),
        ("devices:\n- {host: a, owner: script}\n", "did you mean 'access'"),
        ("devices:\n- {host: a, access: script, Access: ssh}\n", "given twice"),
        ("defaults: {access: script}\nDefaults: {}\ndevices: [a]\n", "given twice"),
        ("access: script\ndevices: [a]\n", "unknown key 'access'"),
    ],
)
def test_a_doubt_is_refused(tmp_path, text, complaint):
    assert complaint in refusal(written(tmp_path, text))


@pytest.mark.parametrize(
    "text",
    [
        "host,notes\na,the backup script runs at night\n",
        "host,Access VLAN\na,20\n",
        "host,user\na,script\n",
        "name,host\nscript,a\n",
        "host,access\na,ssh\n# b,script\n",
        "a  # runs the backup script\n",
    ],
)
def test_other_uses_of_the_words_raise_no_doubt(tmp_path, text):
    assert never_contacted(written(tmp_path, text)) == []


def test_a_cluster_that_is_not_contacted_leaves_its_host_open(tmp_path):
    text = "host,platform,access\na,kubernetes,script\na,linux,\n"
    assert never_contacted(written(tmp_path, text)) == ["a-kubernetes"]


@pytest.mark.parametrize("cell", ["n/a", "'-'", "''", "null"])
def test_an_empty_value_does_not_lift_a_default(tmp_path, cell):
    text = f"defaults: {{access: script}}\ndevices:\n- {{host: a, access: {cell}}}\n"
    assert never_contacted(written(tmp_path, text)) == ["a"]


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    rows = [HEADER, ["a", "script"], ["b"], [], ["c"], ["d"]]
    assert never_contacted(workbook(tmp_path, rows, ["B2:B5"])) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("rows", "merged", "complaint"),
    [
        ([HEADER, ["a", "#N/A"]], [], "row 2: the access cell holds the error #N/A"),
        ([HEADER, ["a", "=C2", "x"]], [], "row 2: the access cell holds a formula that was never"),
        ([HEADER, ["a", "=C9"], ["b"]], ["B2:B3"], "row 3: the access cell holds a formula"),
        ([HEADER, ["#REF!", "script"]], [], "row 2: the host cell holds the error #REF!"),
        ([["host", "rack", "access"], ["a", "closed"]], ["B2:C2"], "merged with another column"),
        ([["host", "Access rules"], ["a", "=Z1"]], [], "column 'Access rules' may forbid"),
        ([["host", "=Z1"], ["a", "script"]], [], "column 2 may forbid"),
        ([["host", "=Z1"], ["a", "=Z2"]], [], "column 2 may forbid"),
        ([["", "Access"], ["host"], ["a", "script"]], ["B1:B2"], "column 2 may forbid"),
    ],
)
def test_a_doubt_in_a_workbook_is_refused(tmp_path, rows, merged, complaint):
    assert complaint in refusal(workbook(tmp_path, rows, merged))


def test_a_hidden_sheet_that_forbids_a_listed_device_is_refused(tmp_path):
    book = workbook(tmp_path, [HEADER, ["a"]], hidden=[HEADER, ["a", "script"]])
    assert "sheet 'more', row 2: says 'script' for 'a'" in refusal(book)


def test_a_formula_stored_as_zero_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "site.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        sheet.write_row(1, 0, ["a", '="script"'])
    assert "row 2: unknown access '0'" in refusal(tmp_path / "site.xlsx")


def test_an_error_in_a_column_that_we_do_not_need_costs_nothing(tmp_path):
    book = workbook(tmp_path, [["host", "owner", "price"], ["a", "#N/A", "=1/0"]])
    assert [(device.host, device.owner) for device in load_inventory(book)] == [("a", None)]


def test_formulas_that_libreoffice_computed(tmp_path):
    def saved(*rows, merged=()):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        convert = ("--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "saved")
        command = [program("soffice"), profile, *convert, workbook(tmp_path, rows, merged)]
        subprocess.run(command, check=True, capture_output=True)
        return tmp_path / "saved" / "site.xlsx"

    rows = HEADER, ["a", '=LOWER("SCRIPT")'], ["b"], ["c", '=""']
    assert never_contacted(saved(*rows, merged=["B2:B3"])) == ["a", "b"]
    assert "holds the error #DIV/0!" in refusal(saved(HEADER, ["a", "=1/0"]))


def test_a_sweep_contacts_only_what_the_workbook_allows(tmp_path):
    with running_lab([switch("a"), switch("b"), switch("c")]) as lab:
        known = lab.write_known_hosts(tmp_path / "known_hosts")

        def sweep(output, *cells, merged=()):
            rows = [
                [e.name, e.host, e.port, e.user, cell]
                for e, cell in zip(lab.endpoints, cells, strict=True)
            ]
            header = ["name", "host", "port", "user", "Access Method"]
            book = workbook(tmp_path, [header, *rows], merged)
            words = ("sweep", book, "--known-hosts", known, "-o", tmp_path / output)
            status = sitesweep(*words, env=lab.variables | {"HOME": tmp_path}).returncode
            return status, [name for name, d in lab.devices.items() if d.tally.connections]

        assert sweep("refused", "ssh", "#N/A", "ssh") == (2, [])
        assert sweep("swept", "script", None, "ssh", merged=["E2:E3"])[1] == ["c"]
