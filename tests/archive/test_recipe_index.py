import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.addresses import page_key
from harness.archive import recipe_index
from harness.archive.recipe_index import read_index
from harness.errors import UsageError

A, B, PICTURE = "https://www.a.example/süß/", "http://b.example/stew?id=1", "https://cdn.example/1.jpg"
FILES = {
    "list": f"{A}\n\n# ours\n {B} ",
    "one quoted column": f'"url"\r\n"{A}"\r\n"{B}"\r\n',
    "csv": f'id,title,url\n1,"Soup, ""hot""\n{PICTURE}\nand thick",{A}\n2,None,\n3,Stew,{B}\n',
    "csv without a header": f"{A},Leek soup\n{B},Stew\n",
    "semicolons under a title": f"Our recipes;;\n\nLink;Titel;Note\n{A};Suppe,heiß;4,5\n{B};Eintopf;3,5\n",
    "copy text": f'1\t"Best soup\t{A}\t{PICTURE}\n2\tNone\t\\N\t\\N\n3\t"Good" stew\t{B}\t\\N\n\\.\n',
    "psql": f' title | {"url":26}\n-------+{"-" * 28}\n 汤| b | {A}\n "two +| {B}\n lines | \n(2 rows)\n',
    "psql, one column": f"   dst\n--------\n {A}\n {B}\n(2 rows)\n",
    "psql unaligned": f"id|url\n1|{A}\n2|{B}\n(2 rows)\n",
    "a plain heading": f"src,URL\nhttps://c.example/1,{A}\nhttps://c.example/2,{B}\n",
    "other headings": f"image_src,author_url,dst\nhttps://c.example/1,https://c.example/me,{A}\n,,{B}\n",
}


@pytest.fixture
def read(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(recipe_index.log, "handlers", [caplog.handler])
    monkeypatch.setattr(recipe_index.log, "propagate", False)

    def addresses(text, encoding="utf-8"):
        (tmp_path / "index").write_bytes(text.encode(encoding))
        return read_index(tmp_path / "index").addresses

    return addresses


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_every_export_gives_the_same_addresses(read, caplog, name, encoding):
    assert read(FILES[name], encoding) == {"a.example": [A], "b.example": [B]}
    assert not caplog.messages


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"id,src,dst,image\n1,{A},{B},{PICTURE}", "columns 'src' and 'dst' hold addresses"),
        (f"{A}\t{B}", "columns 1 and 2 hold addresses"),
        (f"url,image\na.example/soup,{PICTURE}", "in column 'image'"),
        ("https://a.example/soup,12\nhttps://a.example/stew,13", "Add a first line"),
        (f'title,url\nSoup,{A}\n"Stew,{B}\nPie,{A}', "after line 2"),
        ("a.example/soup", "whole address"),
        ("", "empty"),
        ("PK\3\4\0", "not text"),
        (f"-[ RECORD 1 ]---\nurl | {A}", "expanded output"),
    ],
)
def test_what_is_not_plain_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(UsageError, match=re.escape(cause)):
        read(text)


def test_commas_in_a_lists_addresses_are_kept(read):
    urls = ["https://a.example/soup,1,leek.html", "https://a.example/stew,2,beef.html"]
    assert read("\n".join(["url", *urls])) == {"a.example": urls}
    assert read("\n".join([*urls, B]))["a.example"] == urls


def test_another_encoding_matters_only_in_an_address(read):
    assert read(f"title,url\nSoße,{B}", "cp1252") == {"b.example": [B]}
    with pytest.raises(UsageError, match="line 2 is not in UTF-8"):
        read(f"{B}\n{A}", "cp1252")


def test_rows_without_an_address_are_counted(read, caplog):
    assert read(f"a.example/soup\n{B}\nftp://a.example/") == {"b.example": [B]}
    assert "left out 2 rows without a web address. The first is line 1, 'a.example/soup'" in caplog.text


def test_a_lone_quote_far_down_in_postgres_text_swallows_nothing(read):
    rows = [f"Soup\thttps://a.example/{n}" for n in range(2100)]
    rows[2050] = f'"{rows[2050]}'
    assert len(read("\n".join(rows))["a.example"]) == 2100


ENDS = [
    "",
    "/",
    "/a",
    "/a/",
    "/A",
    "/a/b",
    "//a",
    "/%c3",
    "/%C3/",
    "/a#top",
    "/a?utm_source=x",
    "/a/?n=1",
    "/a?n=1",
    "?n=1",
]


@given(st.lists(st.tuples(st.sampled_from(["http://a.eu", "https://WWW.a.eu"]), st.sampled_from(ENDS)).map("".join)))
def test_addresses_of_one_page_count_once(urls):
    assert recipe_index._count_pages(urls) == len(set(map(page_key, urls)))
