"""Turn the files in raw/ into a published build. Start reading at `build.py`."""
