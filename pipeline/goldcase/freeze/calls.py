"""Put cases to a provider on a scorer's runner, and journal each snapshot as it comes."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from goldcase.compile.config import Config
from goldcase.core.canonical import sha256
from goldcase.core.names import counted
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.progress import Progress
from goldcase.freeze.snapshots import snapshot_of
from goldcase.lanes.base import ReadyCase
from goldcase.scoring.asking import journalled
from goldcase.scoring.calls import Reply, call_key
from goldcase.scoring.parallel_calls import ask_here
from goldcase.scoring.run import naming
from goldcase.scoring.runners.base import Runner, Scratch
from goldcase.scoring.runners.command import CommandRunner
from goldcase.scoring.runners.python import PythonRunner
from goldcase.scoring.scorer import Scorer
from goldcase.store.journal import Journal, JournalHeader, resume_journal, start_journal


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class ProviderCalls:
    provider: Scorer
    ref: str
    runner: Runner
    journal: Journal

    @classmethod
    def open(
        cls, root: Path, config: Config, provider: Scorer, scratch: Scratch
    ) -> "ProviderCalls":
        kind = PythonRunner if provider.config.python else CommandRunner
        with naming(provider):
            runner = kind(root, provider, scratch)
        source = runner.identity().source_sha256
        header = JournalHeader(journal_name(provider), settings_of(config, provider), source, None)
        journal = resume_journal(root, header, lambda _: []) if provider.options.resume else None
        journal = journal or start_journal(root, header, "", {}, now())
        scratch.callback(journal.close)
        return cls(provider, config.providers[provider.name].ref, runner, journal)

    def ask(self, cases: Sequence[ReadyCase], scanner: Scanner, progress: Progress) -> list[Reply]:
        """Return each case's reply, whose prediction is its snapshot with personal data masked."""
        replies, lock = journalled(self.journal.entries), threading.Lock()
        due = [case for case in cases if call_key(case, 0) not in replies]

        def record(case: ReadyCase, given: Reply) -> None:
            reply = self._checked(case, given, scanner)
            with lock:
                replies[key := call_key(case, 0)] = reply
                if not reply.error:  # so that --resume tries a failure again
                    self.journal.append({"call": key, "reply": vars(reply)})
                progress(f"{self.provider.name}: {len(replies):,} of {counted(len(cases), 'call')}")

        with naming(self.provider):
            ask_here(self.runner, due, self.provider.jobs, record)
        return [replies[call_key(case, 0)] for case in cases]

    def _checked(self, case: ReadyCase, reply: Reply, scanner: Scanner) -> Reply:
        secrets, detail = self.runner.env_mask, f"{reply.error}: {reply.detail}"
        if not reply.error:
            said = secrets.in_prediction(reply.prediction, spared=case.text)
            try:
                snapshot = snapshot_of(said, self.ref, now().isoformat(timespec="seconds"))
                return Reply(scanner.masked(scanner.without(snapshot, forbidden_too=True)))
            except ValueError as error:
                detail = str(error)
        return Reply(error="invalid", detail=scanner.masked(secrets.in_text(detail)))


def journal_name(provider: Scorer) -> str:
    return f"freeze-{provider.name}"


def settings_of(config: Config, provider: Scorer) -> str:
    """Return the hash of the settings that must be the same for a freeze to be resumed."""
    return sha256(config.providers[provider.name].model_dump_json(exclude={"timeout"}))
