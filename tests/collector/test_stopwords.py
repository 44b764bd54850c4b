import pytest

from harness.collector.stopwords import StopWords, read_words
from harness.errors import UsageError

WORDS = StopWords(["Shop", "/blog/news/", "*-giveaway", "café", "?sort"])


@pytest.mark.parametrize(
    "path",
    [
        "/login",
        "/wp-login.php",
        "/de/TAG/soup/",
        "/?s=soup",
        "/soup?add-to-cart=1",
        "/shop/pan",
        "/blog/news/1",
        "/pan-giveaway",
        "/caf%C3%A9",
        "/list?sort",
    ],
)
def test_stopped(path):
    assert WORDS.match(f"https://example.com{path}")


@pytest.mark.parametrize("path", ["/", "/tagliatelle", "/food-cart-chicken", "/s/soup", "/sort/", "/news", "/?a=tag"])
def test_spared(path):
    assert not WORDS.match(f"https://shop.example.com{path}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("content", ["# mine\r\nshop  # pans\r\n\r\n café", "#\rshop\rcafé\r", '"shop";"café",'])
def test_files_as_people_save_them(tmp_path, encoding, content):
    (tmp_path / "words").write_bytes(content.encode(encoding))
    assert read_words(tmp_path / "words") == ["shop", "café"]


def test_a_file_in_another_encoding_is_refused(tmp_path):
    (tmp_path / "words").write_bytes("café\n".encode("cp1252"))
    with pytest.raises(UsageError, match="UTF-8"):
        read_words(tmp_path / "words")
