"""One table, as people and their programs save it."""

import csv
import gzip
import io
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from hinkit import InputError
from hinkit.ingest.tables.layout import Layout
from hinkit.ingest.tables.reading import read_table
from tests.ingest.edges import edges_of, ids_of

HEADER = "customer,sku,ordered_at,quantity,brand\n"
ROWS = 'c1,007,2024-01-15,1.5,Café\nc1,p2,2024-02-03,2,"Tents, Inc"\nc2,007,2024-03-25,1200,Café\n'
CLEAN = HEADER + ROWS
FLAT = {"user": "customer", "item": "sku", "time": "ordered_at", "value": "quantity"}
FLAT |= {"attributes": ["brand"]}


def rewritten(delimiter=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows(csv.reader(io.StringIO(CLEAN)))
    return text.getvalue()


def assert_is_the_table(network):
    assert edges_of(network, "INTERACTED_WITH", "time", "value") == [
        ("c1", "007", 1705276800, 1.5),
        ("c1", "p2", 1706918400, 2),
        ("c2", "007", 1711324800, 1200),
    ]
    assert edges_of(network, "HAS_BRAND") == [("007", "Café"), ("p2", "Tents, Inc")]
    assert [len(nodes) for nodes in network.nodes.values()] == [2, 2, 2]


SPELLINGS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": rewritten("\t"),
    "bars": rewritten("|"),
    "double colons": rewritten("|").replace("|", "::"),
    "spaces": rewritten(" "),
    "all quoted": rewritten(quoting=csv.QUOTE_ALL),
    "german": "sep=;\n" + rewritten(";").replace("1.5", "1,5").replace("1200", "1.200,0"),
    "space after commas": rewritten("|", quoting=csv.QUOTE_ALL).replace("|", ", "),
    "titles": "Sales report,,,,\nsku,all\n\n" + CLEAN,
    "header as words": "Customer ,SKU,Ordered At,Quantity,BRAND\n" + ROWS,
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "trailing commas below the header": HEADER + ROWS.replace("\n", ",,\n"),
    "totals": HEADER + ROWS + "Total,,,1203.5,\n",
    "glued files": CLEAN + "\ufeff" + CLEAN,
    "padded cells": CLEAN.replace("c2,007", " c2 ,007\0"),
    "zeros guarded": CLEAN.replace("007", '="007"', 1).replace(",007", ',"=""007"""'),
    "separate accent": CLEAN.replace("é", "e\u0301", 1),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_text_spellings(load, spelling):
    assert_is_the_table(load("sales.csv", {"sales.csv": SPELLINGS[spelling]}, **FLAT)[0])


def test_gzip_and_stated_encodings(load):
    assert_is_the_table(load("s.csv.GZ", {"s.csv.GZ": gzip.compress(CLEAN.encode())}, **FLAT)[0])
    for name in ("cp1252", "utf-16"):
        assert_is_the_table(load("s.txt", {"s.txt": CLEAN.encode(name)}, encoding=name, **FLAT)[0])


def test_frames_and_parquet(load, tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN), parse_dates=["ordered_at"])
    assert_is_the_table(load(frame, **FLAT)[0])
    assert_is_the_table(load(frame.astype({"brand": "category"}).set_index("sku"), **FLAT)[0])
    frame.assign(ordered_at=frame["ordered_at"].dt.date).to_parquet(tmp_path / "sales.parquet")
    assert_is_the_table(load("sales.parquet", **FLAT)[0])


def test_frame_ids_of_any_type_and_lists(load):
    frame = pd.DataFrame({"u": [1.0, 2.5, None], "i": [7, "p7", 8], "g": [["a", "b"], [], None]})
    network, report = load(frame, user="u", item="i", attributes="g")
    assert edges_of(network, "INTERACTED_WITH") == [("1", "7"), ("2.5", "p7")]
    assert edges_of(network, "HAS_G") == [("7", "a"), ("7", "b")]
    assert report.skipped["INTERACTED_WITH"] == {"blank id": 1}
    with pytest.raises(InputError, match="too large to be an exact id"):
        load(frame.assign(u=2.0**60), user="u", item="i")


def test_numbers_name_a_frames_labels_before_its_positions(load):
    network, _ = load(pd.DataFrame([["x", "u", "i"]]), user=1, item=2)
    assert edges_of(network, "INTERACTED_WITH") == [("u", "i")]


