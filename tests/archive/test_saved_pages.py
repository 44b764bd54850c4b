import quopri

import pytest

from harness.errors import UsageError
from tests.support.mirror import HOST
from tests.support.pages import recipe, record

SITE = f"https://{HOST}"
PAGE = recipe("Crème")


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def linked(url):
    return recipe("Crème", head=f'<link rel="canonical" href="{url}">')


def mhtml(url, page):
    start = (
        'From: <Saved by Blink>\r\nContent-Type: multipart/related;\r\n\ttype="text/html";\r\n\tboundary="B"\r\n\r\n'
        f"--B\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: quoted-printable\r\n"
        f"Content-Location: {url}\r\n\r\n"
    )
    frame = b"\r\n--B\r\nContent-Type: text/html\r\n\r\n<html>An advertisement</html>\r\n--B--\r\n"
    return start.encode() + quopri.encodestring(page.encode()) + frame


@pytest.mark.parametrize(
    ("name", "page", "path"),
    [
        ("recipe/x/index.html", PAGE, "/recipe/x/index"),
        ("recipe/x/index.html", linked(f"{SITE}/recipe/x/"), "/recipe/x/"),
        ("recipe/x/index.html", linked("index.html"), "/recipe/x/index.html"),  # after wget --convert-links
        ("recipe/st.louis/ribs.XHTML", PAGE, "/recipe/st.louis/ribs"),
        ("recipe/st.louis-ribs", f"<!DOCTYPE html>\n{PAGE}", "/recipe/st.louis-ribs"),
        ("view.php?id=3&x=a b", PAGE, "/view.php?id=3&x=a%20b"),
        ("view.php?id=3.html", PAGE, "/view.php?id=3"),
        ("crème #1.htm", PAGE, "/cr%C3%A8me%20%231"),
    ],
)
def test_a_page_in_a_mirror_wherever_the_source_points(folder, read, name, page, path):
    site = folder / "backup.old" / f"www.{HOST}"
    save(site, {name: page})
    for source in (folder, site, (site / name).parent, site / name):
        assert read(source) == [(SITE + path, page)]


@pytest.mark.parametrize(
    ("page", "url"),
    [
        (linked(f"{SITE}/soup"), f"{SITE}/soup"),
        (linked(f"//{HOST}/soup"), f"{SITE}/soup"),
        (recipe(head=f'<meta content="{SITE}/soup" property="og:url">'), f"{SITE}/soup"),
        (f"<!-- saved from url=(0022){SITE}/soup -->{linked('https://b.example/')}", f"{SITE}/soup"),
        (f"<!-- saved from url=(0026){SITE}/soup?x=1 -->{linked('/soup/')}", f"{SITE}/soup/"),
        (f"<!--\n Page saved with SingleFile \n url: {SITE}/soup \n-->{PAGE}", f"{SITE}/soup"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_loose_page_goes_to_the_host_that_it_states(folder, read, page, url, encoding):
    save(
        downloads := folder / "john.doe", {"Soup.html": page.encode(encoding), "b.html": linked("https://b.example/b")}
    )
    assert read(downloads) == read(downloads / "Soup.html") == [(url, page)]


def test_mhtml(folder, read, caplog):
    save(folder, {"Soup.mhtml": mhtml(f"{SITE}/soup", PAGE), f"{HOST}/stew.mht": mhtml("", PAGE), "bad.mhtml": "junk"})
    assert read() == [(f"{SITE}/soup", PAGE), (f"{SITE}/stew", PAGE)]
    assert "bad.mhtml: it is not MHTML" in caplog.text
    assert "left the scripts" not in caplog.text
    save(folder, {"Soup.mhtml": mhtml(f"{SITE}/soup", recipe(markup=False))})
    read()
    assert "JSON-LD, out of Soup.mhtml." in caplog.text


def test_links_are_followed_and_each_page_counts_once(folder, read, tmp_path, caplog):
    save(tmp_path, {"elsewhere/site/real/soup.html": PAGE, "elsewhere/other.html": PAGE, "outside.html": PAGE})
    site = tmp_path / "elsewhere/site"
    links = {
        folder / HOST: site,
        folder / "b.example": site,
        site / "alias": site / "real",
        site / "copy.html": site / "real/soup.html",
        site / "real/loop": site,
        site / "real/up": tmp_path,
        site / "real/back": folder,
        site / "itself": site / "itself",
        site / "broken": tmp_path / "gone",
    }
    for link, target in links.items():
        link.symlink_to(target)
    assert read() == read(folder / HOST) == [(f"{SITE}/real/soup", PAGE)]
    assert read(host="b.example") == [("https://b.example/real/soup", PAGE)]
    assert all(f"{HOST}/{name}" in caplog.text for name in ("broken", "itself"))


def test_a_thicket_of_links_is_walked_once(folder, read):
    save(folder, {f"{HOST}/d{n}/soup.html": PAGE for n in range(15)})
    for a in range(15):
        for b in range(15):
            (folder / HOST / f"d{a}/to{b}").symlink_to(f"../d{b}")
    assert len(read()) == 15


def test_files_that_are_not_read_are_named_and_pictures_counted(folder, read, caplog):
    files = {f"{HOST}/img/{n}.jpg?w=2": "" for n in range(1200)}
    files |= {f"{HOST}/soup.html": PAGE, f"{HOST}/soup.html.orig": PAGE, f"{HOST}/soup_files/frame.html": PAGE}
    save(folder, files | {"pages.7z": "", "nameless.html": PAGE, "my.pages/a.html": PAGE, ".hidden": ""})
    assert read() == [(f"{SITE}/soup", PAGE)]
    [said] = caplog.messages
    assert all(
        name in said for name in ("1,200 .jpg files", "pages.7z", "nameless.html", ".orig", "frame.html", "my.pages/")
    )
    assert len(said) < 500


def test_a_source_of_which_nothing_is_read_says_why(folder, read):
    save(folder, {"Soup.html": PAGE})
    with pytest.raises(UsageError, match=r"Soup\.html \(pages that state no address"):
        read(folder / "Soup.html")


def test_a_picture_in_a_web_archive_hides_no_saved_page(folder, read):
    save(
        folder, {f"{HOST}/soup.html": PAGE, "a.warc.gz": record(f"{SITE}/a.png", headers={"Content-Type": "image/png"})}
    )
    assert read() == [(f"{SITE}/soup", PAGE)]
