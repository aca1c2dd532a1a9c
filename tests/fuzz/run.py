"""`make fuzz`: run atheris on each target in turn. An input that breaks one is kept."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["goldcase"]):
    from tests.fuzz.targets import SEEDS, WORDS

TARGETS = {target.__name__: target for target in SEEDS}
FINDINGS = Path(__file__).with_name("findings")


def fuzz(name, seconds, folder):
    """Fuzz one target, and then end the process."""
    corpus, words = folder / name, folder / "words"
    corpus.mkdir()
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS)
    words.write_text("".join(f'"{word}"\n' for word in escaped))
    for number, seed in enumerate(SEEDS[TARGETS[name]]):
        (corpus / str(number)).write_bytes(seed.encode())
    flags = f"-max_total_time={seconds} -max_len=400 -timeout=20 -verbosity=0 -print_final_stats=1"
    kept = f"-artifact_prefix={FINDINGS / name}-"
    atheris.Setup([name, *flags.split(), kept, f"-dict={words}", str(corpus)], TARGETS[name])
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"of {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no such target: {', '.join(unknown)}")
    if options.inside:
        fuzz(options.targets[0], options.seconds, options.inside)
    with tempfile.TemporaryDirectory() as folder:
        again = [sys.executable, "-m", __spec__.name, f"--seconds={options.seconds}", "--inside"]
        names = options.targets or TARGETS
        failed = [name for name in names if subprocess.call([*again, folder, name])]
    sys.exit(f"broken: {', '.join(failed)}; see {FINDINGS}" if failed else 0)


if __name__ == "__main__":
    main()
