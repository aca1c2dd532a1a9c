"""Learn whether a command answers line by line, or only when its input has ended."""

from goldcase.scoring.runners.child import Child

_FIRST_WAIT_SECONDS = 0.5
_LARGEST_BATCH = 200


class Pace:
    def __init__(self, timeout: float, jobs: int) -> None:
        self._timeout = timeout
        self._was_late = False
        self._retries, self._most_retries = 0, jobs + 1
        # How long to wait for an answer before ending the command's input.
        self.wait_seconds = min(_FIRST_WAIT_SECONDS, timeout / 2)
        self.batch_size = 1

    def may_retry(self, child: Child) -> bool:
        """Return whether to ask again, because closing the command's stdin may have silenced it.

        One answered retry shows that it needs stdin open, so the number of retries is limited.
        """
        is_probe = not child.takes_input and self.wait_seconds > 0
        self._retries += is_probe
        return is_probe and self._retries <= self._most_retries

    def record_answer(self, child: Child, seconds: float, waited: float, names_case: bool) -> None:
        """Adjust the wait and the batch size to an answer that took `seconds`.

        The command's stdin was open for up to `waited` of those seconds.
        """
        if child.takes_input:
            self.wait_seconds, self.batch_size = self._timeout, 1
        elif 0 < self.wait_seconds < self._timeout and not self._was_late:
            # It may only be slow, so the next case gets much longer.
            self._was_late = True
            self.wait_seconds = min(3 * seconds + 1, self._timeout / 2)
        elif self.wait_seconds == waited > 0:
            self.wait_seconds = 0
            # A batch is silent until it is done, and must be done well within one time-out.
            fits = int(self._timeout / 4 / max(seconds - waited, 0.001))
            self.batch_size = max(1, min(fits, _LARGEST_BATCH)) if names_case else 1
