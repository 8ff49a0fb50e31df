"""What some calls will take, before they are made."""

from dataclasses import dataclass

from benchmark.llm.providers import ModelSpec


@dataclass(frozen=True)
class Usage:
    """Add these up. `cost` leaves out the models in `unpriced`."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    unpriced: frozenset[str] = frozenset()

    @classmethod
    def of_call(cls, spec: ModelSpec, input_tokens: int, output_tokens: int) -> "Usage":
        if spec.price is None:
            return cls(1, input_tokens, output_tokens, unpriced=frozenset([spec.name]))
        return cls(1, input_tokens, output_tokens, spec.price.of(input_tokens, output_tokens))

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cost + other.cost,
            self.unpriced | other.unpriced,
        )

    def __str__(self) -> str:
        if not self.calls:
            return "no calls"
        size = (
            f"{self.calls:,} call{'s' * (self.calls != 1)}, about {self.input_tokens:,} tokens in "
            f"and {self.output_tokens:,} out"
        )
        if not self.unpriced:
            return (
                f"{size}, costing about {money(self.cost)}" if self.cost else f"{size}, at no cost"
            )
        known = f", costing at least {money(self.cost)}" if self.cost else ""
        return f"{size}{known} (no price given for {', '.join(sorted(self.unpriced))})"


def money(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"
