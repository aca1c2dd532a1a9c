"""The `tool_calls` lane: its gold, how calls are paired, and the lane itself."""
