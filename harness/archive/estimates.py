"""How long fetching takes: from the pace that a command has measured, and until then from the usual one."""

from typing import NamedTuple

from harness.archive.traffic import Traffic
from harness.records.content import MAX_PAGES

FEW_HOSTS = 5  # in a small run. Common Crawl asks larger ones to leave its index server alone.
USUAL_PAGES_PER_HOST = 32  # Not every page is a recipe, and some samples grow.
USUAL_SHARE_OF_HOSTS = 0.6  # that Common Crawl has pages of
_USUAL_LATENCY = 0.25  # seconds
_LEAST_SECONDS_PER_PAGE = 0.01  # even from a server that is not paced
_USUAL_REQUESTS_FOR_ROWS = 1.5  # of one host in one crawl
_USUAL_SECONDS_PER_BUCKET_RECORD = 0.1  # at its limit of 3,000 look-ups in five minutes


class FetchSize(NamedTuple):
    """What a check has to fetch."""

    hosts: int
    records: float
    share_from_bucket: float
    absent_hosts: float  # which are looked for in every older crawl too
    older_crawls: int


class Estimate(NamedTuple):
    """Seconds to fetch."""

    usual: float  # for a new crawl, when the older crawls' listings are kept from earlier checks
    first: float  # with an empty data folder


def time_to_fetch(job: FetchSize, traffic: Traffic, seconds_between_requests: float, has_crawls: bool) -> Estimate:
    """Estimate a job's time. The bucket and the archive itself are asked side by side, so the slower one decides."""
    from harness.archive.sources import cluster_index  # slow to import

    # The seconds for one request, and for listing one host in one crawl. `mean` gives its argument until it has a time.
    usual_request = seconds_between_requests + _USUAL_LATENCY
    a_request = traffic.record.mean(traffic.listing.mean(usual_request))
    a_listing = traffic.listing.mean(_USUAL_REQUESTS_FOR_ROWS * a_request)

    def time_to_find_blocks(hosts: float) -> float:
        """Give the seconds to find that many hosts in one crawl's cluster.idx, in the cheaper way."""
        if not has_crawls:
            return 0
        bisecting = cluster_index.cost_of_bisecting(cluster_index.USUAL_SIZE, round(hosts)) * a_request
        whole = traffic.cluster_index.mean(cluster_index.cost_of_whole(cluster_index.USUAL_SIZE) * a_request)
        return min(bisecting, whole)

    from_bucket = job.records * job.share_from_bucket
    bucket_seconds = from_bucket * traffic.bucket_record.mean(_USUAL_SECONDS_PER_BUCKET_RECORD)
    archive_seconds = job.hosts * a_listing + (job.records - from_bucket) * a_request
    usual = time_to_find_blocks(job.hosts) + max(bucket_seconds, archive_seconds)
    an_older_crawl = time_to_find_blocks(job.absent_hosts) + job.absent_hosts * a_listing
    return Estimate(usual, usual + job.older_crawls * an_older_crawl)


def patience(hosts: int, seconds_between_requests: float) -> float:
    """Return the seconds for which a run waits out a bad spell: as long as it could take itself, and none if small."""
    if hosts <= FEW_HOSTS:
        return 0
    return hosts * MAX_PAGES * (seconds_between_requests + _LEAST_SECONDS_PER_PAGE)
