"""Hold a build's cases to today's privacy rules, which may be stricter than its own were."""

import json
from pathlib import Path

import polars as pl

from goldcase.compile.config import Config
from goldcase.compile.context import temporary_context
from goldcase.compile.current_cases import current_cases
from goldcase.core.errors import InputError
from goldcase.core.privacy.allowances import Allowances
from goldcase.core.privacy.masks import new_key
from goldcase.core.privacy.prefilter import may_have_findings
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.progress import silent
from goldcase.store.lock import Lock, read_lock
from goldcase_schemas.fields import GOLD_FIELDS, INPUT_FIELDS, JSON_FIELDS

_SCANNED = ("case_id", *INPUT_FIELDS, *GOLD_FIELDS)


def now_private(root: Path, cases: pl.DataFrame, config: Config, is_fresh: bool) -> list[str]:
    """Return the ids of the cases that have a finding today, or that failed a check since."""
    lock = read_lock(root) or Lock()
    allowances = Allowances(config.privacy.allow, lock.allowed).closed()
    scanner = Scanner(config.privacy, lock.pseudonym_key or new_key(), allowances)
    contents = [
        {
            name: json.loads(text) if text and name in JSON_FIELDS else text
            for name, text in row.items()
        }
        for row in cases.select(_SCANNED).iter_rows(named=True)
    ]
    private = []
    suspects = may_have_findings(scanner, contents) if contents else []
    for source, content, is_suspect in zip(cases["source"], contents, suspects, strict=True):
        if is_suspect:
            ids = [content["case_id"], scanner.pseudonym(content["case_id"])]
            hits = (hit for name in content for hit in scanner.findings(content[name], name, name))
            if not all(allowances.reason(source, hit.path, hit.value, ids) for hit in hits):
                private.append(content["case_id"])
    failed = set() if is_fresh else _failed_in_the_files(root, config, lock, scanner)
    inputs = cases["case_id", "input_sha256"].iter_rows()
    return private + [case[0] for case in inputs if case in lock.failed_checks or case[0] in failed]


def _failed_in_the_files(root: Path, config: Config, lock: Lock, scanner: Scanner) -> set[str]:
    """Return the cases whose check has failed in raw/, which may not have been compiled yet."""
    try:
        with temporary_context(config.window.timezone, scanner, silent) as context:
            cases = current_cases(root, config, lock, context)[0].frames.cases
    except InputError:  # a named build can be exported where raw/ is absent
        return set()
    return set(cases.filter(~pl.col("privacy_check.passed"))["case_id"])