def test_spreadsheet(load, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Sales")
    for row in ([], ["Sales report"], HEADER.strip().split(",")):
        sheet.append(row)
    for user, item, day, quantity, brand in csv.reader(io.StringIO(ROWS)):
        sheet.append([user, item, datetime.fromisoformat(day), float(quantity), brand])
    sheet.merge_cells("A4:A5")
    book.save(tmp_path / "sales.xlsx")
    assert_is_the_table(load("sales.xlsx", **FLAT)[0])
    sheet["D5"] = "two"
    book.copy_worksheet(sheet)
    book.save(tmp_path / "sales.xlsx")
    with pytest.raises(InputError, match="all have the wanted columns"):
        load("sales.xlsx", **FLAT)
    with pytest.raises(InputError, match=r"'two' in 'sales\.xlsx', sheet 'Sales', row 5"):
        load("sales.xlsx", sheet="Sales", **FLAT)


def test_ids_stay_as_typed(load):
    typed = ["nan", "NA", "null", "007", "7", "7.0", "ends in \\", "`$x{{x}}'", "=1+1", 'a"b']
    text = "\ufeffu,i\n" + "".join(f"{word},{word}\n" for word in typed)
    network, _ = load("t.csv", {"t.csv": text}, user="u", item="i")
    assert ids_of(network, "User") == ids_of(network, "Item") == sorted(typed)


def test_no_header_keeps_the_first_row(load):
    network, _ = load(
        "t.dat", {"t.dat": "1::1::1\n2::1::1\n"}, header=False, user=1, item="2", attributes=[3]
    )
    assert edges_of(network, "INTERACTED_WITH") == [("1", "1"), ("2", "1")]
    assert edges_of(network, "HAS_COLUMN_3") == [("1", "1")]


def test_too_many_fields(load):
    files = {"t.csv": 'Title\nu,i,\n"a\nb",x,\n\nc,Tents, Inc\nd\n'}
    with pytest.raises(InputError, match=r"line 6 has 3 fields where 2 .* 'Inc'.*extra_fields"):
        load("t.csv", files, user="u", item="i")
    network, report = load("t.csv", user="u", item="i", extra_fields="skip")
    assert ids_of(network, "Item") == ["x"]
    assert report.skipped == {"t.csv": {"too many fields": 1}, "INTERACTED_WITH": {"blank id": 1}}
    network, report = load("t.csv", user="u", item="i", extra_fields="i")
    assert ids_of(network, "Item") == ["Tents, Inc", "x"]
    assert any("too many fields, joined in 'i': 1" in warning for warning in report.warnings)
    with pytest.raises(InputError, match=r"'kep' for 'extra_fields'.*Did you mean 'keep'"):
        load("t.csv", user="u", item="i", extra_fields="kep")


def test_long_rows_are_kept_if_the_named_columns_come_first(load):
    files = {"t.csv": "u,i,note\na,x,good\nb,y,good, cheap\n"}
    network, report = load("t.csv", files, user="u", item="i", extra_fields="keep")
    assert ids_of(network, "Item") == ["x", "y"]
    assert "too many fields, kept without the extra ones: 1" in report.warnings[0]


@pytest.mark.parametrize("choice", ["stop", "keep"])
@pytest.mark.parametrize(
    ("text", "more"),
    [
        ("title,u,i\nMug,a,x\nTent, red,b,y\n", {}),
        ("u,title,i,note\na,Mug,x,ok\nb,Tent,red,y,ok\n", {"name": "title"}),
        ("u,title,i,note\na,Mug,x,ok\nb,Tent,red,y,\n", {}),
        ("u,i,title,brand\na,x,Mug,\nb,y,Tent,red,\n", {"attributes": ["brand"]}),
    ],
)
def test_a_row_whose_columns_may_have_moved_is_not_loaded(load, text, more, choice):
    with pytest.raises(InputError, match=r"line 3 has \d fields.*--extra-fields"):
        load("t.csv", {"t.csv": text}, user="u", item="i", extra_fields=choice, **more)
    network, _ = load("t.csv", user="u", item="i", extra_fields="title", **more)
    assert edges_of(network, "INTERACTED_WITH") == [("a", "x"), ("b", "y")]


def test_a_stray_separator_at_the_end_of_a_row(load):
    assert len(load("t.csv", {"t.csv": "u,i\na,x\nb,x,\n"}, user="u", item="i")[0].items) == 1
    with pytest.raises(InputError, match="merely ends in a separator, name 'i'"):
        load("t.csv", {"t.csv": "n,u,i\n1,a,x\n2,b,x,\n"}, user="u", item="i")
    assert len(load("t.csv", user="u", item="i", extra_fields="i")[0].items) == 1


def test_keeping_long_rows_is_judged_for_each_named_column(load):
    files = {"t.csv": "u,i,title,brand,note\na,x,Mug,Acme,ok\nb,y,Tent, red,Bolt,ok\n"}
    with pytest.raises(InputError, match="columns may have moved"):
        load("t.csv", files, user="u", item="i", attributes=["brand"], extra_fields="keep")


def test_a_stray_quote_swallows_no_rows(load):
    files = {"t.tsv": 'u\ti\na\t"Heroes\nb\t12" single\n'}
    with pytest.raises(InputError, match=r"line 2 starts with a quote.*quotes = false"):
        load("t.tsv", files, user="u", item="i")
    network, _ = load("t.tsv", user="u", item="i", quotes=False)
    assert ids_of(network, "Item") == ['"Heroes', '12" single']


@pytest.mark.parametrize("gap", "\t,")
@pytest.mark.parametrize("between", [0, 2])
def test_two_stray_quotes_swallow_no_rows(load, gap, between):
    titles = ["Low", '"Heroes', *["Kooks", "Time"][:between], 'Fame 12"']
    text = f"u{gap}i{gap}n\n" + "".join(f"a{gap}{title}{gap}1\n" for title in titles)
    with pytest.raises(InputError, match=r"line 3 runs over lines .*--no-quotes.*--quotes"):
        load("t.txt", {"t.txt": text}, user="u", item="i")
    assert ids_of(load("t.txt", user="u", item="i", quotes=False)[0], "Item") == sorted(titles)
    assert len(load("t.txt", user="u", item="i", quotes=True)[0].items) == 2


@pytest.mark.parametrize("between", ["b,Kooks\nb,Time", "b,Kooks, live,1\nb,Time, live,1"])
def test_stray_quotes_swallow_no_ragged_rows(load, between):
    text = f'u,i,n\na,"Heroes,1\n{between}\nc,Fame",1\n'
    with pytest.raises(InputError, match="line 2 runs over lines"):
        load("t.csv", {"t.csv": text}, user="u", item="i")


def test_among_many_texts_of_several_lines_one_like_rows_is_not_passed_over(load):
    text = "u,i,review\n" + 'a,x,"Good.\nVery good."\n' * 9 + 'b,y,"Good.\nDry, light, cheap."\n'
    with pytest.raises(InputError, match="line 20 runs over lines"):
        load("t.csv", {"t.csv": text}, user="u", item="i")
    assert len(load("t.csv", user="u", item="i", quotes=True)[0].interactions) == 10


@pytest.mark.parametrize("title", [r'"12\" single"', r'"12\"; single"', r'"single, 12\""'])
def test_a_dumps_backslashes_are_named_and_then_read(load, title):
    text = f'"u";"i";"n"\n"a";{title};\\N\n"b";"C:\\\\";"2"\n'
    with pytest.raises(InputError, match=r"line 2 .*escapes = true"):
        load("t.csv", {"t.csv": text}, user="u", item="i")
    network, _ = load("t.csv", user="u", item="i", value="n", escapes=True)
    assert ids_of(network, "Item") == sorted([title[1:-1].replace("\\", ""), "C:\\"])


def test_guarded_blanks_are_blank(load):
    network, report = load(
        "t.csv", {"t.csv": 'u,i\na,="01"\nb,=""\nc,"="""""\n'}, user="u", item="i"
    )
    assert ids_of(network, "Item") == ["01"]
    assert report.skipped == {"INTERACTED_WITH": {"blank id": 2}}


@pytest.mark.parametrize(
    "text", ["note,u,i\n-,ann,tent\nok,bob,mug\n", "note,u,i,x\nok,1,2,3\nTotal,4,5,\n"]
)
def test_data_is_not_taken_for_units_or_totals(load, text):
    network, report = load("t.csv", {"t.csv": text}, user="u", item="i")
    assert (len(network.interactions), report.skipped) == (2, {})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", " \n\n", "is empty"),
        ("t.csv", HEADER, "nothing to load"),
        ("t.csv", CLEAN.replace("sku", "skus"), "no column 'sku'. Did you mean 'skus'"),
        ("t.csv", "a;b\n1,5;2\n", "no column 'customer'. Use one of: 'a', 'b'"),
        ("t.csv", ROWS, "header = false"),
        ("t.csv", CLEAN.replace("brand", "sku"), "2 columns named 'sku'"),
        ("t.csv", CLEAN.encode("cp1252"), "not utf-8 text: line 2 .* 0xe9.*encoding ="),
        ("t.csv", CLEAN.encode("utf-16"), "not utf-8 text"),
        ("t.csv", "Report\n\n" + CLEAN.replace("\nc2", "\n\nc2").replace("1200", "x"), "line 7"),
        ("t.csv.gz", gzip.compress(CLEAN.encode())[:-9], "no whole gzip file"),
        ("t.parquet", CLEAN, "cannot be read as Parquet"),
        ("t.xlsx", CLEAN, "cannot be read as a spreadsheet"),
        ("t.zip", CLEAN, "Unpack"),
    ],
)
def test_refusals_name_the_cause(load, name, content, message):
    with pytest.raises(InputError, match=message):
        load(name, {name: content}, **FLAT)


