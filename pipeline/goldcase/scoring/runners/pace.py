"""Learn whether a command answers line by line, or only when its input has ended."""

from goldcase.scoring.runners.child import Child

_FIRST_PATIENCE = 0.5
_LARGEST_BATCH = 200


class Pace:
    def __init__(self, timeout: float, jobs: int) -> None:
        self._timeout = timeout
        self._was_late = False
        self._retries, self._most_retries = 0, jobs + 1
        # How long to wait for an answer before ending the command's input.
        self.patience = min(_FIRST_PATIENCE, timeout / 2)
        self.batch_size = 1

    def may_retry(self, child: Child) -> bool:
        """Whether its silence may be our doing: we ended its input, not knowing that it needs that.

        One retry that is answered settles it, so a command that needs more is simply mute.
        """
        is_probe = not child.takes_input and self.patience > 0
        self._retries += is_probe
        return is_probe and self._retries <= self._most_retries

    def note(self, child: Child, seconds: float, waited: float, names_case: bool) -> None:
        """An answer came after `seconds`, of which up to `waited` passed with its input open."""
        if child.takes_input:
            self.patience, self.batch_size = self._timeout, 1
        elif 0 < self.patience < self._timeout and not self._was_late:
            # It may only be slow, so the next case gets much longer.
            self._was_late = True
            self.patience = min(3 * seconds + 1, self._timeout / 2)
        elif self.patience == waited > 0:
            self.patience = 0
            # A batch is silent until it is done, and must be done well within one time-out.
            fits = int(self._timeout / 4 / max(seconds - waited, 0.001))
            self.batch_size = max(1, min(fits, _LARGEST_BATCH)) if names_case else 1
