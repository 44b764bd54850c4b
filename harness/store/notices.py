"""What the team knows, and since when: the failures that its known issues cover, and the news that it was given."""

import json
import time
import uuid
from collections.abc import Iterable, Sequence

from harness.store.database import Database


class Notices(Database):
    """Adds and reads acknowledgements and notices."""

    def add_acknowledgement(self, entry: str, failures: list[str]) -> None:
        """Record the failures that a known issue covers."""
        self.insert("acknowledgements", [(entry, time.time(), json.dumps(failures))])

    def acknowledgements(self) -> dict[str, list[str]]:
        """Give the failures that each known issue covered when it was first seen."""
        # After a merge an entry may have several rows. The oldest comes last, and so replaces the others.
        oldest_last = self.execute("SELECT entry, failures FROM acknowledgements ORDER BY made DESC")
        return {entry: json.loads(failures) for entry, failures in oldest_last}

    def add_notices(self, channel: str, notices: Iterable[Sequence[str]]) -> None:
        """Record notices with the present time. The channel says what they are: "feed" for the feed's entries, say."""
        self.insert("notices", [(channel, time.time(), json.dumps(notice)) for notice in notices])

    def notices(self, channel: str) -> dict[tuple[str, ...], float]:
        """Give a channel's notices, oldest first, each with the time when it was first recorded."""
        query = "SELECT notice, min(made) FROM notices WHERE channel = ? GROUP BY notice ORDER BY 2, notice"
        return {tuple(json.loads(notice)): made for notice, made in self.execute(query, (channel,))}

    def feed_id(self) -> str:
        """Give the name of this store's feed, which is made when first asked for. After a merge, the oldest holds."""
        if not self.notices("feed id"):
            self.add_notices("feed id", [[str(uuid.uuid4())]])
        oldest = next(iter(self.notices("feed id")))
        return oldest[0]