CELLS = st.text('ab ,"\n\r', max_size=4)
QUOTED = CELLS.map(lambda cell: '"' + cell.replace('"', '""') + '"')


@given(
    st.lists(st.lists(CELLS | QUOTED, max_size=3), max_size=6),
    st.sampled_from([",", ", ", " "]),
)
def test_rows_and_their_lines_are_as_the_csv_module_reads_them(tmp_path_factory, rows, gap):
    text, path = "\n".join(map(gap.join, rows)), tmp_path_factory.getbasetemp() / "random.csv"
    path.write_bytes(f"x{gap}y\n{text}".encode())
    layout = Layout(separator=gap[0], extra_fields="skip", quotes=True)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=gap[0], skipinitialspace=True, strict=True)
    expected, line = [], 2
    try:
        for fields in reader:
            x, y, *more = (field.strip() or None for field in [*fields, "", ""])
            # A blank extra field may or may not have been pushed out.
            assume(any(more) or not more[2:] or not y)
            if "".join(fields[:2]).strip(" ") and not any(more):
                expected.append((x, y, f"line {line}"))
            line = reader.line_num + 2
    except csv.Error:
        with pytest.raises(InputError, match=f"line {line} starts with a quote"):
            read_table(path, ["x", "y"], layout)
        return
    table = read_table(path, ["x", "y"], layout)
    xs, ys = (table[name].strings().to_pylist() for name in "xy")
    assert list(zip(xs, ys, map(table.locate, range(len(xs))), strict=True)) == expected


