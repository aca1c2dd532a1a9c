"""The `tool_calls` lane: the forms of a call, how calls are paired, and the lane itself."""
