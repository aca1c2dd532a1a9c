"""A metric's value as people read it: never a rate without its denominator."""


def number(value: float | None, signed: bool = False) -> str:
    if value is None:
        return ""
    sign = "+" if signed and value else ""
    if value == int(value) or abs(value) >= 1000:
        return f"{value:{sign},.0f}"
    return f"{value:{sign}.3f}" if abs(value) >= 0.01 else f"{value:{sign}.3g}"


def percent(rate: float) -> str:
    """Return a rate as a percentage, never rounded to 0% or 100%."""
    return f"{min(max(rate, 0.001), 0.999) if 0 < rate < 1 else rate:.1%}"


def figure(kind: str, value: float | None, numerator: float | None, denominator: int) -> str:
    if value is None:
        return "n/a"
    if kind == "rate":
        return f"{round(numerator or 0, 2):,.12g}/{denominator:,}"
    return number(value)


def p_text(p_value: float | None) -> str:
    """Return a p-value as text, down to 0.001, below which resampling cannot tell them apart."""
    return "" if p_value is None else f"{p_value:.4g}" if p_value >= 0.001 else "<0.001"


def cut(text: str | None, width: int) -> str:
    return text[: width - 1] + "…" if text and len(text) > width else text or ""