PAIR = {"user": "user", "item": "item"}


@pytest.mark.parametrize(
    "start",
    [
        'user,item,"note\na,x,hi\nb,y,5 in"\n',
        'user,item,"note\nb,y,"big, red"\n',
        'user,item,"note\nb,y",hi\n',
        'user,item,"note\nb,y,never closed\n',
        '"Sales\nuser,item,note\nb,y,5 in"\nuser,item,note\n',
    ],
)
def test_a_quote_in_the_header_swallows_no_rows(load, start):
    with pytest.raises(InputError, match="line 1 runs over lines"):
        load("t.csv", {"t.csv": start + "c,z,ok\nd,x,ok\n"}, **PAIR)


@pytest.mark.parametrize("header", ['user,item,"long\nnote"', '"us\ner","it\nem","size,\nin"'])
def test_a_column_name_may_have_two_lines(load, header):
    network, _ = load("t.csv", {"t.csv": f"{header}\nc,z,ok\n"}, **PAIR)
    assert edges_of(network, "INTERACTED_WITH") == [("c", "z")]


SALES = "user,shop,item,at,note\n" + "u1,Leeds,p1,2024-01-01,hi\n" * 60


@pytest.mark.parametrize(
    "end",
    ["u2,p2,2024-01-02,no shop\n", "u2,Leeds,p", "p2,2024-01-02,the rest of a line\n"],
)
def test_a_short_row_that_has_moved_or_is_cut_off_is_not_loaded(load, end):
    with pytest.raises(InputError, match=r"line 62 has only . of 5 fields.*--extra-fields 'skip'"):
        load("t.csv", {"t.csv": SALES + end}, **PAIR)
    network, report = load("t.csv", **PAIR, extra_fields="skip")
    assert edges_of(network, "INTERACTED_WITH") == [("u1", "p1")]
    assert report.skipped == {"t.csv": {"too few fields": 1}}
    assert len(load("t.csv", **PAIR, extra_fields="keep")[0].interactions) == 61


def test_a_row_may_lack_its_last_blanks(load):
    end = "u2,B2,p2,2024-01-02\nu2,York,p2\nu3,York,B-7,2024-01-02\nPage two\nTotal,7\nu5,Hull,p5"
    network, report = load("t.csv", {"t.csv": SALES + end}, **PAIR)
    assert ids_of(network, "Item") == ["B-7", "p1", "p2", "p5"]
    assert report.skipped == {"INTERACTED_WITH": {"blank id": 2}}


def test_where_many_rows_lack_blanks_one_odd_field_is_chance(load):
    text = SALES + "u2,York,p2,2024-01-02\n" * 51 + "u3,York,p3,unknown\n"
    assert len(load("t.csv", {"t.csv": text}, **PAIR)[0].interactions) == 112
    with pytest.raises(InputError, match="line 114 has only"):
        load("t.csv", {"t.csv": text + "u4,p4,2024-01-02,hi\n"}, **PAIR)
