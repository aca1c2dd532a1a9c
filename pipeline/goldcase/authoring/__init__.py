"""The commands that add files to a workspace. None alters a file in raw/."""
