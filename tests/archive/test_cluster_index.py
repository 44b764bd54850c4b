import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.archive.sources import cluster_index
from harness.archive.sources.cdx_rows import key_prefix
from harness.archive.sources.cluster_index import ClusterIndex, span
from harness.archive.traffic import Traffic
from harness.errors import ArchiveError
from tests.support.mirror import HOST

MANY = [f"site{n:07}.org" for n in range(0, 60_000, 200)]


class InMemory:
    """Serves one file, as a client would."""

    def __init__(self, content):
        self.content, self.traffic = content, Traffic()

    def retrying(self, attempt):
        return attempt()

    def byte_range(self, _url, offset, length):
        return self.content[offset : offset + length], len(self.content)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from("bcdfg"), st.text("aé/", max_size=30)), min_size=1, max_size=80),
    st.permutations("abcdefgh"),
    st.sampled_from([1, 1000]),
    st.sampled_from([300, 10**6]),
)
def test_every_way_finds_the_blocks_that_reading_all_lines_does(tmp_path_factory, rows, names, sure, worth):
    keys = sorted(f"example,{name})/{path} 2026" for name, path in rows)
    content = "".join(f"{key}\tcdx-0.gz\t{n}\t1\t{n}\n" for n, key in enumerate(keys)).encode()
    memo = tmp_path_factory.mktemp("memo") / "cluster.gz"
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"_CHAPTER": 120, "_PROBE": 8, "_PIECE": 500, "_BYTES_WORTH_A_REQUEST": worth}.items():
            patch.setattr(cluster_index, name, value)
        for _first_and_next_run in range(2):
            index = ClusterIndex(InMemory(content), "", memo, ["b.example", "e.example"])
            index.expected_hosts = sure
            for host in (f"{name}.example" for name in names):
                assert [b.offset for b in index.blocks(host)] == [*range(len(keys))][span(keys, key_prefix(host))]


def test_what_is_no_cluster_index_is_refused(tmp_path):
    with pytest.raises(ArchiveError, match="cannot be read"):
        ClusterIndex(InMemory(bytes(10**7)), "", tmp_path / "cluster.gz", []).blocks(HOST)


def test_one_host_reads_little_of_a_million_lines(mirror, sample):
    mirror.add_recipes(HOST, 30)
    mirror.pad_cluster_index("CC-2026-12", 1_000_000)
    assert len(sample()) == 30
    assert len(mirror.asked("cluster.idx")) <= 13
    assert mirror.bytes_asked("cluster.idx") < 200_000


def test_a_large_run_fetches_whole_only_the_files_that_many_hosts_need(mirror, source):
    for day in ("2026-10-04", "2026-11-04", "2026-12-04"):
        mirror.add(f"https://{HOST}/soup", day=day)
        size = mirror.pad_cluster_index(f"CC-{day[:7]}", 400_000)
    archive = source(hosts=[HOST, *MANY])
    newest, older, oldest = archive.crawls()
    archive.expect([HOST, *MANY], newest)
    for crawl, hosts in ((newest, MANY[::30]), (older, MANY[::10]), (oldest, [HOST])):
        for host in hosts:
            archive.listing(host, crawl)
    assert len(mirror.asked("2026-12/indexes/cluster")) == 3
    assert size < mirror.bytes_asked("2026-11/indexes/cluster") < 1.1 * size
    assert len(mirror.asked("2026-11/indexes/cluster")) < 45
    assert mirror.bytes_asked("2026-10/indexes/cluster") < 200_000

    mirror.log.clear()
    later = source(hosts=["site0300000.org"])
    later.listing("site0300000.org", later.crawls()[0])
    assert len(mirror.asked("cluster")) == 1
    assert mirror.bytes_asked("cluster") < 140_000
