"""Small spec archives."""

SOURCE = '[window]\ntimezone = "UTC"\n[sources.a]\nkind = "archive"\npath = "raw/p"\n'
PROPOSAL = "# Title\n\n## Why\n\nBecause.\n"


def archive(bench, changes, specs=("cli", "cli-init", "db"), settings=""):
    """Each change is its proposal, or None, and the specs that it has deltas for."""
    for spec in specs:
        bench.write(f"raw/p/specs/{spec}/spec.md", f"About {spec}.\n")
    for name, (proposal, deltas) in changes.items():
        if proposal is not None:
            bench.write(f"raw/p/changes/archive/{name}/proposal.md", proposal)
        for spec in deltas:
            bench.write(f"raw/p/changes/archive/{name}/specs/{spec}/spec.md", "DELTA")
    return bench.configure(SOURCE + settings)
