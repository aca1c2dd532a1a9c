"""Read what a model or an agent said, in any vendor's form, as text, reasoning and tool calls."""
