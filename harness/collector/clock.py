"""The time of day and waiting, in one object that a test can replace."""

import asyncio
import time


class Clock:
    """The real clock."""

    def now(self) -> float:
        """Return the seconds since the epoch."""
        return time.time()

    async def sleep(self, seconds: float) -> None:
        """Wait, while other sites go on."""
        await asyncio.sleep(seconds)
